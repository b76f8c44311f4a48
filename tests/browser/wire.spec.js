import { readdirSync } from "node:fs";
import { expect, inProject, readJson, test } from "./support/fixtures.js";
import { registerWeatherTools } from "./support/scripted.js";

test("every scripted habit of a real server gives its right outcome", async ({ app, model }) => {
  test.slow();
  const files = readdirSync(inProject("tests/wire"));
  expect(files).toHaveLength(21);
  for (const file of files) {
    const { about, question, replies, expect: expected } = readJson(`tests/wire/${file}`);
    await test.step(`${file}: ${about}`, async () => {
      const server = await model(replies);
      await app.evaluate(registerWeatherTools);
      const run = await app.evaluate(
        (question) => limpid.ask(question, { tools: ["get_weather", "list_cities"] }),
        question,
      );

      expect(run.status).toBe(expected.status);
      expect(await app.evaluate(() => window.handled)).toEqual(expected.calls);
      expect(run.answer).toBe(expected.answer ?? "");
      expect(run.reasoning).toContain(expected.reasoning_includes ?? "");
      if (expected.error_includes) expect(run.error.message).toContain(expected.error_includes);
      if (expected.status === "answered") expect(run.findings).toEqual([]);
      for (const { request, text } of expected.request_includes ?? []) {
        expect(JSON.stringify(server.requests[request].body)).toContain(text);
      }
      const ids = server.requests
        .at(-1)
        .body.messages.flatMap((message) => message.tool_call_id ?? []);
      expect(new Set(ids.filter(Boolean)).size).toBe(expected.calls.length);
    });
  }
});
