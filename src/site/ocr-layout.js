// Tesseract's lines as the scraps of a page of a PDF, so that they are laid out alike.

/**
 * @typedef {{x0: number, y0: number, x1: number, y1: number}} Box
 * @typedef {{text: string, confidence: number, bbox: Box}} Word
 * @typedef {{words: Word[], bbox: Box, baseline: Box, rowAttributes: {rowHeight: number}}} Line
 */

/** The usual line is given this font size, whatever the picture's resolution. */
const BODY = 10;
/** Heights vary with the letters of a line, so only one that is this much higher is a heading. */
const HEADING = 1.35;

/** What is left of a page is often a drawing, in which Tesseract sees words that it is less sure of than this. */
const SURE = 70;

/** @param {{blocks: {paragraphs: {lines: Line[]}[]}[] | null}} read */
export const linesOf = ({ blocks }) =>
  (blocks ?? []).flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines));

/**
 * @param {Line[]} found @param {Line[]} more Those read in what was left.
 * @param {number} height The picture's. @param {number[][]} rules
 */
export function pageOf(found, more, height, rules) {
  const isSure = (/** @type {Word} */ word) =>
    word.confidence >= SURE && /[\p{L}\p{N}]/u.test(word.text);
  const lines = [...found, ...more.map((line) => ({ ...line, words: line.words.filter(isSure) }))];
  const heights = lines
    .flatMap((line) => line.words.map(() => line.rowAttributes.rowHeight))
    .sort((a, b) => a - b);
  const usual = heights[heights.length >> 1] || 1;
  const scale = BODY / usual;
  const items = [];
  let [sum, letters] = [0, 0];
  for (const [at, { words, baseline, rowAttributes }] of lines.entries()) {
    const ratio = at < found.length ? rowAttributes.rowHeight / usual : 1;
    const size = ratio > HEADING ? BODY * Math.min(Math.round(ratio * 2) / 2, 2) : BODY;
    /** @type {Word[][]} */
    const runs = [];
    for (const word of words.filter(({ text }) => text.trim())) {
      const last = runs.at(-1);
      const end = Math.max(...(last ?? []).map(({ bbox }) => bbox.x1));
      const { x0, y0, y1 } = word.bbox;
      const isRuledOff = rules.some(
        ([x, top, right, bottom]) => x === right && x >= end && x <= x0 && top < y1 && bottom > y0,
      );
      if (last && !isRuledOff && (x0 - end) * scale < 1.5 * size) last.push(word);
      else runs.push([word]);
      sum += word.confidence * word.text.length;
      letters += word.text.length;
    }
    for (const run of runs) {
      const [left, right] = [run[0].bbox.x0, Math.max(...run.map(({ bbox }) => bbox.x1))];
      const place = [left, (baseline.y0 + baseline.y1) / 2, right - left].map(
        (length) => length * scale,
      );
      items.push([...place, size, run.map(({ text }) => text).join(" ")]);
    }
  }
  const scaled = rules.map((rule) => rule.map((length) => length * scale));
  return { height: height * scale, items, rules: scaled, confidence: letters ? sum / letters : 0 };
}
