// Compiles the page and its workers, and writes the site to dist/. Usage: node .dev/build-site.mjs [--quick]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { assemble } from "./assemble.mjs";

const WASM = "wasm32-unknown-unknown";
const WASM_FEATURES = [
  "simd",
  "bulk-memory",
  "nontrapping-float-to-int",
  "reference-types",
  "multivalue",
];
/** Copies of one generic function compress well if they stay whole and stand together. */
const SMALLEST = ["-Oz", "--one-caller-inline-max-function-size=20", "--reorder-functions-by-name"];
/** Rebuilding the control flow saves a little more. */
const RESTRUCTURED = ["--flatten", "--rereloop", "-Oz", ...SMALLEST];

/**
 * `split` programs are cut at their functions marked #[wasm_split]. The loader of the parts has a fixed name, so only
 * one of them can be at the top of the site, and each other needs a `folder`.
 * @typedef {{name: string, features: string, profile: string, optimisation: string[], split?: true, folder?: string}} Program
 * @type {Program[]}
 */
const PROGRAMS = [
  { name: "app", features: "app", profile: "page", optimisation: RESTRUCTURED, split: true },
  {
    name: "widget_worker",
    features: "app",
    profile: "page",
    optimisation: RESTRUCTURED,
    split: true,
    folder: "widget",
  },
  {
    name: "search_worker",
    features: "workers",
    profile: "worker",
    optimisation: SMALLEST,
    split: true,
    folder: "search",
  },
  { name: "convert_worker", features: "workers", profile: "worker", optimisation: ["-O1"] },
  { name: "embed_worker", features: "embedder", profile: "embedder", optimisation: ["-O3"] },
];

const isQuick = process.argv.includes("--quick");
const metadata = execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"], {
  encoding: "utf8",
});
/** @type {string} */
const target = JSON.parse(metadata).target_directory;

/** @param {string} command @param {string[]} options */
async function run(command, options) {
  const [code] = await once(spawn(command, options, { stdio: "inherit" }), "exit");
  if (code !== 0) throw new Error(`${command} failed.`);
}

/** Compiles programs together, so that they share one compilation of the engine. @param {Program[]} programs @param {string} profile */
function compile(programs, profile) {
  const own = programs.flatMap(({ name, features }) => [`--bin=${name}`, `--features=${features}`]);
  return run("cargo", [
    "build",
    "--locked",
    `--target=${WASM}`,
    `--profile=${profile}`,
    "--no-default-features",
    ...own,
  ]);
}

/**
 * wasm-bindgen tells its names apart by hashes, which do not compress. Numbers of the same length do that as well.
 * @param {string} folder @param {string} name
 */
function numberNames(folder, name) {
  const HASH = /(?<=__wbg_\w+_|invoke17h)[0-9a-f]{16}/g;
  const files = [`${name}.js`, `${name}_bg.wasm`].map((file) => join(folder, file));
  const hashes = [...new Set(readFileSync(files[0], "latin1").match(HASH))];
  for (const file of files) {
    const numbered = readFileSync(file, "latin1").replace(HASH, (hash) =>
      hashes.includes(hash) ? String(hashes.indexOf(hash)).padStart(16, "0") : hash,
    );
    writeFileSync(file, numbered, "latin1");
  }
}

/** Returns the folder of a program's finished files, which are made again only if it has changed. @param {Program} program */
async function bind({ name, profile, optimisation, split, folder = "" }) {
  const compiled = join(target, WASM, isQuick ? "debug" : profile, `${name}.wasm`);
  const finished = `${compiled}-site`;
  const stamp = `${finished}.done`;
  const changed = Math.max(statSync(compiled).mtimeMs, statSync(new URL(import.meta.url)).mtimeMs);
  if (existsSync(stamp) && statSync(stamp).mtimeMs > changed) return finished;

  const out = join(finished, folder);
  rmSync(finished, { recursive: true, force: true });
  mkdirSync(out, { recursive: true });
  await run("limpid-bindgen", [compiled, out, ...(split ? ["--split"] : [])]);
  if (folder)
    writeFileSync(
      join(finished, `${name}.js`),
      `export { default } from "./${folder}/${name}.js";\n`,
    );
  const options = [
    ...optimisation,
    "--strip-debug",
    "--strip-producers",
    "--strip-target-features",
    ...WASM_FEATURES.map((feature) => `--enable-${feature}`),
  ];
  for (const file of readdirSync(out).filter((file) => !isQuick && file.endsWith(".wasm"))) {
    await run("wasm-opt", [...options, join(out, file), "-o", join(out, file)]);
  }
  if (!isQuick) numberNames(out, name);
  writeFileSync(stamp, "");
  return finished;
}

/** @param {Program[]} programs @param {string} profile */
async function build(programs, profile) {
  await compile(programs, profile);
  return Promise.all(programs.map(bind));
}

// The profiles are built side by side, since each ends in a long step that uses one core.
const profiles = [...new Set(PROGRAMS.map(({ profile }) => profile))];
const builds = isQuick
  ? [build(PROGRAMS, "dev")]
  : profiles.map((profile) =>
      build(
        PROGRAMS.filter((program) => program.profile === profile),
        profile,
      ),
    );
try {
  assemble((await Promise.all(builds)).flat(), "dist");
} catch (error) {
  console.error(`error: The site could not be built. ${/** @type {Error} */ (error).message}`);
  process.exitCode = 1;
}
