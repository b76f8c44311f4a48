// Real Ollama and real llama-server, each set up in a way that keeps something from the model.
import { WITHOUT_TOOLS, WITH_TOOLS, startOllama } from "../../.dev/ollama.mjs";
import { expect, goTo, test } from "./support/fixtures.js";
import { llamaServer } from "./support/llama.js";
import { installed } from "./support/process.js";

test.describe.configure({ mode: "default", timeout: 300_000 });
const QUESTION = "What does renting a bicycle cost in Kyoto?";

const stops = [];
test.afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

async function llama(options) {
  const { baseUrl, close } = await llamaServer(options);
  stops.push(close);
  return { baseUrl, model: "smol" };
}

async function ollama(template, settings) {
  const server = await startOllama(settings);
  stops.push(server.stop);
  return server.create("smol", installed("CHAT_MODEL"), template);
}

const use = (app, endpoint) =>
  app.evaluate((endpoint) => limpid.configure({ endpoint }), {
    ...endpoint,
    maxOutputTokens: 30,
    temperature: 0,
  });
/** Hides what the server publishes, as a proxy may. */
const passOnlyV1 = (app, { baseUrl }) =>
  app.route(
    (url) => url.origin === new URL(baseUrl).origin && !url.pathname.startsWith("/v1/"),
    (route) => route.fulfill({ status: 404, headers: { "access-control-allow-origin": "*" } }),
  );

/** Asks, and expects an answer whose first finding is `code`. */
async function answeredWith(app, code, words) {
  const run = await app.evaluate((question) => limpid.ask(question), QUESTION);
  expect([run.status, run.findings[0]?.code]).toEqual(["answered", code]);
  expect(`${run.findings[0].message} ${run.findings[0].fix}`).toMatch(words);
  expect(run.answer).not.toBe("");
  return run;
}

const requests = (run) =>
  run.events.filter(({ type }) => type === "model_requested").map(({ with_tools }) => with_tools);

function expectSearchedFirst(run) {
  expect(run.events.find(({ type }) => type === "tool_finished").content).toContain("1,200 yen");
  expect(run.findings.map(({ code }) => code)).not.toContain("tool_not_chosen");
}

test("llama-server drops tools, and says so in /props", async ({ app }) => {
  await use(app, await llama({ template: null }));
  const run = await answeredWith(app, "tools_unsupported", /does not give tools/);
  expectSearchedFirst(run);
  expect(requests(run)).toEqual([false]);
  await goTo(app, "Settings");
  await expect(app.getByRole("region", { name: "Learned of this model" })).toContainText(
    "4096 tokens. No tools reach the model",
  );
});

test("llama-server drops tools, and only its count shows it", async ({ app }) => {
  const endpoint = await llama({ template: null });
  await passOnlyV1(app, endpoint);
  await use(app, endpoint);
  const run = await answeredWith(app, "tools_unsupported", /dropped the tools/);
  expectSearchedFirst(run);
  expect(requests(run)).toEqual([true, false]);
});

test("llama-server refuses a prompt over its 1,024 tokens", async ({ app }) => {
  const endpoint = await llama({ template: "all-tools", context: 1024 });
  await passOnlyV1(app, endpoint);
  await use(app, endpoint);
  const run = await answeredWith(app, "limit_exceeded", /1024 tokens.*larger context/);
  expectSearchedFirst(run);
});

test("Ollama refuses tools", async ({ app }) => {
  const endpoint = await ollama(WITHOUT_TOOLS);
  await use(app, endpoint);
  expect(requests(await answeredWith(app, "tools_unsupported", /does not give tools/))).toEqual([
    false,
  ]);

  await passOnlyV1(app, endpoint);
  await use(app, { ...endpoint, model: "smol:latest" });
  const run = await answeredWith(app, "tools_unsupported", /does not support tools/);
  expectSearchedFirst(run);
  expect(requests(run)).toEqual([true, false]);
  expect(requests(await answeredWith(app, "tools_unsupported", /does not give tools/))).toEqual([
    false,
  ]);
});

test("Ollama cuts a prompt to its 1,024 tokens in silence", async ({ app }) => {
  await use(app, await ollama(WITH_TOOLS, { OLLAMA_CONTEXT_LENGTH: "1024" }));
  await answeredWith(app, "context_truncated", /OLLAMA_CONTEXT_LENGTH/);
  expectSearchedFirst(
    await answeredWith(app, "limit_exceeded", /1024 tokens.*OLLAMA_CONTEXT_LENGTH/),
  );
});
