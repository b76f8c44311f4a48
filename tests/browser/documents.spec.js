import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { listen } from "../../.dev/serve.mjs";
import {
  addFiles,
  chooseFiles,
  expect,
  goTo,
  inProject,
  outputPath,
  readJson,
  sampleFile,
  search,
  test,
} from "./support/fixtures.js";

test.beforeEach(({ app }) => app.evaluate(() => limpid.clear()));

test("every sample document gives what is expected of it", ({ app }) =>
  checkCases(app, "documents"));

test("values, structure and formats are read as their authors see them", ({ app }) =>
  checkCases(app, "documents-fidelity"));

/** Each file is alone in the library, since several have the same words. */
async function checkCases(app, folder) {
  for (const {
    file,
    about,
    query,
    refused,
    top_passage_includes = [],
    no_passage_includes = [],
  } of readJson(`tests/${folder}/expected.json`)) {
    await app.evaluate(() => limpid.clear());
    const [result] = await addFiles(app, [sampleFile(file, folder)]);
    expect
      .soft(result, about)
      .toMatchObject(
        refused
          ? { status: "refused", findings: [{ code: "unreadable" }] }
          : { status: "added", findings: [] },
      );
    if (refused) continue;
    const [best] = (await search(app, query)).hits;
    const all = (await app.evaluate((id) => limpid.passages(id), file))
      .map(({ text }) => text)
      .join("\n");
    expect
      .soft(
        top_passage_includes.filter((text) => !best?.text.includes(text)),
        about,
      )
      .toEqual([]);
    expect
      .soft(
        no_passage_includes.filter((text) => all.includes(text)),
        about,
      )
      .toEqual([]);
  }
}

test("a folder is imported with a report, browsed, and imported again touching only what changed", async ({
  app,
}) => {
  const write = (path, content) => (
    mkdirSync(dirname(outputPath(path)), { recursive: true }),
    writeFileSync(outputPath(path), content)
  );
  const files = {
    "pumps/a.md": "# Pump A\n\nSeal kit",
    "pumps/b.txt": "Impeller",
    "scan.pdf": sampleFile("notice-scan.pdf")[1],
    "cut.docx": sampleFile("hall-hire-table.docx")[1].subarray(0, 900),
    ".DS_Store": "x",
  };
  Object.entries(files).forEach(([path, content]) => write(`manuals/${path}`, content));
  await goTo(app, "Library");
  await chooseFiles(app, "Choose a folder", outputPath("manuals"));
  await expect(app.locator(".report")).toContainText(
    "2 added, 0 updated, 0 unchanged, 2 not readable",
  );
  await expect(app.locator(".report li", { hasText: "manuals/scan.pdf" })).toContainText("OCR");
  await app.getByRole("link", { name: /^manuals/ }).click();
  await app.getByRole("link", { name: /^pumps/ }).click();
  await app.getByRole("button", { name: "Rename “Pump A”" }).click();
  await app.getByLabel("Title").fill("Bilge pump");
  await app.keyboard.press("Enter");
  await app.getByRole("button", { name: "Delete “Bilge pump”" }).click();
  await expect(app.locator(".rows li")).toHaveCount(1);
  await app.getByRole("button", { name: "Undo" }).click();
  await expect(app.locator(".rows li")).toHaveCount(2);

  write("manuals/pumps/b.txt", "Impeller and gasket");
  await chooseFiles(app, "Choose a folder", outputPath("manuals"));
  await app.getByRole("button", { name: "Update", exact: true }).click();
  await expect(app.locator(".report")).toContainText("0 added, 1 updated, 1 unchanged");
  expect((await search(app, "bilge")).hits[0].documentId).toBe("manuals/pumps/a.md");
  await app.goBack();
  await expect(app.getByRole("link", { name: /^pumps/ })).toContainText("2 documents");
});

test("the key and the searchable columns of a table can be chosen, and outlast a new import", async ({
  app,
}) => {
  const table = "sku,name,supplier\nA-1,Hinge,Nordvik\nB-2,Latch,Osterby\n";
  await addFiles(app, [["parts.csv", table]]);
  await goTo(app, "Library");
  await app.getByRole("link", { name: /parts/ }).click();
  await app.getByRole("button", { name: "Fields" }).click();
  await app.getByRole("checkbox", { name: "supplier" }).uncheck();
  await app.getByLabel("The key").selectOption("sku");
  await app.getByRole("button", { name: "Save" }).click();
  await expect(app.locator(".report")).toContainText("1 updated");
  expect((await search(app, "latch")).hits.map((hit) => hit.documentId)).toEqual(["parts.csv/B-2"]);
  await addFiles(app, [["parts.csv", table.replace("A-1,Hinge", "C-3,Bolt")]]);
  expect((await search(app, "hinge bolt")).hits.map((hit) => hit.documentId)).toEqual([
    "parts.csv/C-3",
  ]);

  await app.evaluate(() => limpid.ask("Osterby"));
  await goTo(app, "Ask");
  await expect(app.locator(".finding code")).toHaveText("field_not_searchable");
  await app.locator(".finding").getByRole("button").click();
  await expect(app.getByRole("region", { name: "After" })).toContainText("Latch");
});

test("a web page is added if it allows that, and refused with the cause if not", async ({
  app,
}) => {
  const server = await listen((request, response) =>
    response
      .writeHead(200, request.url === "/open" ? { "access-control-allow-origin": "*" } : {})
      .end(sampleFile("help-page.html")[1]),
  );
  await goTo(app, "Library");
  for (const [path, report] of [
    ["/closed", "CORS"],
    ["/open", "1 added"],
  ]) {
    await app.getByRole("button", { name: "Add a web page" }).click();
    await app.getByLabel("Address").fill(server.origin + path);
    await app.keyboard.press("Enter");
    await expect(app.locator(".report")).toContainText(report);
  }
  expect((await search(app, "rudder")).hits[0].url).toContain(`${server.origin}/open`);
  server.close();
});

test("a file past a limit is refused, and damaged files neither hang nor harm the next", async ({
  app,
}) => {
  test.slow();
  const refusals = await app.evaluate(() => {
    const megabyte = new Blob(["a ".repeat(500_000)]);
    const files = [
      new File(Array(201).fill(megabyte), "huge.txt"),
      new File(["[".repeat(5000), "]".repeat(5000)], "deep.json"),
      new File(["<div>".repeat(50_000), "Bottom"], "deep.html"),
      new File([">".repeat(50_000), " Bottom"], "deep.md"),
    ];
    return limpid.addFiles(files);
  });
  expect(refusals.map(({ status, findings }) => findings[0]?.code ?? status)).toEqual([
    "limit_exceeded",
    "limit_exceeded",
    "added",
    "added",
  ]);

  let seed = 7;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  const samples = [
    ...new Set(readJson("tests/documents/expected.json").map(({ file }) => file)),
  ].map((name) => sampleFile(name));
  samples.push(
    ...readdirSync(inProject("tests/documents-saved")).map((name) =>
      sampleFile(name, "documents-saved"),
    ),
  );
  const damaged = samples.flatMap(([name, bytes]) =>
    [0, 1, 2, 3].map((round) => {
      const copy = Buffer.from(bytes.subarray(0, round ? undefined : random(bytes.length)));
      for (let edits = 0; edits < round * 8; edits++) copy[random(copy.length)] = random(256);
      return [`${round}-${name}`, copy];
    }),
  );
  const results = await addFiles(app, [
    ...damaged,
    sampleFile("greenhouse-ligatures.pdf"),
    sampleFile("hall-hire-table.docx"),
  ]);
  expect(
    results.filter(
      ({ status, findings }) =>
        status === "refused" && !["unreadable", "limit_exceeded"].includes(findings[0].code),
    ),
  ).toEqual([]);
  expect(results.slice(-2).map(({ status }) => status)).toEqual(["added", "added"]);
});

test("Cancel keeps what was read and says what is left", async ({ app }) => {
  await goTo(app, "Library");
  const importing = addFiles(
    app,
    Array.from({ length: 400 }, (_, index) => [
      `${index}.pdf`,
      sampleFile("library-predefined-cmap.pdf")[1],
    ]),
  );
  await expect(app.getByText(/Reading (\d\d+|[3-9]) of 400/)).toBeVisible();
  await app.getByRole("button", { name: "Cancel" }).click();
  const added = (await importing).filter(({ status }) => status === "added").length;
  await expect(app.locator(".report")).toContainText(`Cancelled, with ${400 - added} files left`);
  expect((await app.evaluate(() => limpid.stats())).documents).toBe(added);
});
