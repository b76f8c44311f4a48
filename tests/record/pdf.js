// Records what `readPages` gives for PDFs, so that the native tests can lay them out.
// Usage: node record-pdf.mjs PDFJS_DIST_FOLDER OUT_FOLDER FILE.pdf...
import { readFile, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { readPages } from "../../src/site/pdf-text.js";

const [folder, out, ...files] = process.argv.slice(2);
const assets = pathToFileURL(resolve(folder));
// Node's fetch does not read files.
globalThis.fetch = async (url) => new Response(await readFile(new URL(String(url))));
const pdfjs = await import(`${assets}/legacy/build/pdf.mjs`);
Object.assign(globalThis, { pdfjsWorker: await import(`${assets}/legacy/build/pdf.worker.mjs`) });

for (const file of files) {
  const reading = await readPages(pdfjs, new Uint8Array(await readFile(file)), assets);
  await writeFile(join(out, `${basename(file, ".pdf")}.json`), `${JSON.stringify(reading)}\n`);
}
