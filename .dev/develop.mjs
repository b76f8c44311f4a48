// Serves dist/ on loopback, builds it again when a source changes, and meanwhile does the slow parts of the build.
// Usage: node .dev/develop.mjs PORT [--quick] [--no-model], after a quick build.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { watch } from "node:fs";
import { listen, staticFiles } from "./serve.mjs";

/** An editor saves a file in several steps. */
const SETTLING_MS = 300;
const [port, ...options] = process.argv.slice(2);

/** @type {Set<() => void>} */
const running = new Set();

/** Runs a command in a process group of its own, so that its compilers end with it. @param {string} command @param {string[]} args */
function start(command, ...args) {
  const child = spawn(command, args, { stdio: ["ignore", "inherit", "inherit"], detached: true });
  const stop = () => void (running.delete(stop) && process.kill(-Number(child.pid)));
  running.add(stop);
  const succeeded = once(child, "exit").then(([code]) => running.delete(stop) && code === 0);
  return { stop, succeeded };
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    for (const stop of running) stop();
    process.exit();
  });
}

try {
  const { origin } = await listen(staticFiles("dist"), Number(port));
  console.log(`Limpid is at ${origin}/ (Ctrl-C stops it)`);
} catch (error) {
  console.error(
    `error: Cannot serve on port ${port} (${/** @type {Error} */ (error).message}). Choose another with --port.`,
  );
  process.exit(1);
}

/** @type {ReturnType<typeof start> | undefined} */
let building;
/** @type {NodeJS.Timeout | undefined} */
let settling;

async function rebuild() {
  building?.stop();
  console.log("A source has changed. Building it without optimisation.");
  building = start("node", ".dev/build-site.mjs", "--quick");
  if (await building.succeeded) console.log("The change is built: reload the page.");
}

for (const path of ["src", "public", "index.html"]) {
  watch(path, { recursive: true }, () => {
    clearTimeout(settling);
    settling = setTimeout(rebuild, SETTLING_MS);
  });
}

if (!options.includes("--quick")) {
  console.log("This first build is large and slow. An optimised one is on its way.");
  building = start("node", ".dev/build-site.mjs");
  if (await building.succeeded) console.log("The optimised site is built: reload the page.");
}
if (!options.includes("--no-model")) {
  // In a folder of its own and at a low priority, so that no change waits for it.
  const folder = `${process.env.CARGO_TARGET_DIR ?? "target"}/model`;
  const preparing = start("env", `CARGO_TARGET_DIR=${folder}`, "nice", "./dev", "model");
  if (await preparing.succeeded)
    console.log("The models are ready: search by meaning and the reranker can be switched on.");
}
