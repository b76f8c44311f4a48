// A real llama-server with a very small model. ./dev installs both and names them in the environment.
import { inProject } from "./fixtures.js";
import { freePort, installed, start } from "./process.js";

/** The model's own template has no place for tools. */
export async function llamaServer({ withTools = true, context = 4096 } = {}) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const options = `--host 127.0.0.1 --port ${port} --jinja -t 1 --temp 0 -n 128 -c ${context} -np 1 --embeddings --pooling mean`;
  const template = withTools
    ? ["--chat-template-file", inProject("tests/browser/support/tool-calls.jinja")]
    : [];
  const close = await start(
    installed("LLAMA_SERVER"),
    ["-m", installed("CHAT_MODEL"), ...template, ...options.split(" ")],
    {},
    async () => (await fetch(`${origin}/health`)).ok,
  );
  return { baseUrl: `${origin}/v1`, close };
}
