// Reads a PDF from standard input under Node, and prints what pdf-text.js makes of it. The command runs it.
import { readFile } from "node:fs/promises";
import process from "node:process";
import { buffer } from "node:stream/consumers";
import { load } from "./pdf-open.js";
import { readPages, written } from "./pdf-text.js";

// pdf.js prints its warnings. Node's fetch does not read files.
console.log = console.warn = () => {};
globalThis.fetch = async (url) => new Response(await readFile(new URL(String(url))));
// pdf.js makes one as it loads, but uses it only to draw.
Object.assign(globalThis, { DOMMatrix: globalThis.DOMMatrix ?? class {} });

const reading = await readPages(await load(), new Uint8Array(await buffer(process.stdin)));
process.stdout.write(written(reading));
