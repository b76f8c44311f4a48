// What is drawn on a page of a PDF besides its text: straight lines, small boxes, and a picture that covers it.

/** Left, top, right and bottom. @typedef {[number, number, number, number]} Area */

/** A filled box up to this thick is a line. */
const THIN = 2.5;
/** A page with more is a drawing. */
const MOST_RULES = 20_000;
const MOST_BOXES = 200;
/** How many numbers follow each step of a path: move, line, curve, quadratic curve and close. */
const STEP_LENGTHS = [2, 2, 6, 4, 0];

/** @param {number} value */
export const rounded = (value) => (Math.abs(value) < 1e7 ? Math.round(value * 10) / 10 : 0);

/** @param {number[][]} points @returns {Area} */
export function bounds(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => rounded(point[axis])));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/**
 * @param {any} pdfjs
 * @param {{fnArray: number[], argsArray: any[]}} operators
 * @param {{transform: number[], width: number, height: number}} viewport
 */
export function drawingOf({ OPS, Util }, { fnArray, argsArray }, viewport) {
  /** @type {Area[]} */
  const rules = [];
  /** @type {Area[]} */
  const boxes = [];
  let isPictured = false;
  let matrix = viewport.transform;
  const saved = [];
  for (const [at, operator] of fnArray.entries()) {
    const given = argsArray[at];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) {
      saved.push(matrix);
      if (given?.[0]) matrix = Util.transform(matrix, given[0]);
    } else if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) {
      matrix = saved.pop() ?? matrix;
    } else if (operator === OPS.transform) {
      matrix = Util.transform(matrix, given);
      // A picture is drawn into a square of side 1. It has been left out, but the square's place is still set.
      const share =
        Math.abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]) / viewport.width / viewport.height;
      isPictured ||= share > 0.5;
    } else if (
      operator === OPS.constructPath &&
      given[0] !== OPS.endPath &&
      rules.length < MOST_RULES
    ) {
      boxes.push(...asBox(given[2], matrix));
      const isStroked = given[0] !== OPS.fill && given[0] !== OPS.eoFill;
      for (const points of outlines(given[1][0] ?? [], matrix)) {
        const shapes = isStroked
          ? points.slice(1).map((point, at) => [points[at], point])
          : [points];
        for (const shape of shapes) rules.push(...asRule(bounds(shape)));
      }
    }
  }
  return { rules, boxes: boxes.slice(0, MOST_BOXES), isPictured };
}

/** The straight stretches of a path, each as its corners. @param {ArrayLike<number>} path @param {number[]} matrix */
function outlines(path, [a, b, c, d, e, f]) {
  /** @type {number[][][]} */
  const all = [];
  let start = [0, 0];
  for (let at = 0; at < path.length && all.length < MOST_RULES; at += 1 + STEP_LENGTHS[path[at]]) {
    const [step, end] = [path[at], at + STEP_LENGTHS[path[at]]];
    const [x, y] = [path[end - 1], path[end]];
    const point = step === 4 ? start : [a * x + c * y + e, b * x + d * y + f];
    if (step === 0) start = point;
    if (step === 1 || step === 4) all.at(-1)?.push(point);
    else all.push([point]);
  }
  return all.filter((points) => points.length > 1 && points.length < 1000);
}

/** @param {Area} area @returns {Area[]} */
function asRule([left, top, right, bottom]) {
  const [x, y] = [rounded((left + right) / 2), rounded((top + bottom) / 2)];
  if (bottom - top <= THIN && right - left > THIN) return [[left, y, right, y]];
  if (right - left <= THIN && bottom - top > THIN) return [[x, top, x, bottom]];
  return [];
}

/** A path of the size and shape of a tick box. @param {ArrayLike<number> | null} extent @param {number[]} matrix @returns {Area[]} */
function asBox(extent, [a, b, c, d, e, f]) {
  if (!extent) return [];
  const area = bounds(
    [0, 2].map((at) => [
      a * extent[at] + c * extent[at + 1] + e,
      b * extent[at] + d * extent[at + 1] + f,
    ]),
  );
  const [width, height] = [area[2] - area[0], area[3] - area[1]];
  return width >= 7 && width <= 16 && Math.abs(width - height) < 1 ? [area] : [];
}
