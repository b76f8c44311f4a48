import puppeteer from "puppeteer-core";
import { expect, inProject, test } from "./support/fixtures.js";

test("the main path in Firefox: load, import, search, ask, reload", async ({ site }) => {
  test.slow();
  if (!process.env.FIREFOX) throw new Error("Run this through ./dev test, which finds Firefox.");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    defaultViewport: { width: 1280, height: 800 },
  });
  try {
    const page = await browser.newPage();
    const shows = (selector, text) =>
      expect
        .poll(
          () => page.$$eval(selector, (all) => all.map((element) => element.textContent).join()),
          { timeout: 40_000 },
        )
        .toContain(text);
    await page.goto(`${site.url}#/library`);
    const picker = await page.waitForSelector(".dropzone input[type=file]");
    await picker.uploadFile(
      ...["hall-hire-table.docx", "canteen-embedded-font.pdf", "lab-equipment-gbk.csv"].map(
        (name) => inProject(`tests/documents/${name}`),
      ),
    );
    await shows(".report", "3 added");

    await page.locator('.tabs a[href="#/search"]').click();
    await page.locator(".query").fill("harpsichord");
    await shows(".hit", "865");

    await page.locator('.tabs a[href="#/ask"]').click();
    await page.locator(".composer textarea").fill("玉米");
    await page.keyboard.press("Enter");
    await shows(".answer", "橙湾农场");
    await page.waitForSelector(".byline");

    await page.reload();
    await shows(".answer", "橙湾农场");
    await page.locator(".answer .cite").click();
    await page.locator("dialog a.button").click();
    await page.waitForSelector(".sheet-of-paper canvas");
    await page.screenshot({ path: inProject("test-results/firefox.png") });
    expect(
      await page.evaluate(() => limpid.search("游标卡尺").then(({ hits }) => hits[0].documentId)),
    ).toBe("lab-equipment-gbk.csv");
  } finally {
    await browser.close();
  }
});
