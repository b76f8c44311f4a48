// The app's end of the widget's line to it. It runs in the hidden frame; src/bin/app/views/visitor has the calls.

/** @typedef {string | [string, Record<string, string>, ...any[]]} Tree */

/** An element as data, which can cross to another origin. @param {Node} node @returns {Tree} */
function tree(node) {
  if (!(node instanceof Element)) return node.textContent ?? "";
  const attributes = [...node.attributes].map(({ name, value }) => [name, value]);
  return [node.localName, Object.fromEntries(attributes), ...[...node.childNodes].map(tree)];
}

/** @param {(call: string, report: (done: number, total: number) => void) => Promise<[string, Element | null]>} answer */
export function serve(answer) {
  const origin = new URLSearchParams(location.search).get("widget") ?? "";
  // The address decides whose store is open, so a page of any other origin must not get the line.
  if (!URL.canParse(origin) || new URL(origin).origin !== origin) return;
  const { port1: port, port2 } = new MessageChannel();
  port.onmessage = ({ data: [id, call] }) =>
    answer(call, (done, total) => port.postMessage([id, null, done / total])).then(
      ([json, text]) => port.postMessage([id, true, json, text && tree(text)]),
      (finding) => port.postMessage([id, false, finding]),
    );
  // After a crash no call would ever be answered.
  const die = (/** @type {unknown} */ reason) =>
    reason instanceof WebAssembly.RuntimeError && port.postMessage([0, false, String(reason)]);
  addEventListener("error", ({ error }) => die(error));
  addEventListener("unhandledrejection", ({ reason }) => die(reason));
  parent.postMessage("limpid:engine", origin, [port2]);
}
