// What the widget's parts share: elements, words, links, and the page around them.
import { site } from "./widget-search.js";

/** @typedef {import("./widget-search.js").Link} Link */
/** @typedef {import("./widget-search.js").Phrase} Phrase */
/** @typedef {import("./widget-search.js").Finding} Finding */

/**
 * An element. Strings among its children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}

/** @param {string} kind @param {string} label @param {() => unknown} onclick */
export const button = (kind, label, onclick) =>
  Object.assign(element("button", { class: kind, type: "button" }, label), { onclick });

/** A phrase in words, as src/base/phrase.rs fills it. @param {Phrase} phrase @param {Record<string, string>} catalog */
const say = ({ template, values = [] }, catalog) =>
  (catalog[template] ?? template).replace(/\{(.*?)\}/g, (_, slot) => {
    const [name, ...nouns] = slot.split("|");
    const value = values.find(([known]) => known === name)?.[1] ?? "";
    return nouns.length ? `${value} ${nouns[Number(value !== "1")]}` : value;
  });

/** The `t` of a script, from its own translations. @param {Record<string, string>} [catalog] */
export const translator =
  (catalog = {}) =>
  (/** @type {string} */ template, /** @type {Record<string, string>} */ values = {}) =>
    say({ template, values: Object.entries(values) }, catalog);

/** Rejects unless the file is there. @param {string} name */
export const load = (name) =>
  fetch(new URL(name, import.meta.url)).then((response) =>
    response.ok ? response : Promise.reject(new Error(name)),
  );

/** Only findings need the whole of it, and without it they are still shown in English. @type {Promise<Record<string, string>> | undefined} */
let catalog;

/**
 * Findings as plain sentences. Only a failure keeps its remedy: the others' are for the site's owner.
 * @param {Finding[]} findings @param {string} language @param {boolean} hasFailed
 */
export async function sentences(findings, language, hasFailed) {
  if (findings.length && language !== "en")
    catalog ??= load(`locales/${language}.json`)
      .then((response) => response.json())
      .catch(() => ({}));
  const known = (await catalog) ?? {};
  return findings.map(({ message, fix }) =>
    element(
      "p",
      { class: "note" },
      say(message, known),
      hasFailed && fix ? ` ${say(fix, known)}` : "",
    ),
  );
}

/** The page, or Limpid's reader for a document that has none. @param {Link} link @param {string} q */
function address({ url, document: id, passage }, q) {
  const page = url && URL.canParse(url, site) ? new URL(url, site) : null;
  return page && /^https?:$/.test(page.protocol)
    ? page.href
    : `${site}#/document?${new URLSearchParams({ id, passage: String(passage), q })}`;
}

/**
 * A link to a hit, which has its words marked on the page that opens.
 * @param {Link} link @param {string} query @param {Record<string, string>} attributes @param {(Node | string)[]} children
 */
export function linkTo(link, query, attributes, ...children) {
  const made = element("a", { ...attributes, href: address(link, query) }, ...children);
  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    made.closest("dialog")?.close();
    const marks = { words: link.words, row: link.row, at: Date.now() };
    if (made.hash && made.href.split("#")[0] === location.href.split("#")[0])
      return void import("./widget-marks.js").then(({ mark }) => mark(marks));
    try {
      sessionStorage.setItem("limpid:marks", JSON.stringify(marks));
    } catch {
      // The page opens all the same.
    }
  });
  return made;
}

/** @param {Link} link */
export const versionOf = ({ version }) =>
  version ? [" ", element("span", { class: "version" }, version)] : [];

/** An event for the owner's own analytics. @param {ShadowRoot} root @param {string} name @param {object} detail */
export const tell = (root, name, detail) =>
  root.host.dispatchEvent(new CustomEvent(`limpid:${name}`, { bubbles: true, detail }));

/** Gives the dialog the page's colours. @param {HTMLElement} dialog */
export function followColours(dialog) {
  const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d")
  );
  const pixel = (/** @type {string} */ colour) => {
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    return canvas.getImageData(0, 0, 1, 1).data;
  };
  const { color } = getComputedStyle(document.body);
  dialog.style.setProperty("--text", color);
  const link = document.querySelector(":is(main, [role=main]) :is(p, li, td) > a[href]");
  dialog.style.setProperty("--link", link ? getComputedStyle(link).color : color);
  const [red, green, blue] = pixel(color);
  const isDark = 0.3 * red + 0.59 * green + 0.11 * blue > 140;
  const backgrounds = [document.body, document.documentElement].map(
    (part) => getComputedStyle(part).backgroundColor,
  );
  dialog.style.setProperty(
    "--page",
    backgrounds.find((colour) => pixel(colour)[3] === 255) ?? "Canvas",
  );
  dialog.style.colorScheme = isDark ? "dark" : "light";
}
