// all-MiniLM-L6-v2 on one thread, beside transformers.js at int8. The reference is transformers.js at fp32.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { command, mean, readSet, round } from "./support.mjs";

/** @typedef {import("./support.mjs").Bench} Bench */
/** @typedef {{seconds: number, vectors: number[][]}} Embedded */

const ROUNDS = 3;

/** Talks to one embedding worker as the page does. @param {Bench} bench @param {string} model @param {string[]} texts @returns {Promise<Embedded>} */
export function embedInWorker(bench, model, texts) {
  const url = `/site/${readdirSync("dist").find((name) => name.startsWith("app-"))}/worker.js?program=embed_worker`;
  return bench.inPage("/blank", (page) =>
    page.evaluate(
      async ({ url, model, texts }) => {
        const worker = new Worker(url, { type: "module" });
        /** @returns {Promise<any>} */
        const call = (/** @type {object} */ request) =>
          new Promise((resolve, reject) => {
            worker.onmessage = ({ data: [id, succeeded, result] }) =>
              succeeded ? id && resolve(JSON.parse(result)) : reject(new Error(result));
            worker.postMessage([1, JSON.stringify(request)]);
          });
        await call({
          Load: [
            { url: location.origin + model, database: "bench" },
            await (await fetch(`${model}model.json`)).json(),
          ],
        });
        for (const text of texts.slice(0, 5)) await call({ Passage: text });
        const vectors = [];
        const start = performance.now();
        for (const text of texts) vectors.push((await call({ Passage: text }))[0]);
        return { seconds: (performance.now() - start) / 1000, vectors };
      },
      { url, model, texts },
    ),
  );
}

/** @param {Bench} bench @param {string[]} texts @param {string} dtype @returns {Promise<Embedded>} */
function theirs(bench, texts, dtype) {
  return bench.inPage("/blank", (page) =>
    page.evaluate(
      async ({ texts, dtype, module }) => {
        const { env, pipeline } = await import(module);
        Object.assign(env, {
          allowRemoteModels: false,
          allowLocalModels: true,
          localModelPath: "/hub/",
          useBrowserCache: false,
        });
        const runtime = `${location.origin}/peers/onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify`;
        Object.assign(env.backends.onnx.wasm, {
          numThreads: 1,
          wasmPaths: { mjs: `${runtime}.mjs`, wasm: `${runtime}.wasm` },
        });
        const embed = await pipeline("feature-extraction", "Xenova/all-MiniLM-L6-v2", {
          dtype,
          device: "wasm",
        });
        for (const text of texts.slice(0, 5)) await embed(text, { pooling: "mean" });
        const vectors = [];
        const start = performance.now();
        for (const text of texts)
          vectors.push(Array.from((await embed(text, { pooling: "mean" })).data));
        return { seconds: (performance.now() - start) / 1000, vectors };
      },
      { texts, dtype, module: "/peers/@huggingface/transformers/dist/transformers.min.js" },
    ),
  );
}

const dot = (/** @type {number[]} */ a, /** @type {number[]} */ b) =>
  a.reduce((sum, value, at) => sum + value * b[at], 0);

/** @param {Bench} bench */
export async function embedding(bench) {
  const files =
    "config.json tokenizer.json tokenizer_config.json onnx/model.onnx onnx/model_quantized.onnx";
  execFileSync(
    "bash",
    ["-c", `source .dev/install.sh && hub_files Xenova/all-MiniLM-L6-v2 ${files}`],
    { stdio: "inherit" },
  );
  command("model", "sentence-transformers/all-MiniLM-L6-v2", "--out", join(bench.scratch, "l6"));
  // About 128 tokens each.
  const texts = readSet(bench.data, "scifact")
    .documents.slice(0, 60)
    .map(({ text }) => text.split(" ").slice(0, 85).join(" "));
  const reference = (await theirs(bench, texts, "fp32")).vectors;
  /** @type {Embedded[][]} */
  const [limpid, peer] = [[], []];
  for (let turn = 0; turn < ROUNDS; turn++) {
    limpid.push(await embedInWorker(bench, "/scratch/l6/", texts));
    peer.push(await theirs(bench, texts, "q8"));
  }
  const speed = (/** @type {Embedded[]} */ runs) =>
    texts.length / Math.min(...runs.map(({ seconds }) => seconds));
  return Object.entries({ Limpid: limpid, "transformers.js": peer }).map(([engine, runs]) => {
    const cosines = runs[0].vectors.map(
      (vector, at) =>
        dot(vector, reference[at]) /
        Math.sqrt(dot(vector, vector) * dot(reference[at], reference[at])),
    );
    const [perSecond, ratio] = [round(speed(runs), 1), round(speed(runs) / speed(peer))];
    return {
      engine,
      "passages/s": perSecond,
      ratio,
      "mean cosine": round(mean(cosines), 4),
      lowest: round(Math.min(...cosines), 4),
    };
  });
}
