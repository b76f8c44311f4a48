// What lies over a page of a PDF: the values of its form, its links, and what a reader has added.
import { bounds, rounded } from "./pdf-drawing.js";

const USUAL_SIZE = 10;

/** What a field or a typed note shows. @param {any} annotation @returns {string} */
function valueOf({
  subtype,
  checkBox,
  radioButton,
  fieldValue,
  exportValue,
  buttonValue,
  options,
  password,
  contentsObj,
}) {
  if (subtype === "FreeText") return contentsObj?.str ?? "";
  if (subtype !== "Widget" || password) return "";
  if (checkBox) return fieldValue === exportValue && fieldValue !== "Off" ? "☑" : "☐";
  if (radioButton) return fieldValue === buttonValue && fieldValue !== "Off" ? "☑" : "☐";
  /** @param {string} value */
  const shown = (value) =>
    options?.find((/** @type {any} */ option) => option.exportValue === value)?.displayValue ??
    value;
  return [fieldValue]
    .flat()
    .filter((value) => typeof value === "string")
    .map(shown)
    .join(", ");
}

/** @param {any[]} annotations @param {any} viewport */
export function annotationsOf(annotations, viewport) {
  /** @param {ArrayLike<number>} numbers */
  const areaOf = (numbers) =>
    bounds(
      Array.from({ length: numbers.length / 2 }, (_, at) =>
        viewport.convertToViewportPoint(numbers[2 * at], numbers[2 * at + 1]),
      ),
    );
  const [fields, links, strikes, comments] = /** @type {any[][]} */ ([[], [], [], []]);
  for (const annotation of annotations.filter(({ hidden }) => !hidden)) {
    const { subtype, rect, url, quadPoints = [], contentsObj, defaultAppearanceData } = annotation;
    const [left, top, right, bottom] = areaOf(rect);
    const value = valueOf(annotation).replace(/\s+/g, " ").trim();
    if (value) {
      const size = Math.min(defaultAppearanceData?.fontSize || USUAL_SIZE, USUAL_SIZE);
      // The text of a tall box starts at its top.
      const baseline = Math.min((top + bottom) / 2 + 0.35 * size, top + 1.6 * size);
      fields.push([
        ...[left, baseline, Math.min(right - left, value.length * size), size].map(rounded),
        value,
      ]);
    } else if (subtype === "Link") {
      if (url) links.push([[left, top, right, bottom], url]);
    } else if (subtype !== "Widget" && subtype !== "Popup" && contentsObj?.str?.trim()) {
      comments.push(contentsObj.str);
    }
    for (let at = 0; subtype === "StrikeOut" && at < (quadPoints?.length ?? 0); at += 8) {
      const [from, upper, to, lower] = areaOf(quadPoints.slice(at, at + 8));
      const middle = rounded((upper + lower) / 2);
      strikes.push([from, middle, to, middle]);
    }
  }
  return { fields, links, strikes, comments };
}
