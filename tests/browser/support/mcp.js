// Two real MCP servers on loopback. ./dev installs both and names them in the environment.
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { freePort, installed, start } from "./process.js";

async function serve(command, args, port) {
  port ??= await freePort();
  const origin = `http://127.0.0.1:${port}`;
  // The environment is bare, because one tool of the reference server reveals it.
  const close = await start(command, args, { env: { PORT: String(port) } }, () => fetch(origin));
  return { url: `${origin}/mcp`, port, close };
}

/** The reference server, which speaks only the handshake revisions. Left alone it would listen on every interface. */
export function everythingServer(port) {
  const entry = pathToFileURL(
    join(installed("MCP_EVERYTHING"), "dist/transports/streamableHttp.js"),
  );
  const onLoopback = `
    import { Server } from "node:net";
    const { listen } = Server.prototype;
    Server.prototype.listen = function (port, listening) { return listen.call(this, Number(port), "127.0.0.1", listening); };
    await import(${JSON.stringify(entry)});`;
  return serve(process.execPath, ["--input-type=module", "--eval", onLoopback], port);
}

/** A server on the Python SDK, which speaks the stateless revision. */
export const pythonServer = (port) =>
  serve(installed("MCP_PYTHON"), [fileURLToPath(new URL("mcp_server.py", import.meta.url))], port);
