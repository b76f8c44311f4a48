// Records the pack of a site with names, weights, facets and synonyms, as one version of the analyzer indexes them.
// Usage: node tests/record/pages.js tests/formats/v1/analyzer-N
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COMMAND, writeFiles } from "../browser/support/command.js";

const folder = process.argv[2];
// Without `recursive`, so that an existing sample is never recorded over.
mkdirSync(folder);
const scratch = mkdtempSync(join(tmpdir(), "limpid-"));
const page = "# Boats\n\n## moor(rope) {#boat.moor}\n\nTies up. Give `-S` to call slowDown first.";
writeFiles(`${scratch}/docs`, {
  "old/boats.md": page,
  "new/boats.md": page,
  "limpid.toml": `questions = ["How do I moor?"]
synonyms = [["line", "rope"]]
pages = [{ match = "old", weight = 0.5, version = "1" }, { match = "new", version = "2" }]`,
});
execFileSync(COMMAND, ["build", `${scratch}/docs`, "--out", `${scratch}/site`, "--web", "dist"]);
cpSync(`${scratch}/site/pack`, `${folder}/pack`, { recursive: true });
