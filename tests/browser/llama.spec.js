import { expect, test } from "./support/fixtures.js";
import { llamaServer } from "./support/llama.js";
import { registerWeatherTools } from "./support/scripted.js";

test.describe.configure({ mode: "serial", timeout: 240_000 });
let llama;
test.beforeAll(async () => (llama = await llamaServer()));
test.afterAll(() => llama?.close());

for (const api of ["chat", "responses"]) {
  test(`a tool round trip through a real llama-server, as ${api}`, async ({ app }) => {
    await app.evaluate((endpoint) => limpid.configure({ endpoint }), {
      baseUrl: llama.baseUrl,
      model: "smol",
      api,
    });
    await app.evaluate(registerWeatherTools);
    const run = await app.evaluate(() =>
      limpid.ask("What is the weather in Oslo?", { tools: ["get_weather"] }),
    );

    expect(run.error).toBeUndefined();
    expect(await app.evaluate(() => window.handled)).toEqual([
      { name: "get_weather", arguments: { city: "Oslo" } },
    ]);
    expect(run.answer).toMatch(/4 degrees/);
    await expect(app.locator(".answer")).toContainText("4 degrees");
    await expect(app.getByRole("complementary", { name: "Trace" })).toContainText(/\d+ tokens in/);
  });
}

test("embeddings from a real llama-server", async ({ app }) => {
  const texts = [
    "The ferry sails from the harbour at noon.",
    "Knead the dough and bake the bread.",
  ];
  const found = await app.evaluate(
    async ({ baseUrl, texts }) => {
      await limpid.clear();
      await limpid.addDocuments(texts.map((text) => ({ id: text, text })));
      await limpid.configure({ embedder: { kind: "endpoint", baseUrl, model: "smol" } });
      await limpid.idle();
      return limpid.search(texts[1], { mode: "semantic" });
    },
    { baseUrl: llama.baseUrl, texts },
  );
  expect(found.hits.map((hit) => hit.documentId)).toEqual(texts.toReversed());
  expect(found.hits[0].score).toBeGreaterThan(0.999);
});
