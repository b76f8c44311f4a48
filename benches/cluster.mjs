// A million short passages, pushed by the command to a real OpenSearch and searched from the page.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { command, mean, median, readSet, round, seeded } from "./support.mjs";

const FILES = 200;
const PER_FILE = 5000;
const WORDS = 12;
const QUERIES = 100;

/** @param {import("./support.mjs").Bench} bench */
export async function cluster(bench) {
  const words = readSet(bench.data, "scifact").documents.flatMap(
    ({ text }) => text.match(/[a-z]+/gi) ?? [],
  );
  const [random, folder] = [seeded(7), join(bench.scratch, "million")];
  const invented = () =>
    Array.from({ length: 8 }, () => String.fromCharCode(97 + random() * 26)).join("");
  /** @type {{query: string, document: string}[]} */
  const queries = [];
  mkdirSync(folder);
  writeFileSync(
    join(folder, "limpid.toml"),
    'fields = [{ name = "id", key = true }, { name = "text", searchable = true }]',
  );
  for (let file = 0; file < FILES; file++) {
    const records = Array.from({ length: PER_FILE }, (_, at) => {
      const start = Math.floor(random() * (words.length - WORDS));
      return { id: `p${at}`, text: [...words.slice(start, start + WORDS), invented()].join(" ") };
    });
    writeFileSync(
      join(folder, `${file}.jsonl`),
      records.map((record) => JSON.stringify(record)).join("\n"),
    );
    // Five ordinary words, and the invented one that makes this passage the only right answer.
    if (file % (FILES / QUERIES) === 0)
      queries.push({
        query: records[file].text.split(" ").slice(-6).join(" "),
        document: `${file}.jsonl/p${file}`,
      });
  }

  const { openSearchServer } = await import(
    /** @type {string} */ ("../tests/browser/support/opensearch.js")
  );
  const server = await openSearchServer({ heap: "1g" });
  try {
    const began = performance.now();
    command("push", folder, "--to", "opensearch", "--url", server.url, "--index", "million");
    const seconds = Math.round((performance.now() - began) / 1000);
    await server.call("POST", "million/_refresh");
    const { count } = await server.call("GET", "million/_count");
    const runs = await bench.inLimpid((page) =>
      page.evaluate(
        async ({ url, queries }) => {
          await limpid.configure(
            /** @type {any} */ ({ remoteIndex: { kind: "opensearch", url, index: "million" } }),
          );
          const runs = [];
          for (const { query, document } of queries) {
            const began = performance.now();
            const { hits } = await limpid.search(query);
            const time = performance.now() - began;
            const { citations } = await limpid.ask(query);
            runs.push({
              time,
              first: hits[0]?.documentId === document,
              cited: citations.some(({ documentId }) => documentId === document),
            });
          }
          return runs;
        },
        { url: server.url, queries },
      ),
    );
    const times = runs.map((run) => run.time).sort((a, b) => a - b);
    const share = (/** @type {"first" | "cited"} */ name) =>
      round(100 * mean(runs.map((run) => Number(run[name]))), 1);
    const p95 = times[Math.floor(0.95 * times.length)];
    return [
      {
        passages: count,
        "push, s": seconds,
        "search, median ms": round(median(times), 1),
        "95th percentile": round(p95, 1),
        "right first, %": share("first"),
        "cited, %": share("cited"),
      },
    ];
  } finally {
    await server.close();
  }
}
