// Splits the page's wasm at the functions marked in src/bin/app/lazy.rs.
// That must happen between cargo and wasm-bindgen, where Trunk has no hook, so this does the later steps over.
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

const FEATURES = ["simd", "bulk-memory", "nontrapping-float-to-int", "reference-types", "multivalue"];

/** @param {string} command @param {string[]} options */
const run = (command, ...options) => execFileSync(command, options, { encoding: "utf8", maxBuffer: Infinity });

/** @param {string} site @param {boolean} isRelease */
export function splitApp(site, isRelease) {
  const { target_directory: target } = JSON.parse(run("cargo", "metadata", "--no-deps", "--format-version=1"));
  const compiled = join(target, "wasm32-unknown-unknown", isRelease ? "page" : "debug", "app.wasm");
  run("wasm-split-cli", compiled, site, "--out-name=app");
  const main = join(site, "app.wasm");
  run("wasm-bindgen", main, "--target=web", "--no-typescript", "--no-demangle", "--keep-lld-exports", `--out-dir=${site}`);
  rmSync(main);
  if (!isRelease) return;
  for (const name of readdirSync(site).filter((name) => /^(app|split|chunk)_.*\.wasm$/.test(name))) {
    const path = join(site, name);
    run("wasm-opt", "-Oz", "--strip-debug", ...FEATURES.map((feature) => `--enable-${feature}`), path, "-o", path);
  }
}
