// Shows a page of a PDF, or a picture, with text that can be selected and the words of a search marked.
import "./pdf-fallbacks.js";
import { mark, matchesIn } from "./pdf-marks.js";

const folder = new URL("pdfjs/", import.meta.url).href;
/** The most that Safari on a phone allows a canvas. */
const MOST_PIXELS = 16_000_000;

/**
 * `zoom` is 1 where the page fits the width. `match` is the position of the current one, -1 for the last, or null for the best.
 * @typedef {{page: number, zoom: number, words: string[], match: number | null, label: string}} View
 */

function addStyles() {
  const href = new URL("pdf-view.css", import.meta.url).href;
  if (document.querySelector(`link[href="${href}"]`)) return;
  return new Promise((onload, onerror) =>
    document.head.append(
      Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload, onerror }),
    ),
  );
}

/** @param {string} label @param {HTMLElement} picture */
function sheetOf(label, picture) {
  const [sheet, frame] = [document.createElement("div"), document.createElement("div")];
  sheet.className = "printed-page";
  frame.setAttribute("role", "img");
  frame.setAttribute("aria-label", label);
  frame.append(picture);
  sheet.append(frame);
  return sheet;
}

/** Keeps the middle of what is seen where it is. @param {HTMLElement} box @param {HTMLElement} sheet */
function replace(box, sheet) {
  const middle = (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth;
  box.replaceChildren(sheet);
  box.scrollLeft = middle * box.scrollWidth - box.clientWidth / 2;
}

/** @param {Blob} file */
function openPicture(file) {
  const src = URL.createObjectURL(file);
  return {
    pages: 1,
    close: () => URL.revokeObjectURL(src),
    find: () => null,
    /** @param {HTMLElement} box @param {View} view */
    async show(box, { zoom, label }) {
      const picture = Object.assign(new Image(), { src, alt: "" });
      await picture.decode();
      const sheet = sheetOf(label, picture);
      sheet.style.width = `${100 * zoom}%`;
      replace(box, sheet);
      return [0, 0];
    },
  };
}

/** @param {Blob} file */
export async function open(file) {
  await addStyles();
  if (!(await file.slice(0, 1024).text()).includes("%PDF-")) return openPicture(file);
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

  /** A page's text, and the string of each of its runs with what ends its line. @param {any} page */
  async function textOf(page) {
    const content = await page.getTextContent();
    return { content, runs: /** @type {{str: string, hasEOL: boolean}[]} */ (content.items) };
  }

  return {
    pages: pdf.numPages,
    close: () => loading.destroy(),

    /** The nearest page in a direction that has a match, going round the ends. @param {number} from @param {1 | -1} step @param {string[]} words */
    async find(from, step, words) {
      const turn = ++latest;
      for (let moved = 1; moved <= pdf.numPages && turn === latest; moved++) {
        const number = ((from - 1 + step * moved + pdf.numPages) % pdf.numPages) + 1;
        if (matchesIn((await textOf(await pdf.getPage(number))).runs, words).length) return number;
      }
      return null;
    },

    /**
     * Shows the page in `box`, unless a later call overtakes this one.
     * @param {HTMLElement} box @param {View} view @returns {Promise<number[] | null>} The current match's position, and how many there are.
     */
    async show(box, { page: number, zoom, words, match, label }) {
      const turn = ++latest;
      const page = await pdf.getPage(Math.min(number, pdf.numPages));
      const viewport = page.getViewport({
        scale: (zoom * box.clientWidth) / page.getViewport({ scale: 1 }).width,
      });
      const density = Math.min(
        Math.max(devicePixelRatio, 1.5),
        Math.sqrt(MOST_PIXELS / viewport.width / viewport.height),
      );
      const canvas = document.createElement("canvas");
      Object.assign(canvas, { width: viewport.width * density, height: viewport.height * density });
      await page.render({ canvas, viewport, transform: [density, 0, 0, density, 0, 0] }).promise;

      const sheet = sheetOf(label, canvas);
      sheet.style.width = `${viewport.width}px`;
      sheet.style.setProperty("--total-scale-factor", String(viewport.scale * viewport.userUnit));
      const container = sheet.appendChild(
        Object.assign(document.createElement("div"), { className: "textLayer" }),
      );
      const { content, runs } = await textOf(page);
      // pdf.js measures the text in the font of its language, not of the interface's.
      container.lang = content.lang ?? "";
      const layer = new pdfjs.TextLayer({ textContentSource: content, container, viewport });
      await layer.render();
      if (turn !== latest) return null;
      const { current, count, element } = mark(layer.textDivs, runs, words, match);
      replace(box, sheet);
      element?.scrollIntoView({ block: "center", inline: "center" });
      return [current, count];
    },
  };
}
