// Finds whole words in the runs of a page's text, and marks them.

/**
 * @typedef {{str: string, hasEOL: boolean}} Run
 * @typedef {{word: string, letters: {run: number, from: number, to: number}[]}} Match
 */

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const IN_WORD = new RegExp(`(?![${UNSPACED}])[\\p{L}\\p{N}]`, "u");
const IS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
/** How many matches in a row are weighed together, to find where a passage is. */
const NEIGHBOURS = 6;

const fold = (/** @type {string} */ text) => text.normalize("NFKC").toLowerCase();

/** The page as one folded text, and where each of its code units came from. @param {Run[]} runs */
function joined(runs) {
  let text = "";
  /** @type {(Match["letters"][0] | null)[]} */
  const places = [];
  for (const [run, { str, hasEOL }] of runs.entries()) {
    let from = 0;
    for (const letter of str) {
      const folded = letter === " " && IS_UNSPACED.test(text.slice(-1)) ? "" : fold(letter);
      places.push(...Array(folded.length).fill({ run, from, to: (from += letter.length) }));
      text += folded;
    }
    // A word may be broken at the end of a line.
    if (hasEOL && /\p{L}-$/u.test(text.slice(-2))) {
      text = text.slice(0, -1);
      places.pop();
    } else if (hasEOL && !IS_UNSPACED.test(text.slice(-1))) {
      text += " ";
      places.push(null);
    }
  }
  return { text, places };
}

/** In the page's order, with none inside another. @param {Run[]} runs @param {string[]} words @returns {Match[]} */
export function matchesIn(runs, words) {
  const { text, places } = joined(runs);
  const isEdge = (/** @type {number} */ at) =>
    !IN_WORD.test(text[at - 1] ?? "") || !IN_WORD.test(text[at] ?? "");
  const found = [];
  for (const word of new Set(words.map(fold).filter((word) => word.trim()))) {
    for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1))
      if (isEdge(at) && isEdge(at + word.length))
        found.push({ word, start: at, end: at + word.length });
  }
  /** @type {typeof found} */
  const merged = [];
  for (const next of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && next.start <= last.end) last.end = Math.max(last.end, next.end);
    else merged.push(next);
  }
  return merged.map(({ word, start, end }) => ({
    word,
    letters: places.slice(start, end).filter((place) => place !== null),
  }));
}

/** The match that starts the stretch with the most different words. @param {Match[]} matches */
function best(matches) {
  const variety = matches.map(
    (_, at) => new Set(matches.slice(at, at + NEIGHBOURS).map(({ word }) => word)).size,
  );
  return variety.reduce((top, count, at) => (count > variety[top] ? at : top), 0);
}

/**
 * @param {HTMLElement[]} spans One for each run. @param {Run[]} runs @param {string[]} words
 * @param {number | null} wanted The position of the current match, -1 for the last, or null for the best.
 */
export function mark(spans, runs, words, wanted) {
  const matches = matchesIn(runs, words);
  const current =
    wanted === null ? best(matches) : (wanted + matches.length) % (matches.length || 1);
  let element;
  // From the end, so that the text before each mark is still the first node of its span.
  for (const [at, { letters }] of [...matches.entries()].reverse()) {
    for (const run of [...new Set(letters.map(({ run }) => run))].reverse()) {
      const [own, text] = [letters.filter((letter) => letter.run === run), spans[run]?.firstChild];
      if (!(text instanceof Text)) continue;
      const [range, marked] = [new Range(), document.createElement("mark")];
      range.setStart(text, Math.min(own[0].from, text.length));
      range.setEnd(text, Math.min(own[own.length - 1].to, text.length));
      range.surroundContents(marked);
      if (at === current) element = Object.assign(marked, { className: "current" });
    }
  }
  return { current, count: matches.length, element };
}
