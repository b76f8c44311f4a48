// A real llama-server with a very small model. ./dev installs both and names them in the environment.
import { inProject } from "./fixtures.js";
import { freePort, installed, start } from "./process.js";

/** `template` names a file beside this one. With `null` the model has its own, which has no place for tools. */
export async function llamaServer({ template = "tool-calls", context = 4096 } = {}) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const options = `--host 127.0.0.1 --port ${port} --jinja -t 1 --temp 0 -n 128 -c ${context} -np 1 --embeddings --pooling mean`;
  const templateOptions = template
    ? ["--chat-template-file", inProject(`tests/browser/support/${template}.jinja`)]
    : [];
  const close = await start(
    installed("LLAMA_SERVER"),
    ["-m", installed("CHAT_MODEL"), ...templateOptions, ...options.split(" ")],
    {},
    async () => (await fetch(`${origin}/health`)).ok,
  );
  return { baseUrl: `${origin}/v1`, close };
}
