// Ordinary actions that must lose nothing: a second tab, a reload, a stray click, a second import.
import { listen } from "../../.dev/serve.mjs";
import { answered, fill, press } from "./support/agent.js";
import { writeFiles } from "./support/command.js";
import {
  addFiles,
  askInPage,
  chooseFiles,
  expect,
  goTo,
  open,
  outputPath,
  reload,
  savedBy,
  search,
  test,
} from "./support/fixtures.js";
import { calls, event, json, says, stream } from "./support/scripted.js";

const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const found = async (page, query) => (await search(page, query)).hits.map((hit) => hit.documentId);
const storedKeys = (page) =>
  page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const [{ name }] = await indexedDB.databases();
    return done(
      (await done(indexedDB.open(name))).transaction("entries").objectStore("entries").getAllKeys(),
    );
  });

test("another file of the same name is asked about, and a folder is synced and put back", async ({
  app,
}) => {
  await goTo(app, "Library");
  await chooseFiles(app, "Choose files", [
    file("report.md", "Aardvark"),
    file("report.md", "Bandicoot"),
  ]);
  await expect(app.locator(".report")).toContainText("2 added");
  await chooseFiles(app, "Choose files", file("report.md", "Capybara"));
  await press(app, "Keep both");
  await expect
    .poll(async () => (await found(app, "aardvark bandicoot capybara")).sort())
    .toEqual(["report (2).md", "report (3).md", "report.md"]);

  writeFiles(outputPath("old/notes"), {
    "edited.md": "Dugong",
    "from.md": "Echidna",
    "gone.md": "Fossa",
  });
  writeFiles(outputPath("new/notes"), {
    "edited.md": "Gerenuk",
    "to.md": "Echidna",
    "new.md": "Hyrax",
  });
  await chooseFiles(app, "Choose a folder", outputPath("old/notes"));
  await expect(app.locator(".report")).toContainText("3 added");
  await chooseFiles(app, "Choose a folder", outputPath("new/notes"));
  await expect(app.locator(".changes li")).toHaveText([
    "notes/edited.md",
    "notes/gone.md",
    "notes/from.md → notes/to.md",
    "notes/new.md",
  ]);
  await press(app, "Update");
  const animals = async () => (await found(app, "dugong echidna fossa gerenuk hyrax")).sort();
  await expect.poll(animals).toEqual(["notes/edited.md", "notes/new.md", "notes/to.md"]);
  await press(app, "Undo");
  await expect.poll(animals).toEqual(["notes/edited.md", "notes/from.md", "notes/gone.md"]);
  expect(await found(app, "dugong")).toEqual(["notes/edited.md"]);

  await app.getByRole("link", { name: /^notes/ }).click();
  await expect(app.locator(".breadcrumbs")).toContainText("notes");
  await chooseFiles(app, "Choose files", file("inside.md", "Indri"));
  await expect.poll(() => found(app, "indri")).toEqual(["notes/inside.md"]);
  const [broken] = await addFiles(app, [["notes/inside.md", "%PDF-1.4 cut"]]);
  expect(broken.findings.at(-1).message).toContain("still has its earlier text");
});

test("two tabs keep each other's settings, titles, deletions and chosen server", async ({
  app,
  context,
  model,
  site,
}) => {
  const other = await open(await context.newPage(), site.url);
  await Promise.all([
    app.evaluate(() => limpid.configure({ maxSteps: 3 })),
    other.evaluate(() => limpid.configure({ instructions: "Be brief." })),
  ]);
  await reload(app);
  await goTo(app, "Settings");
  await expect(app.getByLabel("Step limit")).toHaveValue("3");
  await expect(app.getByLabel("Instructions")).toHaveValue("Be brief.");
  await app.getByLabel("Instructions").pressSequentially("Typed. ");
  await other.evaluate(() => limpid.configure({ maxSteps: 4 }));
  await expect(app.getByLabel("Step limit")).toHaveValue("4");
  await reload(app);
  await expect(app.getByLabel("Instructions")).toHaveValue(/Typed\./);

  const server = await model([says("Hello.")]);
  await reload(other);
  await expect(app.getByLabel("Model name")).toHaveValue("test-model");
  await app.evaluate(() => limpid.configure({ endpoint: null }));
  await expect(other.locator(".model-choice option:checked")).toContainText("Built-in");
  await answered(other, "When can I see the northern lights?");
  expect(server.requests).toEqual([]);

  await app.getByRole("link", { name: "When can I see the northern lights?" }).click();
  app.once("dialog", (confirmation) => confirmation.accept());
  await app.getByRole("button", { name: /^Delete “When can/ }).dispatchEvent("click");
  await expect(other.getByRole("heading", { name: "New conversation" })).toBeVisible();
  expect((await storedKeys(app)).filter((key) => /runs|conversations/.test(key))).toEqual([]);
});

test("an import ends with its workspace, and one that a reload cut short says so", async ({
  app,
  context,
  site,
}) => {
  const importMany = (page) =>
    page.evaluate(() => {
      const files = Array.from({ length: 3000 }, (_, at) => new File([`Note ${at}`], `${at}.md`));
      window.imported = limpid.addFiles(files);
    });
  await goTo(app, "Library");
  await importMany(app);
  await expect(app.getByRole("progressbar", { name: "Import" })).toBeVisible();
  await reload(app);
  await expect(app.locator(".notice")).toContainText("cut short");

  const other = await open(await context.newPage(), site.url);
  other.on("dialog", (confirmation) => confirmation.accept());
  await other.getByRole("button", { name: /^Workspace:/ }).click();
  await importMany(app);
  await press(other, "Delete “Sample”");
  const last = await app.evaluate(async () => (await window.imported).at(-1));
  expect(last.findings[0].message).toContain("has been deleted");
  await expect(app.locator(".report")).toBeHidden();
  await reload(app);
  await expect
    .poll(async () => (await storedKeys(app)).filter((key) => key.startsWith("in/sample/")))
    .toEqual([]);
});

test("text that was shown outlasts a broken stream and a reload, and is asked again as it was", async ({
  app,
  model,
}) => {
  const begun = stream(event({ content: "The ferry leaves" }));
  let reply = { ...begun, hang: true };
  const server = await model(() => reply);
  await press(app, "Check");
  await askInPage(app, "When does the ferry leave?");
  await expect(app.locator(".answer")).toHaveText("The ferry leaves");
  await expect
    .poll(async () => (await storedKeys(app)).filter((key) => key.includes("/runs/")).length)
    .toBe(3);
  await app.getByRole("textbox", { name: "Your question" }).fill("Half a quest");
  await reload(app);
  await expect(app.locator(".answer")).toHaveText("The ferry leaves");
  await expect(app.getByRole("textbox", { name: "Your question" })).toHaveValue("Half a quest");

  reply = begun;
  await press(app, "Ask again");
  await expect(app.locator(".turn .finding.error")).toBeVisible({ timeout: 20_000 });
  await reload(app);
  await expect(app.locator(".answer")).toHaveText(["The ferry leaves", "The ferry leaves"]);

  // Only Check asks a second time after an answer.
  reply = says("At noon.");
  server.requests.length = 0;
  await press(app.locator(".turn").last(), "Ask again");
  await expect.poll(() => server.requests.length).toBe(2);
});

test("twenty results of 4 MB write at most three times their size", async ({ app, model }) => {
  test.slow();
  await model([
    ...Array.from({ length: 20 }, (_, page) => calls(["dump", { page }])),
    says("Done."),
  ]);
  const { written, results } = await app.evaluate(async () => {
    let written = 0;
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value, key) {
      written += value.length;
      return put.call(this, value, key);
    };
    let results = 0;
    const parameters = { type: "object", properties: { page: { type: "integer" } } };
    const run = () => (results++, "word ".repeat(800_000));
    await limpid.registerTool({ name: "dump", description: "Gives a page.", parameters, run });
    await limpid.configure({ maxSteps: 21, tokenBudget: 0 });
    await limpid.ask("Dump it all", { tools: ["dump"] });
    return { written, results };
  });
  console.log(`Twenty results of 4 MB wrote ${(written / 1e6).toFixed(1)} MB.`);
  expect(results).toBe(20);
  expect(written).toBeGreaterThan(80e6);
  expect(written).toBeLessThan(3 * 80e6);
});

test("a question shows at once with Stop, and goes on without a server that never answers", async ({
  app,
}) => {
  let isSilent = false;
  const headers = {
    "access-control-allow-origin": "*",
    "access-control-allow-headers": "*",
    "content-type": "application/json",
  };
  const server = await listen(async (request, response) => {
    if (isSilent) return;
    const { id, method } = JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
    const result = {
      initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} } },
      "tools/list": { tools: [] },
    }[method];
    const answer = result ? { result } : { error: { code: -32601, message: "Unknown" } };
    response
      .writeHead(id === undefined ? 202 : 200, headers)
      .end(id === undefined ? "" : JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });
  await app.evaluate((url) => limpid.connectMcp({ name: "sleepy", url }), server.origin);
  isSilent = true;
  await reload(app);
  await askInPage(app, "When can I see the northern lights?");
  await press(app, "Stop");
  await expect(app.locator(".turn")).toContainText("Stopped.");
  await press(app, "Ask again");
  await expect(app.locator(".answer").last()).toContainText("late September", { timeout: 20_000 });
  await expect(app.locator(".turn .finding")).toContainText("“sleepy” gave no tools");
  server.close();
});

test("a double click acts once, and a stray click takes nothing that was typed", async ({
  app,
}) => {
  const documents = async () => (await app.evaluate(() => limpid.stats())).documents;
  await addFiles(app, [
    ["0.md", "One"],
    ["1.md", "Two"],
  ]);
  const before = await documents();
  await goTo(app, "Library");
  await press(app, "Paste text");
  await app.getByLabel("Text or Markdown").fill("Jerboa");
  await app.mouse.click(2, 2);
  await expect(app.getByLabel("Text or Markdown")).toHaveValue("Jerboa");
  await app.getByRole("button", { name: "Add", exact: true }).dblclick();
  await expect.poll(documents).toBe(before + 1);
  await goTo(app, "Library");
  await app.getByRole("button", { name: "Delete “0”" }).dblclick({ delay: 150 });
  await expect(app.locator(".notice")).toHaveCount(1);
  expect(await documents()).toBe(before);

  // Undo is within reach from a dialog too.
  await press(app, "Paste text");
  await press(app.getByRole("dialog"), "Undo");
  await expect.poll(documents).toBe(before + 1);
});

test("the connection check keeps a corrected key, and says nothing that it has not seen", async ({
  app,
  model,
}) => {
  let status = 404;
  const server = await model(({ headers }) =>
    status === 200 && headers.authorization === "Bearer right-key"
      ? says("Hello.")
      : json({ error: "No" }, status === 200 ? 401 : status),
  );
  await goTo(app, "Settings");
  const keyStage = app.locator(".checklist li", { hasText: "The key is accepted" });
  await press(app, "Check the connection");
  await expect(keyStage).toContainText("not tried");
  status = 200;
  expect((await app.evaluate(() => limpid.ask("Hello"))).findings[0].fix).toContain(
    "No key was sent",
  );

  await app.getByLabel("Base URL").fill("");
  await expect(keyStage).toBeHidden();
  await app.getByLabel("API key").fill("right-key");
  await app.getByLabel("Base URL").pressSequentially(server.baseUrl);
  await press(app, "Check the connection");
  await expect(app.locator(".notice")).toContainText("Questions now go to");
  expect((await app.evaluate(() => limpid.ask("Hello"))).answer).toBe("Hello.");
});

test("a saved lesson keeps its table's fault, and the remedy for it", async ({
  app,
  browser,
  site,
}) => {
  await app.evaluate(() => limpid.clear());
  await addFiles(app, [["dishes.csv", "dish,allergen\nSatay,peanuts\nRice,none"]]);
  await app.evaluate(() => (location.hash = "#/document?id=dishes.csv"));
  await press(app, "Fields");
  await app.getByRole("checkbox", { name: "allergen" }).uncheck();
  await press(app, "Save");
  await expect
    .poll(async () => (await search(app, "peanuts")).findings[0]?.code)
    .toBe("field_not_searchable");
  await goTo(app, "Learn");
  await press(app, "Save this workspace as a lesson");
  await fill(app, { Question: "Which has peanuts?", "Words that the answer must have": "Sate" });
  await press(app, "Save the lesson");
  await expect(app.getByRole("dialog")).toContainText("no answer could say it");
  await fill(app, { "Words that the answer must have": "Satay" });
  const lesson = await savedBy(app, "Save the lesson");

  const page = await open(await browser.newPage(), `${site.url}#/learn`);
  await chooseFiles(page, "Open a lesson file", lesson);
  await press(page, "Ask: Which has peanuts?");
  await page.getByText("Show the diagnosis").click();
  await page
    .locator(".turn .finding")
    .getByRole("button", { name: /searchable/ })
    .click();
  await expect(page.getByText("Goal met", { exact: true })).toBeVisible();
  await page.close();
});

test("a projector can open a conversation, and a phone held sideways can read one", async ({
  app,
}) => {
  await answered(app, "When can I see the northern lights?");
  await app.setViewportSize({ width: 740, height: 340 });
  expect((await app.locator(".turns").boundingBox()).height).toBeGreaterThan(180);
  await app.setViewportSize({ width: 1280, height: 720 });
  await goTo(app, "Learn");
  await app.getByLabel(/Presentation/).check();
  await goTo(app, "Ask");
  await press(app, "Conversations");
  await expect(
    app.getByRole("dialog").getByRole("link", { name: /northern lights/ }),
  ).toBeVisible();
});

test("a projector shows a waiting call whole", async ({ app }) => {
  await app.setViewportSize({ width: 1280, height: 720 });
  await goTo(app, "Learn");
  await app.getByLabel(/Presentation/).check();
  await app.locator('a[href*="approval"]').click();
  await app.getByRole("button", { name: /^Ask:/ }).click();
  await expect(app.locator(".approval strong")).toBeInViewport();
  await expect(app.getByRole("button", { name: "Allow" })).toBeInViewport();
});

test("a web page can be cancelled, and a pack dropped anywhere opens under a name of its own", async ({
  app,
}) => {
  const silent = await listen(() => {});
  await goTo(app, "Library");
  await press(app, "Add a web page");
  await app.getByLabel("Address").fill(silent.origin);
  await app.keyboard.press("Enter");
  await press(app, "Cancel");
  await expect(app.getByRole("progressbar", { name: "Import" })).toBeHidden();
  silent.close();

  const dataTransfer = await app.evaluateHandle(async () => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([await limpid.exportPack()], "mine.limpid"));
    return transfer;
  });
  await app.getByRole("heading", { name: "Library" }).dispatchEvent("drop", { dataTransfer });
  await expect(app.locator(".notice")).toContainText("Opened “Sample (2)”");
});

test("editing a question stops its run, a citation closes with its view, and a filter outlasts Back", async ({
  app,
  model,
}) => {
  await answered(app, "When can I see the northern lights?");
  await app.locator(".answer").getByRole("button", { name: "[1]" }).click();
  await expect(app.getByRole("dialog")).toBeVisible();
  await app.evaluate(() => (location.hash = "#/search?q=the"));
  await expect(app.getByRole("dialog")).toBeHidden();

  await app.getByText("Filters", { exact: true }).click();
  await app.getByLabel("Only in this folder or document").fill("travel/kyoto.md");
  await app.locator(".hit a", { hasText: "Kyoto" }).first().click();
  await app.goBack();
  await expect(app.getByText("Filters (in use)")).toBeVisible();

  const server = await model([
    { ...stream(event({ content: "Half" })), hang: true },
    says("Hello."),
  ]);
  await app.evaluate(() => (location.hash = "#/ask"));
  await askInPage(app, "Hello");
  await expect(app.locator(".answer").last()).toHaveText("Half");
  await press(app.locator(".turn").last(), "Edit the question");
  await press(app.getByRole("dialog"), "Ask again");
  await expect.poll(() => server.requests[0].closed).toBe(true);
});

test("a deleted question leaves the totals and can be put back, and Chinese readers are told of the built-in tools", async ({
  app,
}) => {
  await app.evaluate(() => (location.hash = "#/questions"));
  for (const Question of ["When can I see the northern lights?", "Who won?"]) {
    await press(app, "Add a question");
    await fill(app.getByRole("dialog"), { Question, "Its id or name": "travel/tromso.md" });
    await press(app, "Add");
  }
  await press(app, "Run them all");
  await expect(app.getByText("1 of 2 reached")).toBeVisible();
  await press(app, "Delete “Who won?”");
  await expect(app.getByText("1 of 1 reached")).toBeVisible();
  await press(app, "Undo");
  await expect(app.locator(".checklist")).toContainText("Who won?");

  await goTo(app, "Tools");
  await press(app, "中文");
  await expect(app.locator(".tools > li", { hasText: "calculate" })).toContainText("计算算式");
});
