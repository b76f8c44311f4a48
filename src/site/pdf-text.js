// Reads the text of a PDF and where it stands. `src/ingest/convert/pdf/reading.rs` describes the result, and lays it out.
import { annotationsOf } from "./pdf-annotations.js";
import { drawingOf, rounded } from "./pdf-drawing.js";
import { open } from "./pdf-open.js";
import { structureOf } from "./pdf-structure.js";

/**
 * @typedef {{type?: string, id?: string, str?: string, dir: string, transform: number[], width: number, height: number, fontName: string}} TextItem
 * @typedef {Map<string, {name: string, isMonospace: boolean}>} Fonts
 */

/**
 * @param {any} pdfjs
 * @param {Uint8Array} data
 * @returns {Promise<object>} The error `assets` means that a character table could not be fetched.
 */
export async function readPages(pdfjs, data) {
  // No picture is decoded.
  const options = {
    useWasm: false,
    isOffscreenCanvasSupported: false,
    maxImageSize: 0,
    fontExtraProperties: true,
  };
  const { task, lacksTable } = open(pdfjs, data, options);
  try {
    const pdf = await task.promise;
    /** @type {Fonts} */
    const fonts = new Map();
    const pages = [];
    for (let number = 1; number <= pdf.numPages; number++)
      pages.push(await readPage(pdfjs, pdf, number, fonts).catch(() => ({ unreadable: true })));
    const info = (await pdf.getMetadata().catch(() => null))?.info ?? {};
    if (lacksTable()) return { error: "assets" };
    return {
      title: typeof info.Title === "string" ? info.Title : "",
      hasDynamicForm: Boolean(info.IsXFAPresent && !info.IsAcroFormPresent),
      fonts: [...fonts.values()],
      pages,
    };
  } catch (error) {
    return {
      error: /** @type {Error} */ (error)?.name === "PasswordException" ? "encrypted" : "damaged",
    };
  } finally {
    await task.destroy();
  }
}

/** As JSON that Rust can read, which has no half of a surrogate pair. @param {object} reading */
export const written = (reading) =>
  JSON.stringify(reading, (_, value) =>
    typeof value === "string" ? value.replace(/\p{Cs}/gu, "\ufffd") : value,
  );

/**
 * The page is turned so that most of its text is upright.
 * @param {any} pdfjs @param {any} pdf @param {number} number @param {Fonts} fonts
 */
async function readPage(pdfjs, pdf, number, fonts) {
  const page = await pdf.getPage(number);
  /** @type {TextItem[]} */
  const content = (await page.getTextContent({ includeMarkedContent: true })).items;
  const weights = new Map([[0, 0]]);
  for (const item of content.filter((item) => item.str?.trim()))
    weights.set(direction(item), (weights.get(direction(item)) ?? 0) + (item.str?.length ?? 0));
  const [rotation] = [...weights]
    .filter(([angle]) => angle % 90 === 0)
    .reduce((a, b) => (b[1] > a[1] ? b : a));
  const viewport = page.getViewport({ scale: 1, rotation });
  const operators = await page.getOperatorList({ annotationMode: pdfjs.AnnotationMode.DISABLE });
  const { rules, boxes, isPictured } = drawingOf(pdfjs, operators, viewport);
  const { fields, links, strikes, comments } = annotationsOf(await page.getAnnotations(), viewport);
  const { elements, tables, descriptions, elementOf } = structureOf(
    await page.getStructTree().catch(() => null),
  );

  const fontOf = (/** @type {string} */ id) => {
    const font = page.commonObjs.has(id) ? page.commonObjs.get(id) : null;
    const own = { name: String(font?.name ?? ""), isMonospace: Boolean(font?.isMonospace) };
    const key = JSON.stringify(own);
    return [...fonts.set(key, own).keys()].indexOf(key);
  };
  /** @type {Record<string, number>} */
  const positions = {};
  /** The element of each marked content that is open. @type {(number | null)[]} */
  const marked = [];
  const [items, turned] = [/** @type {unknown[]} */ ([]), /** @type {string[]} */ ([])];
  for (const item of content) {
    if (item.type === "endMarkedContent") marked.pop();
    else if (item.type) marked.push(elementOf.get(item.id ?? "") ?? marked.at(-1) ?? null);
    if (!item.str?.trim()) continue;
    if (direction(item) === rotation) {
      const [, , c, d, x, y] = pdfjs.Util.transform(viewport.transform, item.transform);
      const length = (item.dir === "ttb" ? item.height : item.width) * (viewport.userUnit ?? 1);
      const font = (positions[item.fontName] ??= fontOf(item.fontName));
      items.push([
        ...[x, y, length, Math.hypot(c, d)].map(rounded),
        item.str,
        font,
        marked.at(-1) ?? null,
      ]);
    } else if (direction(item) % 90 === 0) {
      turned.push(item.str);
    }
  }
  page.cleanup();
  return {
    height: rounded(viewport.height),
    items,
    fields,
    turned,
    notes: [...descriptions, ...comments],
    rules: [...rules, ...strikes],
    boxes,
    links,
    elements,
    tables,
    isPictured,
  };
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
