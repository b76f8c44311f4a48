// Runs a language model with wllama. The calls are those of src/bin/app/state/page_model/engine.rs.
//
// wllama makes its workers from blobs. Doing that from here lets the page's own policy go on forbidding it.

/** @typedef {typeof import("@wllama/wllama/esm/index.js")} Library */

const here = (/** @type {string} */ path) => new URL(path, import.meta.url).href;
/** llama.cpp looks for a cancellation only between batches, and reads a fifth slower in smaller ones. */
const BATCH = { cpu: 64, gpu: 512 };
const MOST_THREADS = 8;

/** The errors that llama.cpp has logged since the last call. It often throws no more than that it failed. @type {string[]} */
let log = [];
/** Where wllama's worker cannot start, its calls would wait for ever. @type {(error: unknown) => void} */
let giveUp = () => {};
/** wllama starts its engine and loads the model in one call, and only its log shows where the first ends. @type {(value?: unknown) => void} */
let onStarted = () => {};

const logger = {
  debug: (/** @type {unknown} */ line) => line === "Calling wllamaStart..." && onStarted(),
  /** Emscripten's own errors come with no level. */
  log: (/** @type {unknown} */ line) => /Error/.test(String(line)) && log.push(String(line)),
  warn() {},
  error(/** @type {unknown} */ first) {
    if (first instanceof Event) giveUp(/** @type {ErrorEvent} */ (first).message ?? "worker");
    else if (!String(first).startsWith("Stack trace")) log.push(String(first));
  },
};

/** A software adapter is far slower than the processor itself, and llama.cpp's shaders need half precision. */
async function hasGpu() {
  const adapter = await /** @type {any} */ (navigator).gpu?.requestAdapter().catch(() => null);
  return Boolean(adapter && !adapter.info?.isFallbackAdapter && adapter.features.has("shader-f16"));
}

/** Half of what is reported mostly stands for the real cores, or the fast ones. */
function threads() {
  const cores = navigator.hardwareConcurrency || 1;
  return Math.min(cores, Math.max(2, Math.ceil(cores / 2)), MOST_THREADS);
}

/** @param {string} name */
async function fetched(name) {
  const response = await fetch(here(`chat/${name}`));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response;
}

/** The engines are gzipped by the build, so that they are small on any host. @param {string} name */
async function unpacked(name) {
  const body = (await fetched(name)).body?.pipeThrough(new DecompressionStream("gzip"));
  const headers = { "content-type": "application/wasm" };
  return URL.createObjectURL(await new Response(body, { headers }).blob());
}

/** Whether the faster engine runs, which has 64-bit memory. */
function hasWideMemory() {
  try {
    return Boolean(new WebAssembly.Memory(/** @type {any} */ ({ address: "i64", initial: 1n })));
  } catch {
    return false;
  }
}

/** All that waits on the network. */
async function fetchEngine() {
  /** @type {Library} */
  const { Wllama } = await import(here("chat/wllama.js"));
  const isCompatible = !hasWideMemory();
  const wasm = await unpacked(isCompatible ? "compat.bin" : "engine.bin");
  // Its cache needs a secure page, and is not used.
  const wllama = new Wllama({ default: wasm }, { logger, cacheManager: /** @type {any} */ ({}) });
  const compat = isCompatible
    ? { wasm, worker: { code: await (await fetched("compat.js")).text() } }
    : null;
  wllama.setCompat(compat, "firefox_safari");
  return { wllama, wasm, canUseGpu: isCompatible || "Suspending" in WebAssembly };
}

/**
 * @param {Awaited<ReturnType<typeof fetchEngine>>} engine
 * @param {Blob} file
 * @param {{contextTokens: number, mayUseGpu: boolean, mayUseThreads: boolean}} options
 */
async function load({ wllama, wasm, canUseGpu }, file, options) {
  const { contextTokens, mayUseGpu, mayUseThreads } = options;
  const isGpu = mayUseGpu && canUseGpu && (await hasGpu());
  const batch = isGpu ? BATCH.gpu : BATCH.cpu;
  await wllama.loadModel([file], {
    n_ctx: contextTokens,
    n_batch: batch,
    n_ubatch: batch,
    n_parallel: 1,
    n_threads: mayUseThreads ? threads() : 1,
    n_gpu_layers: isGpu ? undefined : 0,
    jinja: true,
    warmup: false,
  });
  URL.revokeObjectURL(wasm);
  if (!wllama.getLoadedContextInfo().n_ctx) throw new Error("The model was not loaded");
  return { threads: wllama.getNumThreads(), isGpu };
}

/** The chunks of a completion. Cancelling them stops it. @param {InstanceType<Library["Wllama"]>} wllama @param {any} body */
function complete(wllama, body) {
  const stop = new AbortController();
  /** @type {UnderlyingDefaultSource} */
  const source = {
    start(chunks) {
      const onData = (/** @type {unknown} */ chunk) => chunks.enqueue(chunk);
      wllama
        .createChatCompletion({ ...body, stream: true, onData, abortSignal: stop.signal })
        .then(() => chunks.close())
        .catch((error) => chunks.error(error));
    },
    cancel: () => stop.abort(),
  };
  return new ReadableStream(source).getReader();
}

export default function serve() {
  /** @type {Awaited<ReturnType<typeof fetchEngine>>} */
  let engine;
  /** @type {ReturnType<typeof load>} */
  let loading;
  /** @type {Map<number, ReadableStreamDefaultReader>} */
  const completions = new Map();
  /** @type {Promise<never>} */
  const broken = new Promise((_, reject) => (giveUp = reject));
  // wllama's own handler throws on an engine that does not compile.
  self.addEventListener("error", (event) => {
    event.preventDefault();
    giveUp(event.message);
  });

  /** @type {Record<string, (call: any, file: Blob) => Promise<unknown>>} */
  const calls = {
    async fetch() {
      engine = await fetchEngine();
    },
    async start(options, file) {
      const started = new Promise((resolve) => (onStarted = resolve));
      loading = load(engine, file, options);
      await Promise.race([started, loading]);
    },
    loaded: () => loading,
    /** The first call for a completion brings its request. */
    async next({ number, body }) {
      if (body) {
        log = [];
        completions.set(number, complete(engine.wllama, body));
      }
      return (await completions.get(number)?.read())?.value;
    },
    async end({ number }) {
      completions.get(number)?.cancel().catch(logger.warn);
      completions.delete(number);
    },
  };
  self.onmessage = async ({ data: [id, text, file] }) => {
    const call = JSON.parse(text);
    const reply = await Promise.race([calls[call.name](call, file), broken]).then(
      (value) => ({ value }),
      (error) => ({ error: String(error), log: log.join("\n") }),
    );
    self.postMessage([id, true, JSON.stringify(reply)]);
  };
  self.postMessage([0, true, ""]);
}
