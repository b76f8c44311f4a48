// The widget beside Pagefind on a real manual: whether names, titles and slips find their page, and what a first result costs.
import { cpSync, existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { command, median, round, seeded } from "./support.mjs";

/** @typedef {import("./support.mjs").Page} Page */
/** @typedef {{text: string, pages: string[], anchors?: string[]}} Query */

/** Any manual that Sphinx built will do. */
const MANUAL = process.env.LIMPID_MANUAL ?? "/usr/share/doc/python3.11/html";
const SAMPLED = 300;
/** Each of these is a first visit in a new profile. */
const FIRST_VISITS = [
  "open",
  "json",
  "asyncio",
  "subprocess.run",
  "list comprehension",
  "virtual environment",
  "decorator",
  "for loop",
  "read file",
];
/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

/** How each is asked for its first results with their excerpts. They return each page's links. @type {Record<string, (page: Page, query: string) => Promise<string[][]>>} */
const SEARCH = {
  async Limpid(page, query) {
    const box = page.getByRole("combobox", { name: "Search or ask" });
    if (!(await box.isVisible())) await page.keyboard.press("Control+k");
    return box.evaluate((/** @type {HTMLInputElement} */ input, query) => {
      const dialog = /** @type {HTMLElement} */ (input.closest("dialog"));
      const status = /** @type {HTMLElement} */ (dialog.querySelector("[role=status]"));
      const links = (/** @type {Element} */ group) =>
        [...group.querySelectorAll("a")].map((link) => link.href);
      return new Promise((shown) => {
        const observer = new MutationObserver(() => {
          if (status.textContent === "Searching…") return;
          observer.disconnect();
          shown([...dialog.querySelectorAll("[role=group]")].map(links));
        });
        observer.observe(status, { childList: true });
        input.value = query;
        input.dispatchEvent(new InputEvent("input"));
      });
    }, query);
  },
  // Its own interface shows five pages at first.
  Pagefind: (page, query) =>
    page.evaluate(async (query) => {
      const { results } = await (
        await import(new URL("pagefind/pagefind.js", location.href).href)
      ).search(query);
      const links = async (/** @type {any} */ result) => {
        const { url, sub_results } = await result.data();
        return [url, ...sub_results.map((/** @type {any} */ section) => section.url)];
      };
      return Promise.all(results.slice(0, 5).map(links));
    }, query),
};

/** Queries made by rule from the manual's own markup. @param {string} folder @returns {Record<string, Query[]>} */
function queriesOf(folder) {
  const random = seeded(15);
  const sample = (/** @type {Query[]} */ all) =>
    all
      .map((query) => ({ query, key: random() }))
      .sort((a, b) => a.key - b.key)
      .slice(0, SAMPLED)
      .map(({ query }) => query);
  /** @type {Record<string, {text: string, page: string}[]>} */
  const found = { names: [], ends: [], titles: [] };
  /** @type {Query[]} */
  const builtIns = [];
  for (const page of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
    if (!page.endsWith(".html") || /^(_|genindex|search|py-modindex)/.test(page)) continue;
    const html = readFileSync(join(folder, page), "utf8");
    for (const [, id] of html.matchAll(
      /<dt class="sig sig-object (?:py|c)" id="(?:c\.)?([\w.]+)"/g,
    )) {
      found.names.push({ text: id, page });
      found.ends.push({ text: id.split(".").at(-1) ?? id, page });
    }
    const heading = html.match(/<h1>(.*?)(<a class="headerlink"|<\/h1>)/s)?.[1] ?? "";
    const title = heading
      .replace(/<span class="section-number">.*?<\/span>|<.*?>/g, "")
      .replaceAll("&amp;", "&");
    if (title) found.titles.push({ text: title, page });
    const table =
      page === "library/functions.html" ? (html.match(/<table.*?<\/table>/s)?.[0] ?? "") : "";
    for (const [, anchor, text] of table.matchAll(
      /href="#([\w-]+)".*?<span class="pre">(\w+)\(\)/g,
    ))
      builtIns.push({ text, pages: [page, "library/stdtypes.html"], anchors: [anchor, text] });
  }
  const grouped = (/** @type {{text: string, page: string}[]} */ all) => {
    /** @type {Map<string, Query>} */
    const byText = new Map();
    for (const { text, page } of all)
      byText.set(text.toLowerCase(), {
        text,
        pages: [page, ...(byText.get(text.toLowerCase())?.pages ?? [])],
      });
    return [...byText.values()];
  };
  const [names, ends] = [found.names, found.ends].map((all) =>
    grouped(all).filter(({ pages }) => pages.length === 1),
  );
  const swapped = (/** @type {Query} */ query) => {
    const { text } = query;
    const places = [...text.matchAll(/(?=([a-z])(?!\1)[a-z])/gi)].map(({ index }) => index);
    const at = places[Math.floor(random() * places.length)];
    return text.length < 6 || !places.length
      ? []
      : { ...query, text: text.slice(0, at) + text[at + 1] + text[at] + text.slice(at + 2) };
  };
  return {
    "whole name": sample(names),
    "its last part": sample(ends),
    title: sample(grouped(found.titles)),
    "two letters swapped": sample(ends.flatMap(swapped)),
    "built-in, top three": builtIns,
  };
}

/** @param {Query} query @param {string[][]} shown @param {boolean} hasEntries */
function isFound({ pages, anchors }, shown, hasEntries) {
  const isOn = (/** @type {string} */ link) =>
    pages.some((page) => link.split("#")[0].endsWith(`/${page}`));
  if (!anchors) return shown.length > 0 && isOn(shown[0][0]);
  // Pagefind has no sections for these entries, so for it the page is enough.
  const top = hasEntries ? shown.flat().slice(0, 3) : shown.slice(0, 3).map(([link]) => link);
  return top.some((link) => isOn(link) && (!hasEntries || anchors.includes(link.split("#")[1])));
}

/** @param {import("./support.mjs").Bench} bench */
export async function widget(bench) {
  if (!existsSync(MANUAL)) throw new Error(`${MANUAL} is missing. Install python3.11-doc.`);
  const folder = join(bench.scratch, "manual");
  cpSync(MANUAL, folder, {
    recursive: true,
    filter: (path) => !/\/_(static|sources|images|downloads)$|\.gz$/.test(path),
  });
  const queries = queriesOf(folder);
  command("build", folder, "--out", join(folder, "limpid"), "--web", "dist");
  const pagefind = await import(/** @type {string} */ ("pagefind"));
  // As an owner would set it up: only the content, and no index pages.
  const { index } = await pagefind.createIndex({ rootSelector: "[role=main]" });
  for (const sourcePath of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (sourcePath.endsWith(".html") && !/^(limpid|genindex|search|py-modindex)/.test(sourcePath))
      await index.addHTMLFile({
        sourcePath,
        content: readFileSync(join(folder, sourcePath), "utf8"),
      });
  }
  await index.writeFiles({ outputPath: join(folder, "pagefind") });
  await pagefind.close();
  writeFileSync(
    join(folder, "Limpid.html"),
    '<html lang="en"><body><script src="limpid/widget.js"></script>',
  );
  writeFileSync(join(folder, "Pagefind.html"), '<html lang="en"><body>');

  /** @type {Map<string, Buffer>} */
  const sent = new Map();
  bench.routes.set("manual", async (request, response) => {
    const path = new URL(request.url ?? "", bench.origin).pathname;
    const body = await readFile(join(bench.scratch, path)).catch(() => null);
    if (body && extname(path) !== ".html") sent.set(path, body);
    response
      .writeHead(body ? 200 : 404, {
        "content-type": TYPES[extname(path)] ?? "application/octet-stream",
      })
      .end(body);
  });
  const kilobytes = () =>
    round(
      [...sent.values()].reduce(
        (sum, body) => sum + Math.min(body.length, gzipSync(body).length),
        0,
      ) / 1000,
      1,
    );

  const rows = [];
  for (const [name, search] of Object.entries(SEARCH)) {
    const visits = [];
    for (const text of FIRST_VISITS) {
      sent.clear();
      visits.push(
        await bench.inPage(`/manual/${name}.html`, async (page) => {
          const closed = kilobytes();
          await search(page, text);
          return { closed, first: kilobytes() };
        }),
      );
    }
    const shares = await bench.inPage(`/manual/${name}.html`, async (page) => {
      const shares = [];
      for (const [kind, all] of Object.entries(queries)) {
        let right = 0;
        for (const query of all)
          right += Number(isFound(query, await search(page, query.text), name === "Limpid"));
        shares.push([kind, `${right} of ${all.length}`]);
      }
      return Object.fromEntries(shares);
    });
    rows.push({
      name,
      ...shares,
      "until opened, kB": visits[0].closed,
      "first result, median kB": median(visits.map((visit) => visit.first)),
      "most kB": Math.max(...visits.map((visit) => visit.first)),
    });
  }
  return rows;
}
