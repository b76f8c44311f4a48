// Recognises the text of a picture or of a page of a PDF with Tesseract, as a program for worker.js.
// A call names the languages and the page, takes a file unless it is the last call's, and returns the page as JSON.
import { linesOf, pageOf } from "./ocr-layout.js";
import { openScan, turned, without } from "./ocr-pictures.js";
import { takeRules } from "./ocr-rules.js";

const folder = new URL("ocr/", import.meta.url).href;
const LSTM_ONLY = 1;
/** Tesseract finds the columns of a page. Its default takes all for one block. */
const FIND_LAYOUT = "3";
/** Below this confidence, a page may be lying on its side. */
const LOST = 50;

/** A page that is turned by less than this, in radians, still has its rules where they were found. */
const STRAIGHT = 0.003;
/** That leaves out lone numbers and narrow columns, so what it did not read is then taken for one block. */
const ONE_BLOCK = "6";

/** Tesseract reads its first language much the best, so that follows the pages. @param {string[]} chosen */
async function start(chosen) {
  const { default: tesseract } = await import(`${folder}tesseract.js`);
  /** @param {boolean} isChinese */
  const inOrder = (isChinese) => {
    const isFirst = (/** @type {string} */ code) => code.startsWith("chi") === isChinese;
    return [...chosen.filter(isFirst), ...chosen.filter((code) => !isFirst(code))].join("+");
  };
  let order = inOrder(false);
  const options = {
    workerPath: `${folder}worker.js`,
    workerBlobURL: false,
    corePath: `${folder}tesseract-core-simd-lstm.js`,
    langPath: folder,
    cacheMethod: "none",
  };
  // A language that cannot be loaded is told only to the handler.
  const worker = await new Promise((resolve, errorHandler) =>
    tesseract
      .createWorker(order, LSTM_ONLY, { ...options, errorHandler })
      .then(resolve, errorHandler),
  );

  /** @param {OffscreenCanvas} canvas @param {string} mode */
  async function read(canvas, mode) {
    const isFirst = mode === FIND_LAYOUT;
    await worker.setParameters({ tessedit_pageseg_mode: mode, debug_file: "/dev/null" });
    return (
      await worker.recognize(
        canvas,
        { rotateAuto: isFirst },
        { blocks: true, text: false, imageGrey: isFirst },
      )
    ).data;
  }

  /** @param {OffscreenCanvas} canvas @param {number[][]} rules */
  async function attempt(canvas, rules) {
    const first = await read(canvas, FIND_LAYOUT);
    const lines = linesOf(first);
    // Its boxes are those of the picture as it straightened it.
    const rest = await without(
      first.imageGrey,
      lines.flatMap(({ words }) => words.filter(({ text }) => text.trim())),
    );
    const more = linesOf(await read(rest, ONE_BLOCK));
    return pageOf(
      lines,
      more,
      canvas.height,
      Math.abs(first.rotateRadians ?? 0) < STRAIGHT ? rules : [],
    );
  }

  /** @param {OffscreenCanvas} picture */
  async function recognise(picture) {
    let rules = takeRules(picture);
    let [best, upright] = [await attempt(picture, rules), picture];
    for (const quarters of [1, 3, 2]) {
      if (best.confidence >= LOST || !best.items.length) break;
      const canvas = turned(picture, quarters);
      const other = await attempt(canvas, []);
      if (other.confidence > best.confidence) [best, upright, rules] = [other, canvas, []];
    }
    const wanted = inOrder(isChinese(best.items.map((item) => item[4]).join(" ")));
    if (wanted === order || !best.items.length) return best;
    await worker.reinitialize((order = wanted));
    return attempt(upright, rules);
  }

  return { chosen: chosen.join(), recognise, end: () => worker.terminate() };
}

/** Whether it has more Chinese characters than half its other words. @param {string} text */
const isChinese = (text) => 2 * text.split(/\p{sc=Han}/u).length > text.split(/[a-z]+/i).length + 1;

export default function serve() {
  /** @type {Awaited<ReturnType<typeof start>> | undefined} */
  let engine;
  /** @type {Awaited<ReturnType<typeof openScan>> | undefined} */
  let scan;
  self.onmessage = async ({ data: [id, call, file] }) => {
    /** @type {{languages: string[], page: number}} */
    const { languages, page } = JSON.parse(call);
    if (engine?.chosen !== languages.join()) {
      await engine?.end();
      engine = await start(languages);
    }
    if (file) {
      await scan?.close();
      scan = await openScan(file);
    }
    const picture = await scan?.picture(page).catch(() => null);
    const read = picture ? await engine.recognise(picture) : { unreadable: true, confidence: 0 };
    self.postMessage([id, true, "null", JSON.stringify(read)]);
  };
  self.postMessage([0, true, ""]);
}
