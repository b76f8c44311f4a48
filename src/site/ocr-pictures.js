// The pages of a scan as pictures for Tesseract.

/** 300 dots to the inch, which Tesseract reads best. */
const SCALE = 300 / 72;
/** The most that Safari on a phone allows a canvas. */
const MOST_PIXELS = 16_000_000;

/** A white canvas, as near the size wanted as it can be. @param {number} width @param {number} height */
function paper(width, height) {
  const scale = Math.min(
    1,
    Math.sqrt(MOST_PIXELS / width / height),
    16_000 / Math.max(width, height),
  );
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  return { canvas, pen, scale };
}

/** @param {OffscreenCanvas} picture @param {number} quarters */
export function turned(picture, quarters) {
  const { width, height } = picture;
  const { canvas, pen } = quarters % 2 ? paper(height, width) : paper(width, height);
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.rotate((quarters * Math.PI) / 2);
  pen.drawImage(picture, -width / 2, -height / 2);
  return canvas;
}

/** A picture with some words painted over. @param {string} url @param {import("./ocr-layout.js").Word[]} words */
export async function without(url, words) {
  const bitmap = await createImageBitmap(await (await fetch(url)).blob());
  const { canvas, pen } = paper(bitmap.width, bitmap.height);
  pen.drawImage(bitmap, 0, 0);
  for (const {
    bbox: { x0, y0, x1, y1 },
  } of words) {
    // The boxes of Chinese words are often a little off.
    const margin = (y1 - y0) / 3;
    pen.fillRect(x0 - 2 * margin, y0 - margin / 2, x1 - x0 + 4 * margin, y1 - y0 + margin);
  }
  return canvas;
}

/** pdf.js's own would ask `document` for a canvas. */
class CanvasFactory {
  /** @param {number} width @param {number} height */
  create(width, height) {
    const canvas = new OffscreenCanvas(width, height);
    return { canvas, context: canvas.getContext("2d", { willReadFrequently: true }) };
  }
  /** @param {OffscreenCanvas} canvas */
  getNoAlphaContext(canvas) {
    return canvas.getContext("2d");
  }
  /** @param {{canvas: OffscreenCanvas}} made @param {number} width @param {number} height */
  reset({ canvas }, width, height) {
    Object.assign(canvas, { width, height });
  }
  /** @param {{canvas: OffscreenCanvas}} made */
  destroy(made) {
    this.reset(made, 0, 0);
  }
}

/** Filters are made of SVG elements, and only adjust colours. */
function FilterFactory() {
  return new Proxy({}, { get: () => () => "none" });
}

/** @param {Blob} file @returns {Promise<{picture: (page: number) => Promise<OffscreenCanvas>, close: () => unknown}>} */
export async function openScan(file) {
  if (!(await file.slice(0, 1024).text()).includes("%PDF-")) {
    const picture = async () => {
      const bitmap = await createImageBitmap(file);
      // The letters of a screenshot are too small as they are.
      const zoom = bitmap.width < 1300 ? 2 : 1;
      const { canvas, pen } = paper(bitmap.width * zoom, bitmap.height * zoom);
      pen.imageSmoothingQuality = "high";
      pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
      return canvas;
    };
    return { picture, close() {} };
  }
  const { load, open } = await import("./pdf-open.js");
  const { task } = open(await load(), new Uint8Array(await file.arrayBuffer()), {
    CanvasFactory,
    FilterFactory,
  });
  return {
    close: () => task.destroy(),
    async picture(number) {
      const page = await (await task.promise).getPage(number);
      const { width, height } = page.getViewport({ scale: SCALE });
      const { canvas, scale } = paper(width, height);
      await page.render({
        canvas,
        viewport: page.getViewport({ scale: SCALE * scale }),
        intent: "print",
      }).promise;
      page.cleanup();
      return canvas;
    },
  };
}
