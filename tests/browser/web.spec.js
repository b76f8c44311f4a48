import { expect, test } from "./support/fixtures.js";
import { calls, says } from "./support/scripted.js";
import {
  KEY,
  PAGES,
  jinaReader,
  jinaSearch,
  searxng,
  standIn,
  tavily,
  wikipedia,
} from "./support/stand-ins.js";

const running = [];
const keep = async (starting) => running[running.push(await starting) - 1];
test.afterEach(() => running.splice(0).forEach((service) => service.close()));

const configure = (app, web) => app.evaluate((web) => limpid.configure({ web }), web);
const call = (app, name, args) =>
  app.evaluate(([name, args]) => limpid.callTool(name, args), [name, args]);
const outcome = (status, code) => ({ status, findings: [{ code }] });

test("the web tools are off until they are switched on", async ({ app }) => {
  const webTools = async () =>
    (await app.evaluate(() => limpid.listTools())).filter((tool) =>
      ["web_search", "read_page"].includes(tool.name),
    );
  expect(await webTools()).toEqual([]);
  await configure(app, {
    search: "wikipedia",
    baseUrl: (await keep(wikipedia())).origin,
    reader: "direct",
  });
  expect(await webTools()).toMatchObject([
    { name: "web_search", approval: "never_require" },
    { name: "read_page", approval: "always_require" },
  ]);
});

for (const [search, start] of Object.entries({ wikipedia, jina: jinaSearch, tavily, searxng })) {
  test(`${search} gives hits, an empty result and typed errors`, async ({ app }) => {
    const service = await keep(start());
    await configure(app, { search, baseUrl: service.origin, apiKey: KEY });
    const query = "aurora & solar wind #1";
    expect((await call(app, "web_search", { query })).value).toMatchObject(
      PAGES.slice(0, 2).map((page) => ({ ...page, documentId: page.url })),
    );
    const [sent] = service.requests;
    expect(sent.query.gsrsearch ?? sent.query.q ?? sent.body.query).toBe(query);
    expect((await call(app, "web_search", { query: "极光" })).value).toMatchObject([PAGES[2]]);
    expect(await call(app, "web_search", { query: "walrus" })).toMatchObject(
      outcome("empty", "no_match"),
    );

    service.reply = [429, { message: "Slow down" }];
    expect(await call(app, "web_search", { query })).toMatchObject(
      outcome("error", "rate_limited"),
    );
    service.cors = false;
    expect(await call(app, "web_search", { query })).toMatchObject(outcome("error", "unreachable"));
  });
}

test("each provider's own refusal is understood", async ({ app }) => {
  for (const [search, start, code] of [
    ["wikipedia", wikipedia, "server_error"],
    ["jina", jinaSearch, "auth_failed"],
    ["tavily", tavily, "auth_failed"],
    ["searxng", () => searxng({ json: false }), "config_missing"],
  ]) {
    await configure(app, { search, baseUrl: (await keep(start())).origin, apiKey: "a-wrong-key" });
    expect(await call(app, "web_search", { query: "aurora insource:/(/" })).toMatchObject(
      outcome("error", code),
    );
  }
});

test("a web source is cited like a passage", async ({ app, model }) => {
  await configure(app, { search: "tavily", baseUrl: (await keep(tavily())).origin, apiKey: KEY });
  await model([calls(["web_search", { query: "aurora" }]), says("It is a glow in the sky [1].")]);
  const run = await app.evaluate(() => limpid.ask("What is an aurora?"));
  expect(run.citations).toMatchObject([PAGES[0]]);
  expect(JSON.stringify(run)).not.toContain(KEY);
});

test("a long page is searched, and one that may not be read says so", async ({ app }) => {
  const sections = Array.from(
    { length: 60 },
    (_, index) =>
      `<h2>Part ${index}</h2><p>${"The harbour is calm, and the boats are in. ".repeat(20)}</p>`,
  );
  const html = `<title>Harbour</title><nav>Home Contact</nav><main><h1>Harbour</h1>${sections.join("")}<h2>Wildlife</h2><p>A walrus visits every March.</p></main>`;
  const site = await keep(standIn(() => [200, html, "text/html; charset=utf-8"]));
  const url = `${site.origin}/harbour`;
  await configure(app, { reader: "direct" });

  expect((await call(app, "read_page", { url, query: "walrus" })).value[0]).toMatchObject({
    url,
    documentId: url,
    text: expect.stringContaining("every March"),
  });
  const start = (await call(app, "read_page", { url })).value.map((passage) => passage.text).join();
  expect(start).toContain("The harbour is calm");
  expect(start).not.toMatch(/Contact|walrus/);

  site.cors = false;
  expect(await call(app, "read_page", { url })).toMatchObject({
    status: "error",
    findings: [{ code: "unreachable", message: expect.stringContaining("may not read") }],
  });
});

test("the Jina reader is sent an address only once a person allows it", async ({ app, model }) => {
  const reader = await keep(jinaReader());
  await configure(app, { reader: "jina", readerUrl: reader.origin });
  const reading = () => calls(["read_page", { url: PAGES[0].url }]);
  await model([reading(), says("I may not read it."), reading(), says("A glow [1].")]);

  await app.evaluate(() => limpid.ask("What does it say?", { approve: () => false }));
  expect(reader.requests).toEqual([]);
  expect(
    (await app.evaluate(() => limpid.ask("What does it say?", { approve: () => true }))).citations,
  ).toMatchObject([PAGES[0]]);
  expect(await call(app, "read_page", { url: "https://example.org/gone" })).toMatchObject(
    outcome("error", "server_error"),
  );
});
