// What a visitor's first result costs with SciFact as a site of 5,183 pages, beside Pagefind.
import { mkdirSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { command, median, ndcg, readSet, round } from "./support.mjs";

/** @typedef {import("./support.mjs").Page} Page */

/** Each of these queries is a first visit in a new profile. */
const FIRST_VISITS = 9;
/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

/** How each is asked for its first ten hits with their excerpts. They return the pages' URLs. @type {Record<string, (page: Page, query: string) => Promise<string[]>>} */
const SEARCH = {
  async Limpid(page, query) {
    const box = page.getByRole("combobox");
    if (!(await box.isVisible())) await page.keyboard.press("Control+k");
    return box.evaluate((/** @type {HTMLInputElement} */ input, query) => {
      const list = /** @type {HTMLElement} */ (
        input.closest("dialog")?.querySelector("[role=listbox]")
      );
      const status = /** @type {HTMLElement} */ (list.previousElementSibling);
      input.value = query;
      input.dispatchEvent(new InputEvent("input"));
      return new Promise((shown) => {
        const links = () => [...list.querySelectorAll("a")].map((link) => link.href);
        new MutationObserver(() => status.textContent === "Searching…" || shown(links())).observe(
          status,
          { childList: true },
        );
      });
    }, query);
  },
  Pagefind: (page, query) =>
    page.evaluate(async (query) => {
      const { results } = await (
        await import(new URL("pagefind/pagefind.js", location.href).href)
      ).search(query);
      return Promise.all(
        results.slice(0, 10).map(async (/** @type {any} */ result) => (await result.data()).url),
      );
    }, query),
};

/** @param {import("./support.mjs").Bench} bench */
export async function widget(bench) {
  const { documents, queries } = readSet(bench.data, "scifact");
  const folder = join(bench.scratch, "papers");
  const escaped = (/** @type {string} */ text) =>
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  mkdirSync(folder);
  for (const { id, title, text } of documents) {
    writeFileSync(
      join(folder, `${id}.html`),
      `<!doctype html><html lang="en"><meta charset="utf-8"><body><main><h1>${escaped(title)}</h1><p>${escaped(text)}</p></main></body></html>`,
    );
  }
  command("build", folder, "--out", join(folder, "limpid"), "--web", "dist");
  const pagefind = await import(/** @type {string} */ ("pagefind"));
  const { index } = await pagefind.createIndex();
  await index.addDirectory({ path: folder, glob: "*.html" });
  await index.writeFiles({ outputPath: join(folder, "pagefind") });
  await pagefind.close();
  writeFileSync(
    join(folder, "Limpid.html"),
    '<html lang="en"><body><script src="limpid/widget.js"></script>',
  );
  writeFileSync(join(folder, "Pagefind.html"), '<html lang="en"><body>');

  /** @type {Map<string, Buffer>} */
  const sent = new Map();
  bench.routes.set("papers", async (request, response) => {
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
    for (const { text } of queries.slice(0, FIRST_VISITS)) {
      sent.clear();
      visits.push(
        await bench.inPage(`/papers/${name}.html`, async (page) => {
          const [closed, began] = [kilobytes(), performance.now()];
          await search(page, text);
          return { closed, time: performance.now() - began, first: kilobytes() };
        }),
      );
    }
    const rankings = await bench.inPage(`/papers/${name}.html`, async (page) => {
      const rankings = [];
      for (const { text } of queries)
        rankings.push((await search(page, text)).map((url) => url.match(/(\d+)\.html/)?.[1] ?? ""));
      return rankings;
    });
    rows.push({
      name,
      "until opened, kB": visits[0].closed,
      "first result, median kB": median(visits.map((visit) => visit.first)),
      "most kB": Math.max(...visits.map((visit) => visit.first)),
      "median ms": Math.round(median(visits.map((visit) => visit.time))),
      "nDCG@10": ndcg(rankings, queries),
      "queries with no hit": rankings.filter((ranking) => !ranking.length).length,
    });
  }
  return rows;
}
