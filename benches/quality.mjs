// How well Limpid ranks.
import { cargo, ndcg, readSet, round } from "./support.mjs";

/** @typedef {import("./support.mjs").Bench} Bench */

/** Keyword nDCG@10 beside Lunr, which is given Chinese as characters and pairs. @param {Bench} bench */
export async function keywords(bench) {
  const rows = [];
  for (const [set, target] of Object.entries({
    scifact: 0.68,
    "xquad-en": 0.965,
    "xquad-zh": 0.96,
    cmrc2018: 0.984,
  })) {
    const { documents, queries } = readSet(bench.data, set);
    const ours = await bench.inLimpid((page) =>
      page.evaluate(
        async ({ documents, queries }) => {
          await limpid.addDocuments(documents);
          const rankings = [];
          for (const { text } of queries)
            rankings.push(
              (await limpid.search(text, { limit: 30 })).hits.map((hit) => hit.documentId),
            );
          return rankings;
        },
        { documents, queries },
      ),
    );
    const theirs = await bench.inPage("/blank", async (page) => {
      await page.addScriptTag({ url: "/peers/lunr/lunr.js" });
      return page.evaluate(
        ({ documents, queries }) => {
          const { lunr } = /** @type {any} */ (window);
          const grams = (/** @type {string} */ run) =>
            [...run].flatMap((one, at, all) =>
              [one, one + (all[at + 1] ?? "")].slice(0, all[at + 1] ? 2 : 1),
            );
          const words = (/** @type {string} */ text) =>
            text
              .toLowerCase()
              .replace(/\p{Script=Han}+/gu, (run) => ` ${grams(run).join(" ")} `)
              .match(/[\p{L}\p{N}]+/gu) ?? [];
          const index = lunr(
            /** @this {any} */ function () {
              this.pipeline.remove(lunr.trimmer);
              this.field("title");
              this.field("text");
              documents.forEach(({ id, title, text }) =>
                this.add({ id, title: words(title), text: words(text) }),
              );
            },
          );
          const search = (/** @type {string} */ text) =>
            index.query((/** @type {any} */ query) =>
              words(text).forEach((word) => query.term(word)),
            );
          return queries.map(({ text }) =>
            search(text)
              .slice(0, 10)
              .map((/** @type {{ref: string}} */ hit) => hit.ref),
          );
        },
        { documents, queries },
      );
    });
    rows.push({ set, Limpid: ndcg(ours, queries), Lunr: ndcg(theirs, queries), target });
  }
  return rows;
}

/** The rows that a benchmark in Rust prints. @param {string} name @param {string[]} options */
function natively(name, ...options) {
  const lines = cargo("bench", "--quiet", "--bench", name, "--", ...options)
    .trim()
    .split("\n");
  return lines.map((line) =>
    JSON.parse(line, (_, value) => (typeof value === "number" ? round(value, 3) : value)),
  );
}

/** Natively, since it embeds thousands of passages. @param {Bench} bench */
export const hybrid = async (bench) => natively("hybrid", bench.data, "dist/model");

/** @param {Bench} bench */
export const claims = async (bench) => natively("claims", bench.data);
