import { cpSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { staticFiles } from "../../.dev/serve.mjs";
import {
  BASE,
  addFiles,
  askInPage,
  expect,
  goTo,
  inProject,
  open,
  outputPath,
  reload,
  sampleFile,
  search,
  test,
} from "./support/fixtures.js";

test("with the server stopped it starts, searches, reads, answers, and imports what it has imported before", async ({
  app,
  site,
  context,
}) => {
  await addFiles(app, [sampleFile("greenhouse-ligatures.pdf")]);
  await app.evaluate(() => limpid.idle());
  site.close();
  const page = await open(await context.newPage(), site.url);
  await askInPage(page, "Where is the cauliflower?");
  await page.locator(".answer .cite").first().click();
  await page.getByRole("link", { name: /Show page/ }).click();
  await expect(page.locator(".sheet-of-paper canvas")).toBeVisible();
  expect(await addFiles(page, [sampleFile("library-predefined-cmap.pdf")])).toMatchObject([
    { status: "added" },
  ]);
  await goTo(page, "Settings");
  await expect(page.getByRole("listitem").filter({ hasText: "showing PDFs" })).toContainText(
    "Ready offline",
  );
  await expect(
    page.getByRole("listitem").filter({ hasText: "Running the embedding model" }),
  ).not.toContainText("Ready offline");
});

test("Make available offline fetches the heavy parts, the model among them", async ({
  app,
  site,
}) => {
  test.slow();
  await goTo(app, "Settings");
  await app.getByRole("button", { name: /Make available offline \(\d+ MB\)/ }).click();
  await expect(app.getByText("Everything works with no network.")).toBeVisible({ timeout: 60_000 });
  site.close();
  await reload(app);
  expect(await addFiles(app, [sampleFile("hall-hire-table.docx")])).toMatchObject([
    { status: "added" },
  ]);
  await app.evaluate(() => limpid.configure({ embedder: { kind: "local" } }).then(limpid.idle));
  expect(
    (await search(app, "什么时候能看到极光？", { mode: "semantic" })).hits.map(
      (hit) => hit.documentId,
    ),
  ).toContain("travel/tromso.md");
});

test("an update neither interrupts a run nor mixes two builds", async ({ app, site, context }) => {
  const [next, old] = [
    outputPath("next"),
    readdirSync(inProject("dist")).find((name) => name.startsWith("app-")),
  ];
  cpSync(inProject("dist"), next, { recursive: true, filter: (path) => !path.endsWith(".bin") });
  renameSync(join(next, old), join(next, "app-next"));
  for (const name of ["index.html", "sw.js"])
    writeFileSync(
      join(next, name),
      readFileSync(join(next, name), "utf8").replaceAll(old, "app-next"),
    );
  const build = (page) =>
    page.evaluate(() =>
      new Set(
        performance.getEntriesByType("resource").flatMap(({ name }) => name.match(/app-\w+/) ?? []),
      )
        .values()
        .toArray(),
    );

  await app.evaluate(() => limpid.idle());
  await app.getByRole("button", { name: "Options" }).click();
  await app.getByLabel("Step mode").check();
  await app.getByRole("button", { name: "Save" }).click();
  await askInPage(app, "When can I see the northern lights?");
  await app.getByRole("button", { name: "Next step" }).click();
  site.serve = staticFiles(next, BASE);
  const fresh = await open(await context.newPage(), site.url);
  await fresh.evaluate(() => limpid.idle());
  await expect(app.getByText("A new version of Limpid is ready")).toBeVisible();
  await app.getByRole("button", { name: "Leave step mode" }).click();
  await expect(app.locator(".answer")).toContainText("late September");
  await goTo(app, "Library");
  await expect(app.getByRole("link", { name: /^travel/ })).toBeVisible();
  expect([await build(app), await build(fresh)]).toEqual([[old], ["app-next"]]);

  site.close();
  await reload(app);
  expect([(await search(app, "tram")).status, await build(app)]).toEqual(["hits", ["app-next"]]);
});
