import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import {
  BASE,
  askInPage,
  expect,
  goTo,
  inProject,
  open,
  readJson,
  reload,
  test,
} from "./support/fixtures.js";

test("one click gives a cited answer whose passage opens with the words marked", async ({
  app,
}) => {
  await expect(app.getByText("not a language model")).toBeVisible();
  await app.getByRole("button", { name: "When can I see the northern lights?" }).click();
  await expect(app.locator(".answer")).toContainText("late September to the end of March");

  await app.locator(".answer").getByRole("button", { name: "[1]" }).click();
  const sheet = app.getByRole("dialog", { name: /Tromsø › Northern lights/ });
  await expect(sheet.locator("p mark").first()).toHaveText("northern");
  await app.keyboard.press("Escape");
  await expect(sheet).toBeHidden();
});

test("every suggested question is answered from its own document, with no warning", async ({
  app,
}) => {
  const facts = [
    "late September",
    "Martim Moniz",
    "1,200 yen",
    "680 公里",
    "橙色应急拉环",
    "电池冷却液不足",
  ];
  for (const [index, { question, document }] of readJson("public/sample/sample.json")
    .suggestions.filter(({ document }) => document)
    .entries()) {
    const run = await app.evaluate((question) => limpid.ask(question), question);
    expect(run.answer).toContain(facts[index]);
    expect(run.citations[0].documentId).toBe(document);
    expect(run.findings).toEqual([]);
  }
});

test("a question that nothing fits is answered with its cause", async ({ app }) => {
  await askInPage(app, "Who won the quidditch championship?");
  await expect(app.locator(".answer")).toContainText("found nothing");
  await expect(app.locator(".turn .finding")).toContainText(
    "0 passages contain “won”, “quidditch”, “championship”",
  );
});

test("the first search costs at most 900 kB gzipped and contacts no other origin", async ({
  browser,
  site,
}) => {
  // Caching for offline use starts some seconds later, and no search waits for it.
  const context = await browser.newContext({ locale: "zh-CN", serviceWorkers: "block" });
  const origins = new Set();
  context.on("request", (request) => origins.add(new URL(request.url()).origin));
  const page = await open(await context.newPage(), site.url);
  const kilobytes = () => {
    const files = new Set(
      site.requests.map((url) => url.slice(BASE.length).split("?")[0] || "index.html"),
    );
    return Math.ceil(
      [...files].reduce(
        (sum, file) => sum + gzipSync(readFileSync(inProject(`dist/${file}`))).length,
        0,
      ) / 1000,
    );
  };
  await page.locator('.tabs a[href="#/search"]').click();
  await page.getByRole("searchbox").fill("胎压");
  await expect(page.locator(".hit").first()).toContainText("胎压");
  const forSearch = kilobytes();
  expect((await page.evaluate(() => limpid.ask("胎压是多少？"))).answer).toContain("2.6 bar");
  console.log(`First search: ${forSearch} kB gzipped. With the first answer: ${kilobytes()} kB.`);
  expect(forSearch).toBeLessThanOrEqual(900);
  expect([...origins]).toEqual([site.origin]);
  expect(page.workers().map((worker) => new URL(worker.url()).search)).toEqual([
    "?program=search_worker",
  ]);
  await context.close();
});

test("pasted text, dropped files and conversations survive a reload", async ({ app }) => {
  await goTo(app, "Library");
  await app.getByRole("button", { name: "Paste text" }).click();
  await app
    .getByLabel("Text or Markdown")
    .fill("# Bees\n\nThe hives are inspected every ninth day.");
  await app.getByRole("button", { name: "Add", exact: true }).click();
  await expect(app.getByRole("link", { name: /Bees/ })).toBeVisible();
  const dataTransfer = await app.evaluateHandle(() => {
    const dropped = new DataTransfer();
    dropped.items.add(new File(["The quince ripens in October."], "orchard.txt"));
    return dropped;
  });
  await app.locator(".dropzone").dispatchEvent("drop", { dataTransfer });
  await expect(app.locator(".report")).toContainText("1 added");
  await goTo(app, "Ask");
  await askInPage(app, "How often are the hives inspected?");
  await expect(app.locator(".byline")).toBeVisible();

  await reload(app);
  await expect(app.locator(".answer")).toContainText("every ninth day");
  await askInPage(app, "When does the quince ripen?");
  await expect(app.locator(".answer").last()).toContainText(/October\. \[[2-6]\]/);
});

test("the language follows the browser, can be switched, and reaches the engine's messages", async ({
  browser,
  site,
}) => {
  const context = await browser.newContext({ locale: "zh-TW" });
  const page = await open(await context.newPage(), site.url);
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
  await page.evaluate(() => limpid.clear().then(() => limpid.ask("电池容量")));
  await expect(page.locator(".turn .finding")).toContainText("知识库里还没有文档");

  await page.getByRole("button", { name: "English" }).click();
  await expect(page.locator(".turn .finding")).toContainText("The knowledge base has no documents");
  await reload(page);
  await expect(page.locator("html")).toHaveAttribute("lang", "en");
  await context.close();
});

test("Enter does not send while an input method is composing", async ({ app }) => {
  const box = app.getByRole("textbox", { name: "Your question" });
  await box.fill("dianchi");
  await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await expect(box).toHaveValue("dianchi");
  await box.press("Enter");
  await expect(app.locator(".question")).toHaveText(["dianchi"]);
});
