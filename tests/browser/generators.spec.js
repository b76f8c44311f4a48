import { AxeBuilder } from "@axe-core/playwright";
import { staticFiles } from "../../.dev/serve.mjs";
import { searchInWidget, widgetBox } from "./support/book.js";
import { report } from "./support/command.js";
import { BASE, expect, inProject, test } from "./support/fixtures.js";
import { GENERATORS } from "./support/generators.js";

const marked = (page) => page.evaluate(() => [...(CSS.highlights.get("limpid") ?? [])].map(String));

for (const [name, generate] of Object.entries(GENERATORS)) {
  test(`on a site by ${name}, a visitor finds a page, a row and an answer`, async ({
    page,
    site,
  }, info) => {
    test.setTimeout(180_000);
    const built = await generate(info.outputPath("manual"));
    expect(await report("build", built, "--out", `${built}/limpid`)).toMatchObject({
      documents: 5,
      refused: [],
      warnings: [],
    });
    site.serve = staticFiles(built, BASE);
    const look = async (step) => {
      for (const [size, width, colorScheme] of [
        ["narrow", 375, "dark"],
        ["wide", 1280, "light"],
      ]) {
        await page.setViewportSize({ width, height: 700 });
        await page.emulateMedia({ colorScheme });
        // Material changes its scheme by this attribute. The others follow the system.
        await page.evaluate(
          (scheme) => document.body.setAttribute("data-md-color-scheme", scheme),
          colorScheme === "dark" ? "slate" : "default",
        );
        // The page changes its colours in its own time, and the widget takes them when it opens.
        await page.waitForTimeout(400);
        await page.keyboard.press("Control+k");
        await page.screenshot({
          path: inProject(`test-results/widget/${name}-${step}-${size}.png`),
        });
        const { violations } = await new AxeBuilder({ page }).include("limpid-widget").analyze();
        expect(violations).toEqual([]);
      }
    };

    await page.goto(site.url);
    const options = await searchInWidget(page, "firing");
    await expect(options.first()).toContainText("Firing");
    await expect(page.getByRole("listbox").getByRole("group")).toHaveCount(2);
    await look("hits");
    await page.getByRole("combobox", { name: "Section" }).selectOption("reference");
    await expect(options).toHaveText([/Parts › Shelves/]);
    await page.getByRole("combobox", { name: "Section" }).selectOption("");

    await widgetBox(page).fill("freebsd");
    await expect(options).toHaveText([
      /Install › Packages Debian apt install tern FreeBSD pkg add tern$/,
    ]);

    await widgetBox(page).fill("How long does the kiln cool?");
    await page.keyboard.press("Enter");
    const answer = page.getByRole("region", { name: "Answer" });
    await expect(answer).toContainText("twelve hours");
    await expect(page.getByRole("status").last()).toHaveText("Results");
    await look("answer");
    await answer.getByRole("link", { name: "Firing › Cooling" }).click();
    await expect(page).toHaveURL(/guide\/firing(\.html|\/|\/index\.html)#cooling$/);
    await expect.poll(() => marked(page)).toContain("cools");

    await searchInWidget(page, "hx-4417-c");
    await expect(options.first()).toContainText(/Bolts …?HX-4417-C · Bolt, 25 mm · 22.20/);
    await page.keyboard.press("Enter");
    await expect.poll(() => marked(page).catch(() => [])).toEqual(["HX-4417-C"]);
    await expect(page.getByRole("row", { name: /HX-4417-C/ })).toBeInViewport();
    await page.screenshot({ path: inProject(`test-results/widget/${name}-row.png`) });
  });
}
