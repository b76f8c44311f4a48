// Text recognition. The scans are simulated: pictures of printed pages.
import { scannedPdf } from "../../.dev/scanned-pdf.mjs";
import {
  addFiles,
  chooseFiles,
  expect,
  goTo,
  reload,
  sampleFile,
  search,
  test,
} from "./support/fixtures.js";

const CHINESE = sampleFile("canteen-scan.jpg")[1];
const switchOn = (page, languages) =>
  page.evaluate(
    (languages) => limpid.configure({ ocr: { languages } }).then(limpid.idle),
    languages,
  );

/** A picture of a few lines of English. */
async function picture(context, line, style = "") {
  const page = await context.newPage();
  await page.setViewportSize({ width: 1400, height: 1400 });
  const lines = [
    line,
    "Close the lower valve and wait for the pressure to settle.",
    "Wipe the housing before you sign the log.",
  ];
  await page.setContent(
    `<div style="padding:90px;height:1200px;font:32px/1.5 serif;${style}">${lines.join("<br>")}</div>`,
  );
  return page.screenshot({ type: "jpeg" }).finally(() => page.close());
}

test.beforeEach(({ app }) => app.evaluate(() => limpid.clear()));

test("the report offers recognition, which is fetched only once it is agreed to, and a hit opens on its page", async ({
  app,
  site,
  context,
}) => {
  test.slow();
  const buffer = scannedPdf([await picture(context, "The impeller is cast in bronze."), CHINESE]);
  await goTo(app, "Library");
  await chooseFiles(app, "Choose files", {
    name: "manual.pdf",
    mimeType: "application/pdf",
    buffer,
  });
  await app.getByRole("button", { name: "Recognise the text in 1 file" }).click();
  const agree = app.getByRole("button", { name: /^Recognise \(downloads \d+ MB\)/ });
  await expect(agree).toBeVisible();
  expect(site.requests.filter((url) => url.includes("/ocr"))).toEqual([]);
  await agree.click();
  await expect(app.getByText("Recognising the text of page 2 of 2")).toBeVisible({
    timeout: 60_000,
  });
  await expect(app.locator(".report")).toContainText("1 added", { timeout: 60_000 });
  expect(site.requests.filter((url) => url.includes("chi_tra"))).toEqual([]);
  expect((await search(app, "impeller")).hits).toMatchObject([{ page: 1, fields: { ocr: true } }]);

  await goTo(app, "Search");
  await app.getByRole("searchbox").fill("食堂");
  await app.getByRole("link", { name: /page 2 \(OCR\)/ }).click();
  await expect(app.getByRole("img", { name: "Page 2 as it was printed" })).toBeVisible();
  await expect(app.getByText("its text was recognised")).toBeVisible();
});

test("offline, a picture on its side is read, a blurred one is doubted, and Cancel stops", async ({
  app,
  site,
  context,
}) => {
  test.slow();
  const turned = await picture(context, "The gasket is made of cork.", "rotate:90deg");
  const blurred = await picture(context, "The spring is made of steel.", "filter:blur(4.2px)");
  await expect(switchOn(app, ["klingon"])).rejects.toThrow("eng, chi_sim");
  await switchOn(app, ["eng"]);
  site.close();
  await reload(app);
  const results = await addFiles(app, [
    ["turned.jpg", turned],
    ["blurred.jpg", blurred],
    ["cut.jpg", turned.subarray(0, 90)],
  ]);
  expect(results.map(({ status }) => status)).toEqual(["added", "added", "refused"]);
  expect(results[0].findings).toEqual([]);
  expect(results[1].findings[0].message).toContain("doubtful");
  await goTo(app, "Search");
  await app.getByRole("searchbox").fill("cork");
  await app.locator(".hit a").first().click();
  await expect(app.locator(".printed-page img")).toBeVisible();

  await goTo(app, "Library");
  const importing = addFiles(app, [["long.pdf", scannedPdf(Array(40).fill(turned))]]);
  await expect(app.getByText("Recognising the text of page 1 of 40")).toBeVisible();
  await app.getByRole("button", { name: "Cancel" }).click();
  expect(await importing).toMatchObject([
    { status: "refused", findings: [{ code: "interrupted" }] },
  ]);

  await app.evaluate(() => limpid.configure({ ocr: null }));
  expect(await addFiles(app, [sampleFile("notice-scan.pdf")])).toMatchObject([
    { status: "refused" },
  ]);
});

test("a narrow column of numbers is not left out", async ({ app, context }) => {
  const rows = [0, 7, 14, 21, 28, 35].map(
    (cost, at) => `<tr><td>Part ${"ABCDEF"[at]}<td>a long account of<br>what it is for<td>${cost}`,
  );
  await switchOn(app, ["eng"]);
  await addFiles(app, [
    [
      "parts.jpg",
      await picture(context, `<table cellpadding=12 width=1100>${rows.join("")}</table>`),
    ],
  ]);
  const [{ text }] = await app.evaluate(() => limpid.passages("parts.jpg"));
  expect(text).toMatch(/Part C[^\n]*14[^]*Part F[^\n]*35/);
});

test("data that cannot be fetched is an error, not a wait", async ({ app, site }) => {
  const { serve } = site;
  site.serve = (request, response) =>
    request.url.includes("traineddata") ? response.writeHead(404).end() : serve(request, response);
  await switchOn(app, ["chi_sim"]);
  const [{ status, findings }] = await addFiles(app, [["canteen.jpg", CHINESE]]);
  expect([status, findings[0].message]).toEqual(["refused", expect.stringContaining("chi_sim")]);
});
