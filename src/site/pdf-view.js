// Draws a page of a PDF with pdf.js, with the words of a search marked.
import "./pdf-streams.js";

const folder = new URL("pdfjs/", import.meta.url).href;
/** Browsers refuse much larger canvases. */
const LONGEST_SIDE = 4000;

/** @param {Blob} file */
export async function open(file) {
  const pdfjs = await import(`${folder}pdf.js`);
  pdfjs.GlobalWorkerOptions.workerSrc = `${folder}pdf.worker.js`;
  const urls = {
    cMapUrl: `${folder}cmaps/`,
    standardFontDataUrl: `${folder}standard_fonts/`,
    wasmUrl: `${folder}wasm/`,
  };
  const loading = pdfjs.getDocument({ data: await file.arrayBuffer(), ...urls });
  const pdf = await loading.promise;
  let latest = 0;
  return {
    pages: pdf.numPages,
    close: () => loading.destroy(),
    /** Shows the page in `box`, unless a later call overtakes this one. @param {HTMLElement} box @param {number} number @param {string[]} words */
    async show(box, number, words) {
      const turn = ++latest;
      const page = await pdf.getPage(Math.min(number, pdf.numPages));
      const { width, height } = page.getViewport({ scale: 1 });
      const scale = Math.min(
        (Math.max(box.clientWidth, 800) * devicePixelRatio) / width,
        LONGEST_SIDE / Math.max(width, height),
      );
      const [viewport, canvas] = [page.getViewport({ scale }), document.createElement("canvas")];
      Object.assign(canvas, { width: viewport.width, height: viewport.height });
      await page.render({ canvas, viewport }).promise;
      mark(canvas, viewport.transform, (await page.getTextContent()).items, words);
      if (turn === latest) box.replaceChildren(canvas);
    },
  };
}

/**
 * pdf.js places runs of text, not words, so a word's place in its run is estimated from a similar font.
 * @param {HTMLCanvasElement} canvas
 * @param {[number, number, number, number, number, number]} toCanvas
 * @param {{str?: string, width: number, transform: [number, number, number, number, number, number]}[]} runs
 * @param {string[]} words
 */
function mark(canvas, toCanvas, runs, words) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, {
    globalCompositeOperation: "multiply",
    fillStyle: "#ffe873",
    font: "20px sans-serif",
  });
  const fold = (/** @type {string} */ text) => text.normalize("NFKC");
  for (const { str = "", width, transform } of runs) {
    const [text, lower] = [fold(str), fold(str).toLowerCase()];
    for (const word of words.filter(Boolean).map((word) => fold(word).toLowerCase())) {
      for (let at = lower.indexOf(word); at >= 0; at = lower.indexOf(word, at + word.length)) {
        const length = width / Math.hypot(transform[0], transform[1]) / pen.measureText(text).width;
        const [start, end] = [at, at + word.length].map(
          (end) => pen.measureText(text.slice(0, end)).width * length,
        );
        pen.setTransform(...toCanvas);
        pen.transform(...transform);
        pen.fillRect(start, -0.25, end - start, 1.2);
      }
    }
  }
}
