// Reads the text of a PDF and where it stands, with pdf.js. `ingest::convert::pdf` lays it out.
// It needs no `document`, so it runs in a worker.
import "./pdf-streams.js";

/**
 * Left edge, baseline from the top, width, font size and text, in points, with the page turned so that its text is upright.
 * @typedef {[number, number, number, number, string]} Item
 * @typedef {{height: number, items: Item[], turned: string[]} | {unreadable: true}} Page
 * @typedef {{title: string, pages: Page[]} | {error: "encrypted" | "damaged" | "assets"}} Reading
 * @typedef {{str?: string, dir: string, transform: number[], width: number, height: number}} TextItem
 */

/**
 * @param {any} pdfjs The `pdfjs-dist` module.
 * @param {ArrayBuffer | Uint8Array} data pdf.js takes it over, so pass a copy if it is needed afterwards.
 * @param {string | URL} assetsUrl The full address of the folder that holds `cmaps/` and `standard_fonts/`.
 * @returns {Promise<Reading>} The error `assets` means that a character table could not be fetched.
 */
export async function readPages(pdfjs, data, assetsUrl) {
  const base = String(assetsUrl).replace(/\/?$/, "/");
  let lacksTable = false;

  // pdf.js's own loader asks `document` for its address, and drops a font's text in silence when a table is missing.
  class Assets {
    /** @param {{kind: string, filename: string}} asset */
    async fetch({ kind, filename }) {
      const isTable = kind === "cMapUrl";
      try {
        const response = await fetch(
          `${base}${isTable ? "cmaps" : "standard_fonts"}/${encodeURIComponent(filename)}`,
        );
        if (!response.ok) throw new Error(`${filename}: ${response.status}`);
        return new Uint8Array(await response.arrayBuffer());
      } catch (error) {
        lacksTable ||= isTable;
        throw error;
      }
    }
  }

  const task = pdfjs.getDocument({
    data:
      data instanceof Uint8Array
        ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
        : data,
    BinaryDataFactory: Assets,
    useWorkerFetch: false,
    useWasm: false,
    useSystemFonts: false,
    disableFontFace: true,
    isOffscreenCanvasSupported: false,
    verbosity: 0,
  });
  try {
    const pdf = await task.promise;
    /** @type {Page[]} */
    const pages = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      pages.push(
        await readPage(pdfjs, pdf, number).catch(() => /** @type {const} */ ({ unreadable: true })),
      );
    }
    const title = (await pdf.getMetadata().catch(() => null))?.info?.Title;
    return lacksTable
      ? { error: "assets" }
      : { title: typeof title === "string" ? title : "", pages };
  } catch (error) {
    return {
      error: /** @type {Error} */ (error)?.name === "PasswordException" ? "encrypted" : "damaged",
    };
  } finally {
    await task.destroy();
  }
}

/**
 * @param {any} pdfjs
 * @param {any} pdf
 * @param {number} number
 * @returns {Promise<Page>}
 */
async function readPage(pdfjs, pdf, number) {
  const page = await pdf.getPage(number);
  /** @type {TextItem[]} */
  const texts = (await page.getTextContent()).items.filter((/** @type {TextItem} */ item) =>
    item.str?.trim(),
  );
  const weights = new Map([[0, 0]]);
  for (const item of texts)
    weights.set(direction(item), (weights.get(direction(item)) ?? 0) + (item.str?.length ?? 0));
  const [rotation] = [...weights]
    .filter(([angle]) => angle % 90 === 0)
    .reduce((a, b) => (b[1] > a[1] ? b : a));
  const viewport = page.getViewport({ scale: 1, rotation });
  page.cleanup();

  /** @type {Item[]} */
  const items = [];
  /** @type {string[]} */
  const turned = [];
  for (const item of texts) {
    const text = item.str ?? "";
    if (direction(item) === rotation) {
      const [, , c, d, x, y] = pdfjs.Util.transform(viewport.transform, item.transform);
      const length = (item.dir === "ttb" ? item.height : item.width) * (viewport.userUnit ?? 1);
      items.push([rounded(x), rounded(y), rounded(length), rounded(Math.hypot(c, d)), text]);
    } else if (direction(item) % 90 === 0) {
      turned.push(text);
    }
  }
  return { height: rounded(viewport.height), items, turned };
}

/**
 * The angle at which an item runs: a quarter turn, or 45 for a slanting watermark.
 * @param {TextItem} item
 */
function direction({ transform: [a, b], dir }) {
  const quarters = Math.atan2(b, a) / (Math.PI / 2) - (dir === "ttb" ? 1 : 0);
  return Math.abs(quarters - Math.round(quarters)) < 0.2
    ? ((Math.round(quarters) + 4) % 4) * 90
    : 45;
}

/** @param {number} value */
function rounded(value) {
  return Number.isFinite(value) ? Math.round(value * 10) / 10 : 0;
}
