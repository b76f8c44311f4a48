import { mkdirSync, writeFileSync } from "node:fs";
import {
  chooseFiles,
  expect,
  goTo,
  inProject,
  open,
  outputPath,
  reload,
  sampleFile,
  savedBy,
  test,
} from "./support/fixtures.js";
import { pdfOf } from "./support/pdf.js";

const PARTS = ["valve", "gasket", "rotor", "bearing", "filter", "nozzle", "spring"];
const SAMPLES = [
  "hall-hire-table.docx",
  "loans-title-row.xlsx",
  "field-trip-groups.pptx",
  "lab-equipment-gbk.csv",
  "help-page.html",
  "sowing-table.md",
  "canteen-embedded-font.pdf",
];
const line = (manual, page, row) =>
  `Inspect the ${PARTS[(page + row) % 7]} and the ${PARTS[(page * row) % 7]} before fitting part HX-${manual}${String(page).padStart(3, "0")}-${row} to the pump.`;
const longManual = (manual) =>
  pdfOf(
    Array.from({ length: 150 }, (_, page) =>
      Array.from({ length: 30 }, (_, row) => line(manual, page + 1, row)),
    ),
  );

test("import 200 mixed files, go offline, find a part number, open its page, and carry the pack to another profile", async ({
  app,
  site,
  browser,
}) => {
  test.slow();
  const look = (page, name) =>
    page.screenshot({ path: inProject(`test-results/walks/offline-${name}.png`) });
  const files = [
    ...[1, 2, 3].map((manual) => [`pump-${manual}.pdf`, longManual(manual)]),
    sampleFile("notice-scan.pdf"),
    ...Array.from({ length: 196 }, (_, at) => [
      `${at}-${SAMPLES[at % 7]}`,
      sampleFile(SAMPLES[at % 7])[1],
    ]),
  ];
  mkdirSync(outputPath("manuals"), { recursive: true });
  files.forEach(([name, content]) => writeFileSync(outputPath(`manuals/${name}`), content));
  await goTo(app, "Library");
  await chooseFiles(app, "Choose a folder", outputPath("manuals"));
  await expect(app.locator(".report")).toContainText(
    "199 added, 0 updated, 0 unchanged, 1 not readable",
    { timeout: 120_000 },
  );
  await look(app, "report");
  await app.evaluate(() => limpid.idle());

  const findThePart = async (page) => {
    await goTo(page, "Search");
    await page.getByRole("searchbox").fill("HX-2117-12");
    await page
      .locator(".hit")
      .first()
      .getByRole("link", { name: /pump-2, page 117/ })
      .click();
    await expect(
      page.getByRole("img", { name: "Page 117 as it was printed" }).locator("canvas"),
    ).toBeVisible();
  };
  const serve = site.serve;
  site.serve = (request) => request.destroy();
  await reload(app);
  await findThePart(app);
  await look(app, "page");
  await app.getByRole("button", { name: /^Workspace:/ }).click();
  await look(app, "workspaces");
  await app.getByRole("button", { name: "Export this workspace" }).click();
  const pack = await savedBy(app, "Save the pack");

  site.serve = serve;
  const context = await browser.newContext();
  const other = await open(await context.newPage(), site.url);
  await other.getByRole("button", { name: /^Workspace:/ }).click();
  await chooseFiles(other, "Open a pack", pack);
  await expect(other.getByText("as a new workspace")).toBeVisible();
  await findThePart(other);
  await context.close();
});
