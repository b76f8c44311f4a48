// Takes the ruling lines out of a picture. Tesseract loses words that touch them, and the layout needs to know them.

/** In dots, at about 300 to the inch. No stroke of a letter is this long, and a shaded box is thicker. */
const SHORTEST = 150;
const THICKEST = 8;
const DARK = 190;

/** @param {OffscreenCanvas} picture @returns {number[][]} The left, top, right and bottom of each line. */
export function takeRules(picture) {
  const { width, height } = picture;
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (picture.getContext("2d"));
  const { data } = pen.getImageData(0, 0, width, height);
  const level = runs(height, width, (y, x) => data[4 * (y * width + x) + 1] < DARK);
  const upright = runs(width, height, (x, y) => data[4 * (y * width + x) + 1] < DARK);
  const rules = [
    ...level.map(([y, from, to]) => [from, y, to, y]),
    ...upright.map(([x, from, to]) => [x, from, x, to]),
  ];
  pen.resetTransform();
  pen.fillStyle = "white";
  for (const [left, top, right, bottom] of rules)
    pen.fillRect(left - 1, top - 1, right - left + 3, bottom - top + 3);
  return rules;
}

/**
 * The long runs of dark dots in each row that have light rows on both sides.
 * @param {number} rows @param {number} length @param {(row: number, at: number) => boolean} isDark
 */
function runs(rows, length, isDark) {
  /** @param {number} row @param {number} from @param {number} to */
  function isLight(row, from, to) {
    let dark = 0;
    for (let at = from; at < to; at++) dark += Number(isDark(row, at));
    return dark < 0.7 * (to - from);
  }
  const found = [];
  for (let row = THICKEST; row < rows - THICKEST; row++) {
    for (let from = 0, to = 0; from < length; from = ++to) {
      while (to < length && isDark(row, to)) to++;
      if (
        to - from >= SHORTEST &&
        isLight(row - THICKEST, from, to) &&
        isLight(row + THICKEST, from, to)
      )
        found.push([row, from, to]);
    }
  }
  return found;
}
