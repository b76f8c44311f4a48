// Opens a PDF with pdf.js in this thread. It needs no `document`, so it runs in a worker and under Node.
import "./pdf-fallbacks.js";

const folder = new URL("pdfjs/", import.meta.url).href;
/** @type {Record<string, string>} */
const FOLDERS = { cMapUrl: "cmaps", standardFontDataUrl: "standard_fonts", wasmUrl: "wasm" };

/** @returns {Promise<any>} The `pdfjs-dist` module. */
export async function load() {
  // With its worker's code at hand, pdf.js runs in this thread.
  const [pdfjs, pdfjsWorker] = await Promise.all([
    import(`${folder}pdf.js`),
    import(`${folder}pdf.worker.js`),
  ]);
  Object.assign(globalThis, { pdfjsWorker });
  return pdfjs;
}

/**
 * @param {any} pdfjs
 * @param {Uint8Array} data pdf.js takes it over.
 * @param {object} options More of the options of `getDocument`.
 * @returns {{task: any, lacksTable: () => boolean}}
 */
export function open(pdfjs, data, options) {
  let lacksTable = false;

  // pdf.js's own loader asks `document` for its address, and drops a font's text in silence when a table is missing.
  class Assets {
    /** @param {{kind: string, filename: string}} asset */
    async fetch({ kind, filename }) {
      try {
        const response = await fetch(`${folder}${FOLDERS[kind]}/${encodeURIComponent(filename)}`);
        if (!response.ok) throw new Error(`${filename}: ${response.status}`);
        return new Uint8Array(await response.arrayBuffer());
      } catch (error) {
        lacksTable ||= kind === "cMapUrl";
        throw error;
      }
    }
  }

  const task = pdfjs.getDocument({
    data,
    BinaryDataFactory: Assets,
    useWorkerFetch: false,
    useSystemFonts: false,
    disableFontFace: true,
    verbosity: 0,
    ...options,
  });
  return { task, lacksTable: () => lacksTable };
}
