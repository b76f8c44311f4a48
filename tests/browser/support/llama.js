// A real llama-server with a very small model. ./dev installs both and names them in the environment.
import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../../../.dev/serve.mjs";
import { inProject } from "./fixtures.js";

export async function llamaServer() {
  const { LLAMA_SERVER, CHAT_MODEL } = process.env;
  if (!LLAMA_SERVER || !CHAT_MODEL)
    throw new Error("Run this through ./dev test, which installs llama-server.");
  const { origin, close } = await listen(() => {});
  close();
  const template = inProject("tests/browser/support/tool-calls.jinja");
  const options = `--host 127.0.0.1 --port ${new URL(origin).port} --jinja -t 1 --temp 0 -n 128 -c 4096 -np 1 --embeddings --pooling mean`;
  const server = spawn(LLAMA_SERVER, [
    "-m",
    CHAT_MODEL,
    "--chat-template-file",
    template,
    ...options.split(" "),
  ]);
  let log = "";
  server.on("error", (error) => (log += error));
  [server.stdout, server.stderr].forEach((output) => output.on("data", (data) => (log += data)));
  for (let tries = 0; tries < 300 && server.exitCode === null; tries++) {
    if ((await fetch(`${origin}/health`).catch(() => null))?.ok)
      return { baseUrl: `${origin}/v1`, close: () => server.kill() };
    await sleep(200);
  }
  server.kill();
  throw new Error(`llama-server did not start:\n${log}`);
}
