// The structure tree of a page of a tagged PDF, as a list of its blocks in reading order.

/** @typedef {{role?: string, id?: string, alt?: string, children?: Node[]}} Node */

const BLOCKS = /^(P|H[1-6]?|Title|LI|TD|TH|Caption|BlockQuote|TOCI|Note)$/;
const DEEPEST = 128;

/** @param {Node | null} tree */
export function structureOf(tree) {
  /** The role of each block. @type {string[]} */
  const elements = [];
  /** @type {[number, number, boolean][][][]} */
  const tables = [];
  /** @type {string[]} */
  const descriptions = [];
  /** The block of each piece of marked content. @type {Map<string, number>} */
  const elementOf = new Map();

  /** A table inside a table is text of its cell. @param {Node} node @param {string} block @param {number} cells @param {number} depth */
  function visit({ role = "", id, alt, children = [] }, block, cells, depth) {
    if (id) elementOf.set(id, Math.max(elements.length - 1, 0));
    if (alt?.trim() && (role === "Figure" || role === "Formula")) descriptions.push(alt);
    if (depth > DEEPEST) return;
    const [first, isBlock, isCell] = [
      elements.length,
      BLOCKS.test(role),
      role === "TD" || role === "TH",
    ];
    if (isBlock) elements.push(role);
    if (role === "Table" && !cells) tables.push([]);
    if (role === "TR" && !cells) tables.at(-1)?.push([]);
    for (const child of children)
      visit(child, isBlock ? role : block, cells + Number(isCell), depth + 1);
    if (isCell && !cells)
      tables
        .at(-1)
        ?.at(-1)
        ?.push([first, elements.length, role === "TH"]);
    // What follows is the outer block's again.
    if (isBlock) elements.push(block);
  }

  if (tree) visit(tree, "", 0, 0);
  return { elements, tables, descriptions, elementOf };
}
