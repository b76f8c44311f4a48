// Writes the table that folds Traditional characters and look-alike radicals, from the Unicode Character Database.
// Usage: node write-han-folds.mjs Unihan_Variants.txt EquivalentUnifiedIdeograph.txt > src/search/analyzer/han_folds.txt
import { readFileSync } from "node:fs";

const [variants, radicals] = process.argv.slice(2).map((path) => readFileSync(path, "utf8"));
/** @param {string} hex */
const point = (hex) => parseInt(hex.replace("U+", ""), 16);
/** @type {Map<number, number>} */
const folds = new Map();

for (const [, from, targets] of variants.matchAll(/^(U\+\w+)\tkSimplifiedVariant\t(.*)$/gm)) {
  const to = targets
    .split(" ")
    .map(point)
    .find((target) => target !== point(from));
  if (to) folds.set(point(from), to);
}
for (const [, first, last, to] of radicals.matchAll(/^(2E\w\w)(?:\.\.(\w+))?\s*; (\w+)/gm)) {
  for (let from = point(first); from <= point(last ?? first); from++) folds.set(from, point(to));
}
// Everyday forms in Taiwan and Hong Kong that Unihan lists only as variants of other kinds.
for (const pair of "裡里 裏里 佈布 週周 佔占 遊游 祕秘 啟启 爲为 衆众 綫线 麪面 峯峰 羣群 牀床 汙污 託托 註注 捨舍 慾欲 傢家".split(
  " ",
)) {
  folds.set(pair.charCodeAt(0), pair.charCodeAt(1));
}

/** @param {number} character */
function settled(character) {
  for (let hops = 0; hops < 4; hops++) character = folds.get(character) ?? character;
  return character;
}

// Every entry is six bytes long, so that the table can be searched where it lies.
const pairs = [...folds.keys()].sort((a, b) => a - b).map((from) => [from, settled(from)]);
const kept = pairs.filter(([from, to]) => from !== to && from <= 0x9fff && to <= 0x9fff);
process.stdout.write(kept.map((pair) => String.fromCodePoint(...pair)).join(""));
