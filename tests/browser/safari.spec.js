// Safari's differences, simulated in Chromium. Playwright's WebKit does not show them.
import { readFileSync, readdirSync } from "node:fs";
import { fill, press } from "./support/agent.js";
import {
  addFiles,
  expect,
  goTo,
  inProject,
  open,
  sampleFile,
  search,
  test,
} from "./support/fixtures.js";

const NO_ITERATOR =
  "delete ReadableStream.prototype[Symbol.asyncIterator]; delete ReadableStream.prototype.values;";

test.use({ serviceWorkers: "block" });

test("a PDF is read and shown where streams cannot be iterated", async ({ page, site }) => {
  const serve = site.serve;
  let workers = 0;
  site.serve = (request, response) => {
    const path = request.url.match(/(app-\w+\/worker\.js)/)?.[1];
    if (!path) return serve(request, response);
    workers++;
    response
      .writeHead(200, { "content-type": "text/javascript" })
      .end(NO_ITERATOR + readFileSync(inProject(`dist/${path}`)));
  };
  await page.addInitScript(NO_ITERATOR);
  await open(page, site.url);
  const before = workers;
  await addFiles(page, [sampleFile("canteen-embedded-font.pdf")]);
  expect(workers).toBeGreaterThan(before);
  expect((await search(page, "玉米")).hits[0].documentId).toBe("canteen-embedded-font.pdf");
  await page.evaluate(() => (location.hash = "#/document?id=canteen-embedded-font.pdf&q=玉米"));
  await expect(page.locator(".sheet-of-paper canvas")).toBeVisible();
});

test("on https, a local server that Safari will not reach is not called down", async ({
  page,
  site,
}) => {
  await page.addInitScript(() =>
    Object.defineProperty(navigator, "vendor", { value: "Apple Computer, Inc." }),
  );
  await page.context().route("https://docs.example/**", async (route) => {
    const url = route.request().url().replace("https://docs.example", site.origin);
    await route.fulfill({ response: await route.fetch({ url }) });
  });
  await page.route("http://localhost:11434/**", (route) => route.abort());
  await open(page, site.url.replace(site.origin, "https://docs.example"));
  await goTo(page, "Settings");
  await page.getByLabel("Provider").selectOption("Ollama");
  await fill(page, { "Model name": "m" });
  await press(page, "Check the connection");
  await expect(page.locator(".checklist .finding")).toContainText(
    "Safari does not let a page on https",
  );
  await expect(page.locator("main")).toContainText("Safari does after about a week");
});

test("a connection to storage that was cut with no event is made again", async ({ app }) => {
  await app.evaluate(() => {
    const { transaction } = IDBDatabase.prototype;
    IDBDatabase.prototype.transaction = function (...given) {
      IDBDatabase.prototype.transaction = transaction;
      this.close();
      return this.transaction(...given);
    };
  });
  expect((await app.evaluate(() => limpid.ask("When can I see the northern lights?"))).status).toBe(
    "answered",
  );
});

test("the site has an icon for the home screen, and a page for what is missing", async ({
  app,
}) => {
  const icon = await app.request.get(
    await app.locator("link[rel=apple-touch-icon]").evaluate((link) => link.href),
  );
  expect((await icon.body()).subarray(1, 4).toString()).toBe("PNG");
  expect(readdirSync(inProject("dist"))).toContain("404.html");
});
