// The `limpid` command, as `cargo test` has built it.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { inProject } from "./fixtures.js";

export const COMMAND = resolve(
  inProject(""),
  process.env.CARGO_TARGET_DIR ?? "target",
  "debug/limpid",
);

/** Runs a program to its end. One that cannot be started fails the test. */
export const run = (program, args, options = {}) =>
  new Promise((done, fail) => {
    execFile(program, args, { maxBuffer: Infinity, ...options }, (error, stdout, stderr) => {
      if (error && typeof error.code !== "number") fail(error);
      else done({ code: error?.code ?? 0, stdout, stderr });
    });
  });

export const limpid = (...args) =>
  run(COMMAND, args, { env: { ...process.env, LIMPID_WEB: inProject("dist") } });

/** The JSON report of a command that must succeed. */
export async function report(...args) {
  const { code, stdout, stderr } = await limpid(...args, "--json");
  if (code !== 0) throw new Error(`limpid ${args.join(" ")} ended with ${code}:\n${stderr}`);
  return JSON.parse(stdout);
}

/** Writes each path's text below a folder. */
export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}
