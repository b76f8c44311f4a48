// Reads the text of PDFs with pdf.js, as a program for worker.js. A call takes a file and returns JSON in its payload.
import { load } from "./pdf-open.js";
import { readPages, written } from "./pdf-text.js";

export default async function serve() {
  const pdfjs = await load();
  self.onmessage = async ({ data: [id, , file] }) => {
    const reading = await readPages(pdfjs, new Uint8Array(await file.arrayBuffer()));
    self.postMessage([id, true, "null", written(reading)]);
  };
  self.postMessage([0, true, ""]);
}
