// Starts the wasm program named in the query string as a worker. The messages are described in src/browser/worker.rs.

/** @type {MessageEvent[]} */
const early = [];
self.onmessage = (event) => early.push(event);

/** Running out of memory or stack is a trap, which Rust's panic hook never sees. @param {unknown} reason */
const die = (reason) => self.postMessage([0, false, String(reason)]);
self.addEventListener("unhandledrejection", (event) => (event.preventDefault(), die(event.reason)));

const program = new URL(import.meta.url).searchParams.get("program");
import(`./${program}.js`)
  .then((module) => module.default())
  .then(() => early.splice(0).forEach((event) => self.onmessage?.(event)), die);
