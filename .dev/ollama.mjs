// A real Ollama on loopback, for tests and benchmarks. ./dev installs it and names it in the environment.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { listen } from "./serve.mjs";

const turn = (/** @type {string} */ role, /** @type {string} */ text) =>
  `<|im_start|>${role}\n${text}<|im_end|>\n`;
const OPENING = "<|im_start|>assistant\n";

/** Ollama refuses tools for a model whose template has no place for them. */
export const WITHOUT_TOOLS = `{{ range .Messages }}${turn("{{ .Role }}", "{{ .Content }}")}{{ end }}${OPENING}`;

const LISTED = `{{ if .Tools }}

These functions are at hand:
<tools>[{{ range $at, $tool := .Tools }}{{ if $at }}, {{ end }}{{ $tool }}{{ end }}]</tools>
A call is a reply of this form, and nothing else:
<tool_call>[{"name": "function_name", "arguments": {"name": "value"}}]</tool_call>{{ end }}`;
const CALLS = `<tool_call>[{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}]</tool_call>`;

/** In the form of call that SmolLM2 was trained on. */
export const WITH_TOOLS = [
  turn("system", `{{ .System }}${LISTED}`),
  `{{ range .Messages }}{{ if eq .Role "user" }}`,
  turn("user", "{{ .Content }}"),
  `{{ else if eq .Role "tool" }}`,
  turn("user", "<tool_response>{{ .Content }}</tool_response>"),
  `{{ else if eq .Role "assistant" }}`,
  turn("assistant", `{{ if .ToolCalls }}${CALLS}{{ else }}{{ .Content }}{{ end }}`),
  `{{ end }}{{ end }}${OPENING}`,
].join("");

/** `settings` are added to its environment. @param {Record<string, string>} settings */
export async function startOllama(settings = {}) {
  const program = process.env.OLLAMA;
  if (!program)
    throw new Error("OLLAMA is not set. Run this through ./dev, which installs Ollama.");
  const { origin, close } = await listen(() => {});
  close();
  const home = mkdtempSync(join(tmpdir(), "limpid-ollama-"));
  const env = {
    ...process.env,
    HOME: home,
    OLLAMA_HOST: origin,
    OLLAMA_NO_CLOUD: "1",
    ...settings,
  };
  const server = spawn(program, ["serve"], { env, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  server.stderr.on("data", (data) => (log = (log + data).slice(-10_000)));
  const exited = once(server, "exit");
  const stop = async () => {
    server.kill();
    await exited;
    rmSync(home, { recursive: true, force: true });
  };
  for (let tries = 0; !(await fetch(origin).catch(() => null))?.ok; tries++) {
    if (tries === 300 || server.exitCode !== null) {
      await stop();
      throw new Error(`Ollama did not start:\n${log}`);
    }
    await sleep(200);
  }
  return {
    stop,
    /** Makes a model of a GGUF file, and returns its endpoint. @param {string} model @param {string} file @param {string} template */
    async create(model, file, template) {
      const path = join(home, "Modelfile");
      writeFileSync(
        path,
        `FROM ${file}\nTEMPLATE """${template}"""\nPARAMETER stop <|im_end|>\nPARAMETER seed 1\n`,
      );
      await promisify(execFile)(program, ["create", model, "-f", path], { env });
      return { baseUrl: `${origin}/v1`, model };
    },
  };
}
