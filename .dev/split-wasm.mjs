// Splits the page and the search worker at their functions marked #[wasm_split].
// That must happen between cargo and wasm-bindgen, where Trunk has no hook, so this does the later steps over.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FEATURES = ["simd", "bulk-memory", "nontrapping-float-to-int", "reference-types", "multivalue"];

/** @param {string} command @param {string[]} options */
const run = (command, ...options) => execFileSync(command, options, { encoding: "utf8", maxBuffer: Infinity });

/** @param {string} program @param {string} profile @param {string} folder @param {string | null} optimisation */
function split(program, profile, folder, optimisation) {
  const { target_directory: target } = JSON.parse(run("cargo", "metadata", "--no-deps", "--format-version=1"));
  mkdirSync(folder, { recursive: true });
  run("wasm-split-cli", join(target, "wasm32-unknown-unknown", profile, `${program}.wasm`), folder, `--out-name=${program}`);
  const main = join(folder, `${program}.wasm`);
  run("wasm-bindgen", main, "--target=web", "--no-typescript", "--no-demangle", "--keep-lld-exports", `--out-dir=${folder}`);
  rmSync(main);
  for (const name of readdirSync(folder).filter((name) => new RegExp(`^(${program}|split|chunk)_.*\\.wasm$`).test(name))) {
    const path = join(folder, name);
    if (optimisation) run("wasm-opt", optimisation, "--strip-debug", ...FEATURES.map((feature) => `--enable-${feature}`), path, "-o", path);
  }
}

/** @param {string} site @param {boolean} isRelease */
export function splitPrograms(site, isRelease) {
  split("app", isRelease ? "page" : "debug", site, isRelease ? "-Oz" : null);
  // The loader's name is fixed, so the worker needs a folder of its own.
  split("search_worker", isRelease ? "worker" : "debug", join(site, "search"), isRelease ? "-Os" : null);
  rmSync(join(site, "search_worker_bg.wasm"));
  writeFileSync(join(site, "search_worker.js"), 'export { default } from "./search/search_worker.js";\n');
}
