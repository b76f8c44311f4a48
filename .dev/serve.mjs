// A plain static file server on loopback, like any static host: no special headers.
// Usage: node serve.mjs FOLDER PORT
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".md": "text/markdown; charset=utf-8",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".webmanifest": "application/manifest+json",
};

/**
 * Answers requests below `base` with the files of `folder`.
 * @param {string} folder
 * @param {string} base
 * @returns {import("node:http").RequestListener}
 */
export function staticFiles(folder, base = "/") {
  return async (request, response) => {
    try {
      const path = decodeURIComponent(new URL(request.url ?? "", "http://host").pathname);
      if (!path.startsWith(base)) throw new Error("outside the site");
      const file = join(folder, normalize(`/${path.slice(base.length)}`), path.endsWith("/") ? "index.html" : "");
      const body = await readFile(file);
      const type = TYPES[extname(file)] ?? "application/octet-stream";
      response.writeHead(200, { "content-type": type, "content-length": body.length, "cache-control": "no-cache" });
      response.end(body);
    } catch {
      response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
    }
  };
}

/**
 * Starts a server on a free loopback port.
 * @param {import("node:http").RequestListener} listener
 */
export async function listen(listener) {
  const server = createServer(listener);
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { origin: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder, port] = process.argv.slice(2);
  const server = createServer(staticFiles(folder));
  server.on("error", (error) => {
    console.error(`error: Cannot serve on port ${port} (${error.message}). Choose another with --port.`);
    process.exit(1);
  });
  server.listen(Number(port), "127.0.0.1", () => {
    const address = /** @type {import("node:net").AddressInfo} */ (server.address());
    console.log(`Limpid is at http://127.0.0.1:${address.port}/ (Ctrl-C stops it)`);
  });
}
