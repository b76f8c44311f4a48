import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { listen, staticFiles } from "../../.dev/serve.mjs";
import { HARBOUR, bookPage, publish, searchInWidget } from "./support/book.js";
import { COMMAND, report, run } from "./support/command.js";
import { BASE, expect, goTo, inProject, open, reload, test } from "./support/fixtures.js";
import { freePort, installed, start } from "./support/process.js";

const found = (page, query, options) =>
  page.evaluate(
    ([query, options]) =>
      limpid.search(query, options).then(({ hits }) => hits.map((hit) => hit.documentId)),
    [query, options],
  );
const switcher = (page) => page.getByRole("button", { name: /^Workspace:/ });

test("publish, embed, change a page, publish again", async ({ page, site }, info) => {
  const docs = info.outputPath("docs");
  await publish(site, docs, {
    ...HARBOUR,
    "old.html": bookPage("Tram", { Depot: "The tram depot is closed." }),
    "limpid.toml": 'title = "Harbour"',
  });
  await page.goto(site.url);
  await expect((await searchInWidget(page, "When does the ferry sail?")).first()).toHaveAttribute(
    "href",
    `${site.url}boats/ferry.html#times`,
  );
  await page.getByRole("button", { name: "Ask", exact: true }).click();
  await expect(page.getByRole("region", { name: "Answer" })).toContainText(/sails at noon.*\[1\]/);

  await open(page, `${site.url}limpid/`);
  await expect(switcher(page)).toContainText("Harbour");
  await page.evaluate(() =>
    limpid.addDocuments([{ id: "mine", text: "My walrus is called Otto." }]),
  );
  await page.evaluate(() => limpid.callTool("remember", { text: "I get seasick." }));

  rmSync(`${docs}/old.html`);
  await publish(site, docs, {
    "boats/ferry.html": HARBOUR["boats/ferry.html"].replace("noon", "midnight"),
    "limpid.toml": 'title = "New harbour"',
  });
  await reload(page);
  await expect(switcher(page)).toContainText("New harbour");
  expect(
    await Promise.all(["midnight", "noon", "tram", "walrus"].map((query) => found(page, query))),
  ).toEqual([["boats/ferry.html"], [], [], ["mine"]]);
  await expect(page.getByRole("link", { name: "When does the ferry sail?" })).toBeVisible();
  expect(JSON.stringify(await page.evaluate(() => limpid.callTool("recall", {})))).toContain(
    "seasick",
  );
  await switcher(page).click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText(["New harbour"]);
  await page.goto(site.url);
  await expect(await searchInWidget(page, "midnight")).toHaveCount(1);
});

test("vectors come only on request, and score in the browser exactly as in the command", async ({
  page,
  site,
}, info) => {
  test.setTimeout(240_000);
  const docs = info.outputPath("docs");
  const files = {
    "ferry.md": "The ferry sails at noon.",
    "车.md": "续航里程是 610 公里。",
    "cake.md": "Bake it for an hour.",
  };
  expect(await publish(site, docs, files, "--embed")).toMatchObject({
    embedded: 3,
    newlyEmbedded: 3,
  });
  expect(await publish(site, docs, { "cake.md": "Bake it slowly." }, "--embed")).toMatchObject({
    embedded: 3,
    newlyEmbedded: 1,
  });
  const manifest = readFileSync(`${docs}/limpid/pack/pack.json`, "utf8");
  await report("build", docs, "--out", info.outputPath("fresh"), "--embed");
  expect(readFileSync(info.outputPath("fresh/pack/pack.json"), "utf8")).toBe(manifest);

  await open(page, `${site.url}limpid/`);
  expect(await found(page, "ferry")).toEqual(["ferry.md"]);
  const heavy = () =>
    site.requests.filter(
      (url) =>
        url.endsWith(".bin") || url.endsWith(JSON.parse(manifest).library.vectors.batches[0].part),
    );
  expect(heavy()).toEqual([]);
  await page.evaluate(() => limpid.configure({ embedder: { kind: "local" } }).then(limpid.idle));
  expect(heavy().length).toBeGreaterThan(1);
  const scores = ({ hits }) =>
    hits.map(({ documentId, score }) => [documentId, Math.fround(score)]);
  for (const [query, best] of [
    ["boat departure", "ferry.md"],
    ["How far can the car go?", "车.md"],
  ]) {
    const native = scores(await report("search", `${docs}/limpid`, query, "--mode", "semantic"));
    expect(native[0][0]).toBe(best);
    expect(
      scores(await page.evaluate((query) => limpid.search(query, { mode: "semantic" }), query)),
    ).toEqual(native);
  }
});

test("a site under limpid serve can be made available offline", async ({ page, site }, info) => {
  const docs = info.outputPath("docs");
  await publish(site, docs, HARBOUR);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/limpid/`;
  const stop = await start(
    COMMAND,
    ["serve", docs, "--port", String(port)],
    {},
    async () => (await fetch(url)).ok,
  );
  try {
    await open(page, url);
    await goTo(page, "Settings");
    await page.getByRole("button", { name: "Make available offline" }).click();
    await expect(page.getByText("Everything works with no network.")).toBeVisible({
      timeout: 60_000,
    });
    await expect(
      page.getByRole("listitem").filter({ hasText: "The published documents" }),
    ).toContainText("Ready offline");
  } finally {
    await stop();
  }
  await reload(page);
  expect(await found(page, "kroner")).toEqual(["boats/ferry.html"]);
});

test("a link opens a hosted pack as its own workspace, and another origin only once the visitor agrees", async ({
  app,
  site,
}, info) => {
  const [docs, elsewhere] = [info.outputPath("docs"), { requests: 0 }];
  await publish(elsewhere, docs, { ...HARBOUR, "limpid.toml": 'title = "Harbour"' });
  writeFileSync(
    `${docs}/sample.limpid`,
    Buffer.from(
      await app.evaluate(async () => [
        ...new Uint8Array(await (await limpid.exportPack()).arrayBuffer()),
      ]),
    ),
  );
  const host = await listen((request, response) => {
    elsewhere.requests++;
    elsewhere.serve(request, response.setHeader("access-control-allow-origin", "*"));
  });
  const link = (path) => `${site.url}?pack=${encodeURIComponent(host.origin + BASE + path)}`;
  app.once("dialog", (question) => question.dismiss());
  await open(app, link("limpid/pack/pack.json"));
  await expect(switcher(app)).toContainText("Sample");
  expect(elsewhere.requests).toBe(0);

  app.on("dialog", (question) =>
    question.message().includes(host.origin) ? question.accept() : question.dismiss(),
  );
  await reload(app);
  await expect(switcher(app)).toContainText("Harbour");
  expect([await found(app, "kroner"), await found(app, "Kyoto")]).toEqual([
    ["boats/ferry.html"],
    [],
  ]);
  await open(app, link("sample.limpid"));
  expect(await found(app, "Kyoto")).toContain("travel/kyoto.md");
  await open(app, link("absent.json"));
  await expect(app.getByText("absent.json could not be loaded (404)")).toBeVisible();
  host.close();
});

test("the app exports a workspace, PDF and all, as a ZIP that is ready to host", async ({
  app,
  site,
}, info) => {
  const pdf = [...readFileSync(inProject("tests/documents/greenhouse-ligatures.pdf"))];
  await app.evaluate(
    (pdf) => limpid.addFiles([new File([new Uint8Array(pdf)], "greenhouse.pdf")]),
    pdf,
  );
  const [{ text }] = await app.evaluate(() => limpid.passages("greenhouse.pdf"));
  await switcher(app).click();
  await app.getByRole("button", { name: "Publish as a site" }).click();
  const saving = app.waitForEvent("download", { timeout: 60_000 });
  await app.getByRole("button", { name: "Save the ZIP" }).click();
  const folder = info.outputPath("site");
  expect(
    await run(installed("MCP_PYTHON"), [
      "-m",
      "zipfile",
      "-e",
      await (await saving).path(),
      folder,
    ]),
  ).toMatchObject({ code: 0 });

  site.serve = staticFiles(folder, "/elsewhere/");
  await open(app, `${site.origin}/elsewhere/`);
  expect((await found(app, text.slice(0, 80)))[0]).toBe("greenhouse.pdf");
  expect(await report("build", folder, "--out", info.outputPath("again"))).toMatchObject({
    files: readFileSync(`${folder}/.limpid-files`, "utf8").split("\n").length,
  });
});

test("Limpid's own docs are published by one command", async ({ page, site }, info) => {
  test.setTimeout(400_000);
  const published = await run(inProject("dev"), ["docs", info.outputPath("site")]);
  expect(published.code, published.stderr).toBe(0);
  site.serve = staticFiles(info.outputPath("site"), BASE);
  await open(page, site.url);
  await page.getByRole("button", { name: "How do I publish a site to GitHub Pages?" }).click();
  await expect(page.getByRole("region", { name: "Conversation" })).toContainText(
    /\[1\].*Publishing/s,
  );
});
