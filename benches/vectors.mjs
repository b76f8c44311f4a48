// The top 10 of 100,000 random unit vectors of 384 dimensions, beside Orama's exact search.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { mean, median, round, seeded } from "./support.mjs";

const [COUNT, QUERIES, DIMENSIONS] = [100_000, 30, 384];

/** @param {import("./support.mjs").Bench} bench */
export async function vectors(bench) {
  const [random, all] = [seeded(2), new Float32Array((COUNT + QUERIES) * DIMENSIONS)];
  const vector = (/** @type {number} */ index) =>
    all.subarray(index * DIMENSIONS, (index + 1) * DIMENSIONS);
  for (let index = 0; index < COUNT + QUERIES; index++) {
    const normal = vector(index).map(
      () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()),
    );
    const length = Math.hypot(...normal);
    vector(index).set(normal.map((value) => value / length));
  }
  writeFileSync(join(bench.scratch, "vectors.bin"), all);
  // A simulated embedder: the text "n" gets the vector n.
  bench.routes.set("v1", async (request, response) => {
    const { input } = /** @type {{input: string[]}} */ (await json(request));
    const embedding = (/** @type {string} */ text) =>
      Array.from(vector(Number(text)), (value) => Math.round(value * 1e6) / 1e6);
    response.end(JSON.stringify({ data: input.map((text) => ({ embedding: embedding(text) })) }));
  });

  const ours = await bench.inLimpid((page) =>
    page.evaluate(
      async ({ COUNT, QUERIES }) => {
        await limpid.addDocuments(
          Array.from({ length: COUNT }, (_, index) => ({ id: String(index), text: String(index) })),
        );
        await limpid.configure({
          embedder: { kind: "endpoint", baseUrl: `${location.origin}/v1`, model: "random" },
        });
        await limpid.idle();
        const results = [];
        for (let query = COUNT; query < COUNT + QUERIES; query++) {
          // The first search fetches the query's vector, which Orama is simply given.
          await limpid.search(String(query), { mode: "semantic" });
          const start = performance.now();
          const { hits } = await limpid.search(String(query), { mode: "semantic" });
          results.push({ time: performance.now() - start, ids: hits.map((hit) => hit.documentId) });
        }
        return results;
      },
      { COUNT, QUERIES },
    ),
  );
  const theirs = await bench.inPage("/blank", (page) =>
    page.evaluate(
      async ({ COUNT, QUERIES, DIMENSIONS, module }) => {
        const orama = await import(module);
        const all = new Float32Array(await (await fetch("/scratch/vectors.bin")).arrayBuffer());
        const vector = (/** @type {number} */ index) =>
          Array.from(all.subarray(index * DIMENSIONS, (index + 1) * DIMENSIONS));
        const database = orama.create({ schema: { embedding: `vector[${DIMENSIONS}]` } });
        for (let index = 0; index < COUNT; index++)
          orama.insert(database, { id: String(index), embedding: vector(index) });
        return Array.from({ length: QUERIES }, (_, query) => {
          const timed = (
            /** @type {number} */ similarity,
            value = vector(COUNT + query),
            start = performance.now(),
          ) => {
            const { hits } = orama.search(database, {
              mode: "vector",
              vector: { value, property: "embedding" },
              similarity,
              limit: 10,
            });
            return {
              time: performance.now() - start,
              ids: hits.map((/** @type {{id: string}} */ hit) => hit.id),
            };
          };
          // Told that nothing below 0.1 can be in this data's top 10, Orama has far less to sort.
          return { ...timed(0), hinted: timed(0.1).time };
        });
      },
      { COUNT, QUERIES, DIMENSIONS, module: "/peers/@orama/orama/dist/browser/index.js" },
    ),
  );
  const Limpid = round(median(ours.map(({ time }) => time)));
  const recall = mean(
    ours.map(({ ids }, query) => ids.filter((id) => theirs[query].ids.includes(id)).length / 10),
  );
  const peers = {
    "median query, ms": theirs.map(({ time }) => time),
    "with a threshold for Orama": theirs.map(({ hinted }) => hinted),
  };
  return Object.entries(peers).map(([measure, times]) => ({
    measure,
    Limpid,
    Orama: round(median(times)),
    "times better": round(median(times) / Limpid, 1),
    recall: round(recall, 3),
  }));
}
