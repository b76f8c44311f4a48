// A 360M model in the page: its answers on the sample and on real manuals, and its time to the first word beside bare wllama.
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { ready } from "../.dev/chromium.mjs";
import { staticFiles } from "../.dev/serve.mjs";
import { manuals, measure } from "./answers.mjs";
import { judge } from "./judge.mjs";
import { QUESTIONS, answerAll } from "./small-model.mjs";
import { median, round } from "./support.mjs";

/** @typedef {import("./support.mjs").Page} Page */
/** @typedef {import("./support.mjs").Bench} Bench */

const FILE = String(process.env.PAGE_MODEL_360M);
const MODEL_URL = `/gguf/${basename(FILE)}`;
const TIMED_QUESTIONS = 9;

/** @param {Bench} bench */
function serve({ routes }) {
  routes.set("gguf", staticFiles(dirname(FILE), "/gguf/"));
  routes.set("wllama", staticFiles("node_modules/@wllama/wllama/esm", "/wllama/"));
  routes.set("isolated", (_, response) => {
    const headers = {
      "content-type": "text/html",
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-embedder-policy": "credentialless",
    };
    response.writeHead(200, headers).end("<title>Peer</title>");
  });
}

/** The first visit has one thread. @param {Page} page */
async function choose(page) {
  await ready(page);
  await page.evaluate(
    (url) => limpid.configure({ pageModel: { url } }).then(limpid.idle),
    MODEL_URL,
  );
}

/** The next is isolated. @param {Page} page */
async function comeBack(page) {
  await page.reload();
  await ready(page);
  if (!(await page.evaluate(() => crossOriginIsolated)))
    throw new Error("The page is not isolated.");
  await page.evaluate(() => limpid.idle());
}

/** @param {Bench} bench */
export function pageAnswers(bench) {
  serve(bench);
  return bench.inPage("/site/", async (page) => {
    await choose(page);
    await comeBack(page);
    const table = [{ reranker: false, ...(await answerAll(page, "retrieve")) }];
    await page.evaluate(() => limpid.configure({ reranker: { kind: "local" } }).then(limpid.idle));
    table.push({ reranker: true, ...(await answerAll(page, "retrieve")) });
    return table;
  });
}

/** @param {Bench} bench */
export function pageManuals(bench) {
  serve(bench);
  return bench.inPage("/site/", async (page) => {
    await choose(page);
    await comeBack(page);
    const table = [];
    for (const { name, questions, add } of manuals(bench)) {
      await page.evaluate(() => limpid.clear());
      await add(page);
      const { runs, figures } = await measure(page, questions);
      for (const [at, run] of runs.entries())
        console.log(judge(questions[at], run), questions[at].text, JSON.stringify(run.answer));
      table.push({ set: name, ...figures });
    }
    return table;
  });
}

/** From the question to the first word, and the request as it was given to the worker. @param {Page} page @param {string} text */
const timeOurs = (page, text) =>
  page.evaluate(async (text) => {
    const { postMessage } = Worker.prototype;
    let body;
    Worker.prototype.postMessage = function (/** @type {any} */ message, /** @type {any} */ moved) {
      if (message[1]?.includes?.('"messages"')) body = JSON.parse(message[1]).body;
      postMessage.call(this, message, moved);
    };
    const start = performance.now();
    let seconds = 0;
    await limpid.ask(text, {
      onEvent({ type }) {
        if (type === "text_delta") seconds ||= (performance.now() - start) / 1000;
      },
    });
    Worker.prototype.postMessage = postMessage;
    return { seconds, body };
  }, text);

/** wllama with its own settings, apart from the context and the threads. @param {Page} page @param {number} threads */
const loadBare = (page, threads) =>
  page.evaluate(
    async ({ url, threads, library }) => {
      const { Wllama } = await import(library);
      const wllama = new Wllama(
        { default: "/wllama/wasm/wllama.wasm" },
        { suppressNativeLog: true },
      );
      const file = await (await fetch(url)).blob();
      await wllama.loadModel([file], { n_ctx: 2048, n_threads: threads, n_gpu_layers: 0 });
      if (wllama.getNumThreads() !== threads) throw new Error("wllama has other threads.");
      Object.assign(globalThis, { wllama });
    },
    { url: MODEL_URL, threads, library: "/wllama/index.js" },
  );

/** @param {Page} page @param {any} body */
const timeBare = (page, body) =>
  page.evaluate(async (body) => {
    const start = performance.now();
    let seconds = 0;
    const onData = (/** @type {any} */ { choices }) => {
      if (choices[0]?.delta?.content) seconds ||= (performance.now() - start) / 1000;
    };
    await /** @type {any} */ (globalThis).wllama.createChatCompletion({
      ...body,
      max_tokens: 2,
      onData,
    });
    return seconds;
  }, body);

/** @param {Bench} bench */
export function pageSpeed(bench) {
  serve(bench);
  /** @type {import("./judge.mjs").Question[]} */
  const questions = JSON.parse(readFileSync(QUESTIONS, "utf8"));
  return bench.inPage("/site/", async (page) => {
    const table = [];
    for (const isIsolated of [false, true]) {
      await (isIsolated ? comeBack : choose)(page);
      const threads = await page.evaluate(() => {
        const name = Object.keys(localStorage).find((name) => name.endsWith(":page-models"));
        return JSON.parse(localStorage[String(name)])[0].pace.processor.threads;
      });
      const peer = await page.context().newPage();
      await peer.goto(`${bench.origin}/${isIsolated ? "isolated" : "blank"}/`);
      await loadBare(peer, threads);
      // The two take turns. The first question only leaves the instructions in both caches.
      const pairs = [];
      for (const { text } of questions.slice(0, TIMED_QUESTIONS + 1)) {
        const { seconds, body } = await timeOurs(page, text);
        pairs.push({ ours: seconds, bare: await timeBare(peer, body) });
      }
      await peer.close();
      const timed = pairs.slice(1);
      const ratios = timed.map(({ ours, bare }) => round(ours / bare));
      table.push({
        threads,
        "Limpid, s": round(median(timed.map(({ ours }) => ours)), 1),
        "wllama, s": round(median(timed.map(({ bare }) => bare)), 1),
        ratio: median(ratios),
        "from, to": `${Math.min(...ratios)}, ${Math.max(...ratios)}`,
      });
    }
    return table;
  });
}
