// What the benchmarks share: the labelled sets, a server, fresh browser profiles and a little arithmetic.
import { chromium } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LAUNCH, ready } from "../.dev/chromium.mjs";
import { listen, staticFiles } from "../.dev/serve.mjs";

/** @typedef {Awaited<ReturnType<typeof startBench>>} Bench */
/** @typedef {import("@playwright/test").Page} Page */

export const CACHE = /** @type {string} */ (process.env.LIMPID_CACHE);

/** @param {string} data */
export async function startBench(data) {
  const scratch = mkdtempSync(join(tmpdir(), "limpid-bench-"));
  const folders = {
    site: "dist",
    peers: "benches/node_modules",
    hub: join(CACHE, "hub"),
    data,
    scratch,
  };
  const routes = new Map(
    Object.entries(folders).map(([name, folder]) => [name, staticFiles(folder, `/${name}/`)]),
  );
  routes.set(
    "blank",
    (_, response) =>
      void response.writeHead(200, { "content-type": "text/html" }).end("<title>Peer</title>"),
  );
  const server = await listen((request, response) => {
    const route = routes.get(request.url?.split("/")[1] ?? "");
    return route ? route(request, response) : response.writeHead(404).end();
  });

  /**
   * Runs `use` on a page in a new profile. The profile is on disk, so storing costs what it costs users.
   * @template T @param {string} path @param {(page: Page) => Promise<T>} use
   */
  async function inPage(path, use) {
    const context = await chromium.launchPersistentContext(
      mkdtempSync(join(scratch, "profile-")),
      LAUNCH,
    );
    try {
      const page = await context.newPage();
      await page.goto(server.origin + path);
      return await use(page);
    } finally {
      await context.close();
    }
  }

  return {
    data,
    scratch,
    routes,
    inPage,
    origin: server.origin,
    /** An empty Limpid workspace. @template T @param {(page: Page) => Promise<T>} use */
    inLimpid: (use) =>
      inPage("/site/", (page) =>
        ready(page)
          .then(() => page.evaluate(() => limpid.clear()))
          .then(() => use(page)),
      ),
    close() {
      server.close();
      rmSync(scratch, { recursive: true, force: true });
    },
  };
}

/** Runs cargo and returns what it prints. @param {string[]} options */
export const cargo = (...options) =>
  execFileSync("cargo", options, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

/** Runs the `limpid` command. @param {string[]} options */
export const command = (...options) =>
  cargo("run", "--quiet", "--release", "--bin", "limpid", "--", ...options);

/** A set in BEIR's layout. @param {string} data @param {string} name */
export function readSet(data, name) {
  const lines = (/** @type {string} */ file) =>
    readFileSync(join(data, name, file), "utf8")
      .trim()
      .split("\n");
  /** @returns {{_id: string, title: string, text: string}[]} */
  const rows = (/** @type {string} */ file) => lines(file).map((line) => JSON.parse(line));
  const labels = lines("qrels.tsv").map((line) => line.split("\t"));
  return {
    documents: rows("corpus.jsonl").map(({ _id, title, text }) => ({ id: _id, title, text })),
    queries: rows("queries.jsonl").map(({ _id, text }) => ({
      text,
      relevant: labels.filter(([query]) => query === _id).map(([, id]) => id),
    })),
  };
}

/** Mean nDCG@10. A document ranks where it first appears. @param {string[][]} rankings @param {{relevant: string[]}[]} queries */
export function ndcg(rankings, queries) {
  const gains = (/** @type {boolean[]} */ hits) =>
    hits.slice(0, 10).reduce((sum, hit, rank) => sum + Number(hit) / Math.log2(rank + 2), 0);
  const scores = queries.map(
    ({ relevant }, at) =>
      gains([...new Set(rankings[at])].map((id) => relevant.includes(id))) /
      gains(relevant.map(() => true)),
  );
  return round(mean(scores), 3);
}

export const mean = (/** @type {number[]} */ values) =>
  values.reduce((sum, value) => sum + value, 0) / values.length;
export const median = (/** @type {number[]} */ values) =>
  values.toSorted((a, b) => a - b)[values.length >> 1];
export const round = (/** @type {number} */ value, places = 2) => Number(value.toFixed(places));

/** The same numbers between 0 and 1 for the same seed. @param {number} seed */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
    const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((again ^ (again >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** Passages of about 100 words: random SciFact sentences, and three invented words each. @param {string} data @param {number} count */
export function generatedPassages(data, count, seed = 1) {
  const sentences = readSet(data, "scifact")
    .documents.flatMap(({ text }) => text.split(/(?<=\.) /))
    .map((sentence) => sentence.split(" "));
  const random = seeded(seed);
  const invented = () =>
    Array.from({ length: 8 }, () => String.fromCharCode(97 + random() * 26)).join("");
  return Array.from({ length: count }, (_, index) => {
    const words = [];
    while (words.length < 97) words.push(...sentences[Math.floor(random() * sentences.length)]);
    return {
      id: `${seed}-${index}`,
      text: [...words.slice(0, 97), invented(), invented(), invented()].join(" "),
    };
  });
}
