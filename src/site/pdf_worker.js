// Reads the text of PDFs with pdf.js, as a program for worker.js. A call takes a file and returns JSON in its payload.
import { readPages } from "./pdf-text.js";

const folder = new URL("pdfjs/", import.meta.url).href;

export default async function serve() {
  // With its worker's code at hand, pdf.js runs in this thread.
  const [pdfjs, pdfjsWorker] = await Promise.all([
    import(`${folder}pdf.js`),
    import(`${folder}pdf.worker.js`),
  ]);
  Object.assign(globalThis, { pdfjsWorker });
  self.onmessage = async ({ data: [id, , file] }) => {
    const pages = await readPages(pdfjs, new Uint8Array(await file.arrayBuffer()), folder);
    self.postMessage([id, true, "null", JSON.stringify(pages)]);
  };
  self.postMessage([0, true, ""]);
}
