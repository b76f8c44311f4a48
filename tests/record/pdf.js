// Records what the built site reads from PDFs, so that the native tests can lay them out.
// Usage: node tests/record/pdf.js OUT_FOLDER FILE.pdf...
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const [out, ...files] = process.argv.slice(2);
const script = join(
  "dist",
  readdirSync("dist").find((name) => name.startsWith("app-")),
  "pdf-node.js",
);
for (const file of files) {
  const reading = execFileSync("node", [script], {
    input: readFileSync(file),
    maxBuffer: Infinity,
  });
  writeFileSync(join(out, `${basename(file, ".pdf")}.json`), `${reading}\n`);
}
