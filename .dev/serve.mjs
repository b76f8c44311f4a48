// A plain static file server on loopback, like any static host: no special headers.
import { once } from "node:events";
import { createServer } from "node:http";
import send from "send";

/**
 * Answers requests below `base` with the files of `folder`.
 * @param {string} folder
 * @param {string} base
 * @returns {import("node:http").RequestListener}
 */
export function staticFiles(folder, base = "/") {
  return (request, response) => {
    const [path] = (request.url ?? "").split("?");
    if (!path.startsWith(base)) return void response.writeHead(404).end("Not found");
    response.setHeader("cache-control", "no-cache");
    const options = {
      root: folder,
      dotfiles: /** @type {const} */ ("allow"),
      etag: false,
      lastModified: false,
    };
    send(request, path.slice(base.length - 1), options)
      // Left to itself, it would drop the headers that a caller has set.
      .on("error", (error) => response.writeHead(error.status).end(error.name))
      .pipe(response);
  };
}

/**
 * Starts a server on a loopback port, by default a free one.
 * @param {import("node:http").RequestListener} listener
 */
export async function listen(listener, port = 0) {
  const server = createServer(listener).listen(port, "127.0.0.1");
  await once(server, "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    origin: `http://127.0.0.1:${address.port}`,
    close: () => server.close().closeAllConnections(),
  };
}
