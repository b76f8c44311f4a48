// Adding, searching and reopening 10,000 and 100,000 passages, beside FlexSearch.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ready } from "../.dev/chromium.mjs";
import { staticFiles } from "../.dev/serve.mjs";
import { generatedPassages, median, readSet, round } from "./support.mjs";

/** @typedef {import("./support.mjs").Bench} Bench */

/** The first queries are slower, since the browser is still compiling and storing. @param {number[]} times */
const medians = (times) => ({ first: median(times.slice(0, 100)), query: median(times) });

/** @param {Bench} bench @param {string[]} queries @param {number} count */
function ours(bench, queries, count) {
  return bench.inLimpid(async (page) => {
    const { add, times, stats } = await page.evaluate(
      async ({ queries, count }) => {
        const documents = (await (await fetch("/scratch/passages.json")).json()).slice(0, count);
        const start = performance.now();
        await limpid.addDocuments(documents);
        const add = performance.now() - start;
        const times = [];
        for (const query of queries) {
          const start = performance.now();
          await limpid.search(query);
          times.push(performance.now() - start);
        }
        return { add, times, stats: await limpid.stats() };
      },
      { queries, count },
    );
    await page.reload();
    await ready(page);
    const reopen = await page.evaluate(
      (query) => limpid.search(query).then(({ hits }) => (hits.length ? performance.now() : NaN)),
      queries[0],
    );
    return { add, ...medians(times), bytes: stats.indexBytes, reopen };
  });
}

/** @param {Bench} bench @param {string[]} queries */
function flexSearch(bench, queries) {
  return bench.inPage("/blank", async (page) => {
    const session = await page.context().newCDPSession(page);
    const heap = () =>
      session.send("HeapProfiler.collectGarbage").then(() => session.send("Runtime.getHeapUsage"));
    const documents = await page.evaluateHandle(async () =>
      (await fetch("/scratch/passages.json")).json(),
    );
    const before = await heap();
    const { add, times } = await page.evaluate(
      async ({ documents, queries, module }) => {
        const index = new (await import(module)).Index();
        Object.assign(window, { index });
        const start = performance.now();
        documents.forEach((/** @type {{text: string}} */ { text }, /** @type {number} */ id) =>
          index.add(id, text),
        );
        const add = performance.now() - start;
        const timed = (/** @type {string} */ query, start = performance.now()) => (
          index.search(query, { limit: 10, suggest: true }),
          performance.now() - start
        );
        return { add, times: queries.map((query) => timed(query)) };
      },
      { documents, queries, module: "/peers/flexsearch/dist/flexsearch.bundle.module.min.mjs" },
    );
    return { add, ...medians(times), bytes: (await heap()).usedSize - before.usedSize };
  });
}

/** @param {Bench} bench */
export async function scale(bench) {
  writeFileSync(
    join(bench.scratch, "passages.json"),
    JSON.stringify(generatedPassages(bench.data, 100_000)),
  );
  const queries = readSet(bench.data, "scifact").queries.map(({ text }) => text);
  const [small, large, peer] = [
    await ours(bench, queries, 10_000),
    await ours(bench, queries, 100_000),
    await flexSearch(bench, queries),
  ];
  /** @param {string} measure @param {"add" | "first" | "query" | "bytes"} name @param {number} unit */
  const row = (measure, name, unit) => ({
    measure,
    "10,000": round(small[name] / unit),
    "100,000": round(large[name] / unit),
    growth: round(large[name] / small[name], 1),
    FlexSearch: round(peer[name] / unit),
    "times better": round(peer[name] / large[name], 1),
  });
  return [
    row("add, s", "add", 1000),
    row("median of the first 100 queries, ms", "first", 1),
    row("median of all 300, ms", "query", 1),
    row("index, MB", "bytes", 1e6),
    {
      measure: "reload to first hit, s",
      "10,000": round(small.reopen / 1000),
      "100,000": round(large.reopen / 1000),
      "of adding": round(large.reopen / large.add),
    },
  ];
}

/** The page's longest task while files are imported, and while 10,000 documents are listed. @param {Bench} bench */
export function importing(bench) {
  const samples = readdirSync("tests/documents").filter((name) =>
    /\.(pdf|docx|pptx|xlsx|csv|html|md|txt)$/.test(name),
  );
  bench.routes.set("samples", staticFiles("tests/documents", "/samples/"));
  const texts = generatedPassages(bench.data, 30_000).map(({ text }) => text);
  return bench.inLimpid(async (page) => {
    await page.locator('.tabs a[href="#/library"]').click();
    await page.locator(".dropzone").waitFor();
    const files = await page.evaluateHandle(
      async ({ samples, texts }) => {
        const blobs = await Promise.all(
          samples.map(async (name) => (await fetch(`/samples/${name}`)).blob()),
        );
        const mixed = Array.from(
          { length: 200 },
          (_, at) =>
            new File([blobs[at % samples.length]], `${at}-${samples[at % samples.length]}`),
        );
        const small = texts.slice(0, 10_000).map((text, at) => new File([text], `note-${at}.txt`));
        return {
          "200 mixed files": mixed,
          "one file of 20 MB": [new File([texts.join("\n\n")], "long.md")],
          "10,000 small files": small,
        };
      },
      { samples, texts },
    );
    return page.evaluate(async (files) => {
      const rows = [];
      for (const [name, list] of Object.entries(files)) {
        await new Promise((settled) => setTimeout(settled, 500));
        let [task, longest, last] = [0, 0, performance.now()];
        const [start, ticker] = [
          last,
          setInterval(
            () =>
              ([longest, last] = [Math.max(longest, performance.now() - last), performance.now()]),
            1,
          ),
        ];
        const tasks = new PerformanceObserver((list) =>
          list.getEntries().forEach(({ duration }) => (task = Math.max(task, duration))),
        );
        tasks.observe({ type: "longtask" });
        await limpid.addFiles(list);
        const seconds = Math.round((performance.now() - start) / 100) / 10;
        await new Promise((drawn) => setTimeout(drawn, 500));
        clearInterval(ticker);
        tasks.disconnect();
        rows.push({
          files: name,
          seconds,
          "longest task, ms": task ? Math.round(task) : "under 50",
          "longest wait of a timer, ms": Math.round(longest),
        });
      }
      return rows;
    }, files);
  });
}
