// Marks a hit's words on the page that it opened, without changing the page's elements.

/** A visit that comes later than this was not the one that the hit began. */
const FRESH_MS = 60_000;
const MOST_MARKS = 500;
const STYLE =
  "::highlight(limpid) { background: #ffe36e; color: #000 } ::highlight(limpid-row) { background: #ffe36e55 }";

/** A word as it was found, in lower case or with a capital. A capital may be inside a camelCase name. @param {string} word */
function pattern(word) {
  const lower = word.toLowerCase();
  const forms = new Set([word, lower, lower.charAt(0).toUpperCase() + lower.slice(1)]);
  const whole = (/** @type {string} */ form) =>
    (/^[a-z\d]/.test(form) ? "(?<![A-Za-z\\d])" : "") +
    form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") +
    (/[A-Za-z\d]$/.test(form) ? "(?![a-z\\d])" : "");
  // The case of a flag is its meaning.
  return (word.startsWith("-") ? [word] : [...forms]).map(whole).join("|");
}

/** A highlighter splits a name over several elements, so the text is searched as one. @param {Node} content @param {string[]} words */
function rangesOf(content, words) {
  const walker = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
  /** @type {[number, Node][]} */
  const starts = [];
  let text = "";
  while (walker.nextNode()) {
    // Cells and list items often have no space between them.
    if (
      !walker.currentNode.previousSibling &&
      walker.currentNode.parentElement?.matches("td, th, li, p")
    )
      text += " ";
    starts.push([text.length, walker.currentNode]);
    text += walker.currentNode.nodeValue;
  }
  let node = 0;
  /** @param {number} at @param {number} back @returns {[Node, number]} */
  const place = (at, back) => {
    while (starts[node + 1]?.[0] <= at - back) node++;
    return [starts[node][1], at - starts[node][0]];
  };
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  return [...text.matchAll(new RegExp(longestFirst.map(pattern).join("|"), "g"))].map((found) => {
    const range = new Range();
    range.setStart(...place(found.index, 0));
    range.setEnd(...place(found.index + found[0].length, 1));
    return range;
  });
}

/** The row that has most of the cells' text. @param {Element} content @param {string[]} cells */
function rowWith(content, cells) {
  const squeezed = (/** @type {string | null} */ text) =>
    (text ?? "").replace(/[^\p{L}\p{N}]/gu, "");
  const wanted = cells.map(squeezed).filter(Boolean);
  let [best, most] = [/** @type {Element | undefined} */ (undefined), 0];
  for (const row of wanted.length ? content.querySelectorAll("tr") : []) {
    const own = [...row.children].map((cell) => squeezed(cell.textContent));
    const shared = wanted.filter((cell) => own.includes(cell)).join("").length;
    if (shared > most) [best, most] = [row, shared];
  }
  return best;
}

/** A section may be many screens long, and a part of it folded. @param {Element | null | undefined} match */
function reveal(match) {
  const fold = match?.closest("details:not([open])");
  fold?.setAttribute("open", "");
  if (match && match.getBoundingClientRect().top > innerHeight * 0.8)
    match.scrollIntoView({ block: "center" });
}

/** @param {{words: string[], row: string[], at: number}} marks */
export async function mark({ words, row, at }) {
  if (Date.now() - at > FRESH_MS) return;
  // The browser, or the site's own script, first goes to the heading.
  if (document.readyState !== "complete")
    await new Promise((loaded) => addEventListener("load", loaded));
  await new Promise((settled) => setTimeout(settled, 100));
  const content = document.querySelector("main, [role=main]") ?? document.body;
  const found = rowWith(content, row);
  found?.scrollIntoView({ block: "center" });
  if (!CSS.highlights) return;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  const inRow = new Range();
  if (found) inRow.selectNodeContents(found);
  CSS.highlights.set("limpid-row", new Highlight(inRow));

  const ranges = words.length ? rangesOf(content, words) : [];
  const section = found ?? document.querySelector(":target");
  const first = ranges.findIndex((range) => !section || range.comparePoint(section, 0) <= 0);
  // Of very many, those from the hit's own section on.
  const shown = ranges
    .slice(ranges.length > MOST_MARKS ? Math.max(first, 0) : 0)
    .slice(0, MOST_MARKS);
  CSS.highlights.set("limpid", new Highlight(...shown));
  if (!found) reveal(ranges[first]?.startContainer.parentElement);
  const clear = (/** @type {KeyboardEvent} */ { key }) =>
    key === "Escape" && ["limpid", "limpid-row"].forEach((name) => CSS.highlights.delete(name));
  addEventListener("keydown", clear);
}
