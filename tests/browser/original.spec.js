// The original pages of a PDF, the choice of documents to ask, and PDFs in the command.
import { staticFiles } from "../../.dev/serve.mjs";
import { report, writeFiles } from "./support/command.js";
import {
  addFiles,
  askInPage,
  expect,
  goTo,
  open,
  outputPath,
  reload,
  sampleFile,
  search,
  test,
} from "./support/fixtures.js";
import { pdfOf } from "./support/pdf.js";

const MANUAL = pdfOf([
  ["A rubber band is no substitute for a belt."],
  ["Plan b is to bolt the bracket to the beam.", "If plan b fails, buy a bigger bolt."],
  ["Nothing here."],
  ["Any plan needs a date."],
]);

test("a hit opens on its page with whole words marked, and goes from match to match", async ({
  app,
}) => {
  await app.evaluate(() => limpid.clear());
  await addFiles(app, [["manual.pdf", MANUAL]]);
  await goTo(app, "Search");
  await app.getByRole("searchbox").fill("plan b ");
  await app.locator(".hit a").first().click();
  const marks = app.locator(".textLayer mark");
  await expect(marks).toHaveText(["Plan", "b", "plan", "b"]);
  await expect(app).toHaveURL(/&page=2$/);
  await app.locator(".textLayer span", { hasText: "bigger" }).click({ clickCount: 3 });
  expect(await app.evaluate(() => String(getSelection()))).toContain("buy a bigger bolt");

  const width = () => app.locator(".printed-page").evaluate((page) => page.clientWidth);
  const fitted = await width();
  await app.getByRole("button", { name: "Zoom in" }).click();
  await expect.poll(width).toBeGreaterThan(fitted * 1.4);
  await app.getByRole("button", { name: "Fit" }).click();
  await expect.poll(width).toBe(fitted);

  for (const place of ["2 of 4", "3 of 4", "4 of 4", "1 of 1"]) {
    await app.getByRole("button", { name: "Next match" }).click();
    await expect(app.getByText(`Match ${place}`)).toBeVisible();
  }
  await reload(app);
  await expect(app.getByRole("img", { name: "Page 4 as it was printed" })).toBeVisible();
  await app.getByRole("button", { name: "Previous match" }).click();
  await expect(app.getByText("Match 4 of 4")).toBeVisible();

  await app.getByLabel("Original pages").uncheck();
  await app.getByLabel("Passage boundaries").check();
  await expect(app.locator(".passage.current")).toContainText(/page 2.*bracket/s);
});

test("a question is asked of the chosen documents, and Search shares the choice", async ({
  app,
}) => {
  await app.evaluate(() => limpid.clear());
  await addFiles(app, [
    ["pumps/osprey.md", "# Osprey\n\nThe warranty lasts two years."],
    ["pumps/heron.md", "# Heron\n\nThe warranty lasts three years."],
    ["kettle.md", "# Kettle\n\nThe warranty lasts five years."],
  ]);
  await app.getByRole("button", { name: "All documents" }).click();
  await app.getByRole("button", { name: "Open “pumps”" }).click();
  await app.getByLabel("Heron").check();
  await app.getByRole("button", { name: "Done" }).click();
  await askInPage(app, "How many years does the warranty last?");
  await expect(app.locator(".answer")).toContainText("three years");
  await expect(app.locator(".answer")).not.toContainText(/two|five/);

  await goTo(app, "Search");
  await app.getByRole("searchbox").fill("warranty");
  await expect(app.locator(".hit")).toHaveCount(1);
  expect((await search(app, "warranty")).hits).toHaveLength(3);
  await app.getByRole("button", { name: "Only 1 chosen" }).click();
  await app.getByLabel("pumps/").check();
  await expect(app.locator(".hit")).toHaveCount(2);
  await app.getByRole("button", { name: "Use all" }).click();
  await expect(app.locator(".hit")).toHaveCount(3);
});

test("the command makes a site of PDFs, read as the app reads them", async ({
  app,
  site,
  page,
}) => {
  const files = [
    sampleFile("library-predefined-cmap.pdf"),
    sampleFile("baths.pdf", "documents-saved"),
  ];
  const texts = () =>
    Promise.all(
      files.map(([id]) =>
        page.evaluate(async (id) => (await limpid.passages(id)).map(({ text }) => text), id),
      ),
    );
  await addFiles(app, files);
  const inApp = await texts();
  writeFiles(outputPath("manuals"), Object.fromEntries(files));
  expect(await report("build", outputPath("manuals"), "--out", outputPath("site"))).toMatchObject({
    documents: 2,
    refused: [],
  });
  site.serve = staticFiles(outputPath("site"), "/manuals/");
  await open(page, `${site.origin}/manuals/#/document?id=baths.pdf`);
  await expect(page.locator(".textLayer")).toContainText("The tank holds");
  expect(await texts()).toEqual(inApp);
});
