// The widget's line to the search worker, without the app between them. The messages are described in src/browser/worker.rs.

/** @typedef {{template: string, values?: [string, string][]}} Phrase */
/** @typedef {{code: string, message: Phrase, fix?: Phrase}} Finding */
/** @typedef {{document: string, passage: number, path: string, url: string | null, snippet: [string, boolean][]}} Link */
/** @typedef {{links: Link[], findings: Finding[], suggestion: string | null}} Results */

export const site = new URL("..", import.meta.url);
const START_LIMIT_MS = 180_000;
const MOST_LINKS = 10;

/** @param {unknown} detail @returns {Finding} */
const workerFailed = (detail) => ({
  code: "worker_failed",
  message: {
    template:
      "A background worker stopped or could not be loaded ({detail}). Nothing stored was lost.",
    values: [["detail", String(detail)]],
  },
  fix: { template: "Try again. If it fails again, reload the page while online." },
});

/** Starts a worker on the site's pack. Resolves to the function that calls it. @param {() => void} onEnd */
async function connect(onEnd) {
  const url = new URL("worker.js?program=search_worker", import.meta.url);
  // A worker must have the page's origin, but it may import from another.
  const stub = () =>
    URL.createObjectURL(new Blob([`import ${JSON.stringify(url)}`], { type: "text/javascript" }));
  const worker = new Worker(url.origin === location.origin ? url : stub(), { type: "module" });
  /** @type {Map<number, {resolve: (result: any) => void, reject: (finding: Finding) => void}>} */
  const waiting = new Map();
  let lastId = 0;
  const end = (/** @type {Finding} */ why) => {
    clearTimeout(deadline);
    worker.terminate();
    onEnd();
    waiting.forEach(({ reject }) => reject(why));
  };
  const deadline = setTimeout(() => end(workerFailed("timeout")), START_LIMIT_MS);
  worker.onerror = (event) => end(workerFailed(event.message ?? url));
  worker.onmessage = ({ data: [id, succeeded, text] }) => {
    if (id === 0) return succeeded ? clearTimeout(deadline) : end(workerFailed(text));
    waiting.get(id)?.[succeeded ? "resolve" : "reject"](JSON.parse(text));
    waiting.delete(id);
  };
  // With no database, the widget stores nothing in the visitor's browser beyond its HTTP cache.
  const call = (/** @type {object} */ call) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      worker.postMessage([lastId, JSON.stringify({ database: null, workspace: "widget", call })]);
    });
  await call({ Follow: { url: new URL("pack/pack.json", site) } }).catch((finding) => {
    end(finding);
    throw finding;
  });
  return call;
}

/** @type {ReturnType<typeof connect> | undefined} */
let connection;

/** Starts the worker, and again after a failure. */
export function warmUp() {
  const forget = () => void (connection = undefined);
  return (connection ??= connect(forget).catch((error) => {
    forget();
    throw error instanceof Error ? workerFailed(error.message) : error;
  }));
}

/** A failure is a finding too. @param {string} query @returns {Promise<Results>} */
export const search = (query) =>
  warmUp()
    .then((call) => call({ Links: { query, limit: MOST_LINKS, prefix: true } }))
    .catch((finding) => ({ links: [], findings: [finding], suggestion: null }));

/** A phrase in words, as src/base/phrase.rs fills it. @param {Phrase} phrase @param {Record<string, string>} catalog */
export const say = ({ template, values = [] }, catalog) =>
  (catalog[template] ?? template).replace(/\{(.*?)\}/g, (_, slot) => {
    const [name, ...nouns] = slot.split("|");
    const value = values.find(([known]) => known === name)?.[1] ?? "";
    return nouns.length ? `${value} ${nouns[Number(value !== "1")]}` : value;
  });
