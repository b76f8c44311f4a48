import { AxeBuilder } from "@axe-core/playwright";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { listen, staticFiles } from "../../.dev/serve.mjs";
import { HARBOUR, bookPage, publish, searchInWidget } from "./support/book.js";
import { run, writeFiles } from "./support/command.js";
import { BASE, expect, inProject, test } from "./support/fixtures.js";

test("the archive's command, away from the checkout, makes a book of 400 pages searchable to the heading", async ({
  page,
  site,
}) => {
  test.setTimeout(400_000);
  const folder = mkdtempSync(join(tmpdir(), "limpid-archive-"));
  try {
    const packaged = await run(inProject("dev"), ["package", "--quick", "--no-model"]);
    expect(packaged.code, packaged.stderr).toBe(0);
    await run("tar", ["-xzf", packaged.stdout.trim(), "-C", folder, "--strip-components=1"]);
    // A debug command could fall back on the checkout's dist/, so the archive's files are marked.
    writeFiles(folder, {
      "web/widget.js": `${readFileSync(`${folder}/web/widget.js`)}// From the archive.`,
    });
    const filler = (seed) =>
      Array.from({ length: 120 }, (_, at) => `w${(seed * 31 + at * at) % 5003}`).join(" ");
    const chapter = (at) =>
      bookPage(
        `Chapter ${at}`,
        {
          Overview: filler(at),
          [`Topic ${at}`]: filler(at + 400) + (at === 237 ? " Dangling pointers." : ""),
        },
        { root: "../" },
      );
    writeFiles(
      `${folder}/book`,
      Object.fromEntries(
        Array.from({ length: 400 }, (_, at) => [`part ${at % 7}/ch${at}.html`, chapter(at)]),
      ),
    );
    const built = await run("./limpid", ["build", "book", "--out", "book/limpid", "--json"], {
      cwd: folder,
      env: {},
    });
    expect(JSON.parse(built.stdout)).toMatchObject({ documents: 400, refused: [] });
    expect(readFileSync(`${folder}/book/limpid/widget.js`, "utf8")).toContain("From the archive.");

    site.serve = staticFiles(`${folder}/book`, BASE);
    await page.goto(`${site.url}part 0/ch0.html`, { waitUntil: "networkidle" });
    expect(site.requests.filter((url) => url.includes("/limpid/limpid/"))).toEqual([
      `${BASE}limpid/widget.js`,
    ]);
    expect(gzipSync(readFileSync(`${folder}/book/limpid/widget.js`)).length).toBeLessThan(10_000);
    await expect(await searchInWidget(page, "dangling point")).toHaveText([
      /Chapter 237 › Topic 237/,
    ]);
    const parts = site.requests.filter((url) => url.includes("/pack/parts/"));
    expect(parts.length).toBeLessThan(readdirSync(`${folder}/book/limpid/pack/parts`).length / 4);
    expect(site.requests.filter((url) => url.endsWith("app_bg.wasm"))).toEqual([]);
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(`${site.url}part%206/ch237.html#topic-237`);
    await expect(page.locator(":target")).toHaveText("Topic 237");
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test("it works by keyboard, follows the page's colours, keeps content as text and names the cause of no hits", async ({
  page,
  site,
}, info) => {
  const head = `<style>body { background: #201c2b; color: #eee } a { color: #9cf } input, dialog { display: none !important }</style>
    <script>addEventListener("keydown", (event) => { if (event.key === "s") document.title = "Shortcut"; })</script>`;
  const markup = bookPage("Markup", { Ferry: "&lt;img src=x onerror=alert(1)&gt; ferry" });
  await publish(site, info.outputPath("docs"), {
    ...HARBOUR,
    "dark.html": bookPage("Dark", { Night: "Stars." }, { head }),
    "markup.html": markup,
  });
  await page.goto(`${site.url}dark.html`);
  await page.getByRole("button", { name: "Search or ask" }).click();
  const box = page.getByRole("combobox", { name: "Search or ask" });
  await box.pressSequentially("ferry sails");
  await expect(page.getByRole("option")).toHaveText([/Ferry › Times/, /^Fares/, /<img src=x/]);
  await expect(page.getByRole("status")).toHaveText("3 results");
  await expect(page.getByRole("dialog")).toHaveCSS("background-color", "rgb(32, 28, 43)");
  await expect(box).toHaveCSS("color", "rgb(238, 238, 238)");
  await expect(page).toHaveTitle(/Dark/);
  await box.press("ArrowUp");
  await expect(box).toHaveAttribute(
    "aria-activedescendant",
    await page.getByRole("option", { name: /Markup/, selected: true }).getAttribute("id"),
  );
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await page.screenshot({ path: info.outputPath("widget.png") });

  await box.fill("sidebarword");
  await expect(page.getByRole("status")).toContainText("Nothing was found for “sidebarword”.");
  await expect(box).toHaveAttribute("aria-expanded", "false");
  await box.press("Escape");
  await expect(page.getByRole("button", { name: "Search or ask" })).toBeFocused();
});

test("on a Chinese page it speaks Chinese, and the Enter of an input method opens nothing", async ({
  page,
  site,
}, info) => {
  await publish(site, info.outputPath("docs"), {
    "index.html": bookPage("手册", { 续航: "长续航版的续航里程是 610 公里。" }, { lang: "zh-CN" }),
  });
  await page.goto(site.url);
  await expect(await searchInWidget(page, "续航")).toHaveCount(1);
  const box = page.getByRole("combobox", { name: "搜索或提问" });
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "li", selectionStart: 2, selectionEnd: 2 });
  await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await input.send("Input.insertText", { text: "里程" });
  await expect(page.getByRole("option").locator("mark")).toContainText(["续航里程"]);
  expect(page.url()).toBe(site.url);
  await box.fill("海象");
  await expect(page.getByRole("status")).toHaveText(/^[^a-z]*海象[^a-z]*$/);
});

test("a page on another origin can use it, and a failure is shown and can be tried again", async ({
  page,
  site,
}, info) => {
  await publish(site, info.outputPath("docs"), { "ferry.md": "# Ferry\n\nIt sails at noon." });
  const files = site.serve;
  let isBroken = true;
  site.serve = (request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    return isBroken && request.url.endsWith("pack.json")
      ? response.writeHead(503).end()
      : files(request, response);
  };
  const host = await listen((_, response) =>
    response
      .writeHead(200, { "content-type": "text/html" })
      .end(bookPage("Host", {}, { widget: `${site.url}limpid/widget.js` })),
  );
  await page.goto(host.origin);
  const options = await searchInWidget(page, "noon");
  await expect(page.getByRole("status")).toContainText("pack.json could not be loaded (503)");
  isBroken = false;
  await page.getByRole("combobox").fill("sails");
  // Markdown with no base URL opens in the reader.
  await options.click();
  await expect(page.getByRole("main")).toContainText("It sails at noon.");
  host.close();
});
