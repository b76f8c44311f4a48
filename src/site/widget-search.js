// The widget's two lines: to a small worker that searches by keywords, and to the whole app in a hidden frame.
// The messages are described in src/browser/worker.rs.

/** @typedef {{template: string, values?: [string, string][]}} Phrase */
/** @typedef {{code: string, message: Phrase, fix?: Phrase}} Finding */
/**
 * @typedef {{document: string, passage: number, path: string, title: string, section: string | null, url: string | null,
 *   snippet: [string, boolean][], version: string | null, words: string[], row: string[]}} Link
 */
/** @typedef {{pages: Link[][], hasMore: boolean, respelled: string | null, isQuestion: boolean, findings: Finding[]}} Listing */
/** @typedef {{query: string, limit: number, filter: object, asTyped: boolean, isFinished: boolean}} Wanted */
/** @typedef {{name: string, values: string[]}} Facet */
/** @typedef {(call: unknown, onProgress?: (share: number) => void) => Promise<[any, any]>} Line */

export const site = new URL("..", import.meta.url);
const START_LIMIT_MS = 180_000;
/** Once its page has loaded, the app has only its program and the list of documents to fetch. */
const FRAME_LIMIT_MS = 60_000;
/** Set while the visitor has the reranker or search by meaning on. */
const THROUGH_APP = `limpid:${site}:through-app`;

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

/** Numbers the calls through a port. `end` fails all that wait. @param {Worker | MessagePort} port */
function lineThrough(port) {
  /** @type {Map<number, {resolve: Function, reject: Function, onProgress?: Function}>} */
  const waiting = new Map();
  let lastId = 0;
  port.onmessage = ({ data: [id, succeeded, text, payload] }) => {
    const caller = waiting.get(id);
    if (succeeded === null) return caller?.onProgress?.(text);
    if (id === 0 && !succeeded) end(workerFailed(text));
    else if (succeeded) caller?.resolve([JSON.parse(text), payload]);
    else caller?.reject(JSON.parse(text));
    waiting.delete(id);
  };
  const end = (/** @type {Finding} */ why) => waiting.forEach(({ reject }) => reject(why));
  /** @type {Line} */
  const call = (call, onProgress) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject, onProgress });
      port.postMessage([lastId, JSON.stringify(call)]);
    });
  return { call, end };
}

/** A function that starts something once, and again after that has failed. @template T @param {() => Promise<T>} start */
function once(start) {
  /** @type {Promise<T> | undefined} */
  let starting;
  const forget = () => void (starting = undefined);
  const get = () =>
    (starting ??= start().catch((error) => {
      forget();
      throw error instanceof Error ? workerFailed(error.message) : error;
    }));
  return Object.assign(get, { forget });
}

/** The worker, once it has the site's pack. It stores nothing in the visitor's browser beyond the HTTP cache. */
export const worker = once(async () => {
  const url = new URL("worker.js?program=widget_worker", import.meta.url);
  // A worker must have the page's origin, but it may import from another.
  const stub = () =>
    URL.createObjectURL(new Blob([`import ${JSON.stringify(url)}`], { type: "text/javascript" }));
  const started = new Worker(url.origin === location.origin ? url : stub(), { type: "module" });
  const { call, end } = lineThrough(started);
  started.onerror = (event) => end(workerFailed(event.message ?? url));
  const deadline = setTimeout(() => end(workerFailed("timeout")), START_LIMIT_MS);
  try {
    /** @type {[[string[], Facet[]], unknown]} */
    const [[questions, facets]] = await call({ Open: new URL("pack/pack.json", site) });
    return { call, questions, facets };
  } catch (finding) {
    started.terminate();
    throw finding;
  } finally {
    clearTimeout(deadline);
  }
});

/** Returns the function that calls the app, which is loaded on its first use. @param {ShadowRoot} root @param {string} lang @returns {Line} */
export function appIn(root, lang) {
  const connect = once(
    /** @returns {Promise<Line>} */
    () =>
      new Promise((resolve, reject) => {
        const frame = document.createElement("iframe");
        const listen = (/** @type {MessageEvent} */ { source, origin, data, ports }) => {
          if (source !== frame.contentWindow || origin !== site.origin || data !== "limpid:engine")
            return;
          clearTimeout(deadline);
          removeEventListener("message", listen);
          resolve(lineThrough(ports[0]).call);
        };
        const deadline = setTimeout(() => {
          frame.remove();
          removeEventListener("message", listen);
          reject(workerFailed(site));
        }, FRAME_LIMIT_MS);
        addEventListener("message", listen);
        frame.hidden = true;
        frame.src = `${site}?${new URLSearchParams({ widget: location.origin, lang })}`;
        root.append(frame);
      }),
  );
  return async (call, onProgress) => {
    const line = await connect();
    return line(call, onProgress).catch((/** @type {Finding} */ finding) => {
      if (finding.code === "worker_failed") {
        root.querySelector("iframe")?.remove();
        connect.forget();
      }
      throw finding;
    });
  };
}

/** Where storage is refused, it holds for this page. */
let isThroughApp = false;
try {
  isThroughApp = localStorage.getItem(THROUGH_APP) !== null;
} catch {
  // The default stands.
}

/** @param {boolean} isOn */
export function searchThroughApp(isOn) {
  isThroughApp = isOn;
  try {
    if (isOn) localStorage.setItem(THROUGH_APP, "");
    else localStorage.removeItem(THROUGH_APP);
  } catch {
    // As above.
  }
}

/** A failure is a finding too. @param {Line} app @param {Wanted} wanted @returns {Promise<Listing & {hasFailed?: true}>} */
export async function search(app, wanted) {
  try {
    const call = isThroughApp ? app : (await worker()).call;
    return (await call({ List: wanted }))[0];
  } catch (finding) {
    const failure = /** @type {Finding} */ (finding);
    if (failure.code === "worker_failed" && !isThroughApp) worker.forget();
    return {
      pages: [],
      hasMore: false,
      respelled: null,
      isQuestion: false,
      findings: [failure],
      hasFailed: true,
    };
  }
}
