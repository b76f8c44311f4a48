// Saved servers, their settings and signing in. Every server here is simulated, OpenRouter too.
import { createHash } from "node:crypto";
import { answered, fill, press } from "./support/agent.js";
import { expect, goTo, ready, reload, test } from "./support/fixtures.js";
import { json, says } from "./support/scripted.js";

const QUESTION = "What does renting a bicycle cost in Kyoto?";
const stored = (app) => app.evaluate(() => JSON.stringify({ ...localStorage }));

test("an answer made without searching is asked again by searching first, and its citation is marked as ours", async ({
  app,
  model,
}) => {
  const server = await model([says("It is free."), says("It costs 1,200 yen a day.")]);
  await press(await answered(app, QUESTION), "Search first and ask again");
  await expect(app.locator("dialog .attached .cite")).toHaveText("[1]");
  await expect(app.locator("dialog")).toContainText("Limpid attached these passages");
  const { tools, messages } = server.requests[1].body;
  expect([tools, messages.length]).toEqual([undefined, 2]);
  expect(messages[1].content).toContain("Renting a bicycle costs 1,200 yen");
});

test("servers are switched beside the question box, and the simulated model forgets none", async ({
  app,
  model,
}) => {
  const first = await model(() => says("First."), { model: "one", apiKey: "key-of-one" });
  await goTo(app, "Settings");
  await app.getByLabel("Provider").selectOption("Another OpenAI-compatible server");
  await fill(app, {
    "Base URL": `${first.origin.replace("127.0.0.1", "localhost")}/v1`,
    "Model name": "two",
  });
  await press(app, "Use this model");
  await goTo(app, "Ask");
  const list = app.getByRole("combobox", { name: "Model" });
  await list.selectOption({ index: 0 });
  await reload(app);
  await expect(list.locator("option")).toHaveText([/simulated/, /^one at/, /^two at/]);
  await expect(await answered(app, QUESTION)).toContainText("1,200 yen");

  for (const [index, name, authorization] of [
    [1, "one", "Bearer key-of-one"],
    [2, "two", undefined],
  ]) {
    await list.selectOption({ index });
    await answered(app, "Hello");
    const { body, headers } = first.requests.at(-1);
    expect([body.model, headers.authorization]).toEqual([name, authorization]);
  }
  await goTo(app, "Settings");
  await app.getByRole("button", { name: /^Forget “one at/ }).click();
  expect(await app.evaluate(() => JSON.stringify({ ...sessionStorage }))).not.toContain(
    "key-of-one",
  );
});

test("what is learned outlasts a reload and can be corrected, and further settings reach the server", async ({
  app,
  model,
}) => {
  const server = await model(
    ({ body }) =>
      body.tools
        ? json({ error: "test-model does not support tools" }, 400)
        : says("1,200 yen [1]."),
    {},
    () => json({ data: [{ id: "test-model", context_length: 16000 }] }),
  );
  await expect(await answered(app, QUESTION)).toContainText("Limpid searched first instead");
  await reload(app);
  await goTo(app, "Settings");
  await expect(app.getByRole("region", { name: "Learned of this model" })).toContainText(
    "16000 tokens. No tools reach",
  );

  await app.getByText("More settings", { exact: true }).click();
  await fill(app, { Temperature: "warm" });
  await press(app, "Use this model");
  await expect(app.locator("form .finding")).toContainText("“warm” is not a number");
  await fill(app, {
    Temperature: "0.3",
    "Limit on output, in tokens": "99",
    "Extra headers": "X-Team: team-secret",
  });
  await app.getByLabel("Tools reach the model").selectOption("Yes");
  await press(app, "Use this model");
  const before = server.requests.length;
  await app.evaluate((question) => limpid.ask(question), QUESTION);
  const { body, headers } = server.requests[before];
  expect([body.temperature, body.max_tokens, headers["x-team"], Boolean(body.tools)]).toEqual([
    0.3,
    99,
    "team-secret",
    true,
  ]);
  expect(await stored(app)).not.toContain("team-secret");
});

test("a preset brings its wire format", async ({ app }) => {
  await goTo(app, "Settings");
  for (const [name, format] of [
    ["OpenAI", "Responses"],
    ["Anthropic", "Chat completions"],
  ]) {
    await app.getByLabel("Provider").selectOption(name);
    await expect(app.getByLabel("Wire format").locator(":checked")).toHaveText(format);
  }
});

test("signing in with OpenRouter brings back a key, and a code that was not asked for is ignored", async ({
  app,
  site,
}) => {
  let challenge;
  const redeemed = [];
  await app.route("https://openrouter.ai/**", (route) => {
    const url = new URL(route.request().url());
    const headers = { "access-control-allow-origin": "*" };
    if (url.pathname === "/auth") {
      challenge = url.searchParams.get("code_challenge");
      return route.fulfill({
        contentType: "text/html",
        body: `<a href="${url.searchParams.get("callback_url")}?code=c0de">Agree</a>`,
      });
    }
    const { code, code_verifier } = route.request().postDataJSON();
    redeemed.push(code);
    const isProved = createHash("sha256").update(code_verifier).digest("base64url") === challenge;
    return route.fulfill(
      isProved ? { headers, json: { key: "sk-or-own" } } : { headers, status: 403, json: {} },
    );
  });
  await app.goto(`${site.url}?code=planted`);
  await ready(app);
  await goTo(app, "Settings");
  await press(app, "Sign in with OpenRouter");
  await app.getByRole("link", { name: "Agree" }).click();
  await expect(app.getByRole("combobox", { name: "Model" }).locator(":checked")).toHaveText(
    "openrouter/auto at https://openrouter.ai",
  );
  expect([redeemed, new URL(app.url()).search]).toEqual([["c0de"], ""]);
  expect(await app.evaluate(() => JSON.stringify({ ...sessionStorage }))).toContain("sk-or-own");
  expect(await stored(app)).not.toContain("sk-or-own");
});

test("embedding goes on by itself once a rate limit has passed", async ({ app, model }) => {
  let isLimited = true;
  const { baseUrl } = await model(({ body }) =>
    isLimited
      ? json({ error: "Slow down" }, 429)
      : json({ data: body.input.map(() => ({ embedding: [1, 0] })) }),
  );
  await app.clock.install();
  await app.evaluate(
    (baseUrl) => limpid.configure({ embedder: { kind: "endpoint", baseUrl, model: "e" } }),
    baseUrl,
  );
  await expect(app.evaluate(() => limpid.idle())).rejects.toThrow(/429/);
  isLimited = false;
  await app.clock.fastForward(61_000);
  await expect
    .poll(() =>
      app.evaluate(() => limpid.stats().then(({ passages, embedded }) => passages - embedded)),
    )
    .toBe(0);
});
