import { expect, goTo, open, reload, test } from "./support/fixtures.js";
import { calls, json, says, scriptedServer } from "./support/scripted.js";

const KEY = "sk-test-0123456789";

test("markup in a document, a title or an answer runs nothing and fetches nothing", async ({
  browser,
  site,
}) => {
  const bait = await scriptedServer([]);
  const markup = [
    `<img src="${bait.origin}/a" onerror="window.ran = 1">`,
    "<script>window.ran = 1</script>",
    `![picture](${bait.origin}/b)`,
    "[link](javascript:window.ran=1) <javascript:window.ran=1>",
    `<iframe src="${bait.origin}/c"></iframe> <link rel="stylesheet" href="${bait.origin}/d">`,
    `${">".repeat(3000)} deep`,
  ].join("\n\n");
  const server = await scriptedServer([
    calls(["search_knowledge", { query: "marmot" }]),
    says(`${markup}\n\nSee [1].`),
  ]);
  // Without the Content-Security-Policy, to show that the page does not lean on it.
  const context = await browser.newContext({ bypassCSP: true, locale: "en" });
  const page = await open(await context.newPage(), site.url);
  await page.evaluate(
    async ([markup, baseUrl]) => {
      await limpid.addDocuments([
        {
          id: markup.slice(0, 90),
          title: markup.slice(0, 200),
          text: `marmot ${markup}`,
          url: "javascript:window.ran=1",
        },
      ]);
      await limpid.configure({ endpoint: { baseUrl, model: "<b>m</b>" } });
      await limpid.ask(markup);
    },
    [markup, server.baseUrl],
  );
  const expectInert = async (shown) => {
    await expect(shown).toContainText("<script>window.ran = 1</script>");
    await expect(
      page.locator("body :is(script, iframe, link, img:not(.brand img), a[href^=javascript])"),
    ).toHaveCount(0);
  };
  await expectInert(page.locator(".answer"));
  await page.locator(".answer").getByRole("button", { name: "[1]" }).click();
  await expectInert(page.getByRole("dialog").locator(".prose"));
  await page.getByRole("link", { name: "Show in the document" }).click();
  await expectInert(page.locator(".reader"));
  await goTo(page, "Library");
  await page.getByLabel("Filter by name").fill("script");
  await expectInert(page.locator(".rows"));

  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(bait.requests).toEqual([]);
  await context.close();
  [bait, server].forEach((started) => started.close());
});

async function everythingKept(page) {
  return page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open((await indexedDB.databases())[0].name));
    const values = await done(database.transaction("entries").objectStore("entries").getAll());
    return [
      JSON.stringify(localStorage),
      location.href,
      ...values.map((value) => new TextDecoder().decode(value)),
    ].join();
  });
}

test("a key lives for the tab and appears in no log, even when the server repeats it", async ({
  app,
  model,
  site,
}) => {
  const server = await model(() => json({ error: { message: `Incorrect key: ${KEY}` } }, 401), {
    apiKey: KEY,
  });
  await reload(app);
  const run = await app.evaluate(() => limpid.ask("Hello"));
  expect(server.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(run.error).toMatchObject({
    code: "auth_failed",
    message: "The server answered 401: Incorrect key: [key]",
  });
  const kept = await everythingKept(app);
  expect(kept).toContain("Incorrect key");
  expect(JSON.stringify(run) + kept).not.toContain(KEY);

  const otherTab = await open(await app.context().newPage(), site.url);
  await otherTab.evaluate(() => limpid.ask("Hello"));
  expect(server.requests[1].headers.authorization).toBeUndefined();
});

test("settings list the server's models, keep a key on request, and drop it when the origin changes", async ({
  app,
  site,
}) => {
  const server = await scriptedServer(
    () => says("Hi."),
    () => json({ data: [{ id: "b" }, { id: "a" }] }),
  );
  await goTo(app, "Settings");
  await app.getByLabel("Provider").selectOption("DeepSeek");
  await expect(app.getByLabel("Base URL")).toHaveValue("https://api.deepseek.com");
  await app.getByLabel("API key").fill("sk-for-another-server");
  await app.getByLabel("Base URL").fill(server.baseUrl);
  await expect(app.getByLabel("API key")).toHaveValue("");

  await app.getByLabel("API key").fill(KEY);
  await app.getByLabel("Keep the key on this device").check();
  await app.getByRole("button", { name: "List the server’s models" }).click();
  await app.getByLabel("Models on the server").selectOption("b");
  await app.getByRole("button", { name: "Use this model" }).click();

  const otherTab = await open(await app.context().newPage(), site.url);
  await otherTab.evaluate(() => limpid.ask("Hello"));
  expect(server.requests[0]).toMatchObject({
    headers: { authorization: `Bearer ${KEY}` },
    body: { model: "b" },
  });
  server.close();
});
