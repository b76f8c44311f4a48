// What each released version stored or exported must open, whole. The scripts in tests/record made the samples.
import { readdirSync } from "node:fs";
import { staticFiles } from "../../.dev/serve.mjs";
import { press } from "./support/agent.js";
import { report } from "./support/command.js";
import {
  chooseFiles,
  expect,
  goTo,
  inProject,
  open,
  readJson,
  search,
  test,
} from "./support/fixtures.js";

async function expectWholeWorkspace(page) {
  const { documents, passages, embedded } = await page.evaluate(() => limpid.stats());
  expect([documents, embedded]).toEqual([7, passages]);
  expect((await search(page, "sailing", { filter: { fields: { deck: 2 } } })).hits).toMatchObject([
    { documentId: "ferry", text: "It sails at noon." },
  ]);
  expect((await search(page, "hinge")).hits[0].documentId).toBe("parts.csv");
  expect((await page.evaluate(() => limpid.callTool("recall", {}))).value.notes).toEqual([
    "I travel by bicycle.",
  ]);
  expect((await page.evaluate(() => limpid.callTool("list_destinations", {}))).status).toBe("ok");
  await page.getByRole("link", { name: "When does the ferry sail?" }).click();
  await expect(page.locator(".answer")).toContainText(["at noon", "late September"]);
  await goTo(page, "Search");
  await expect(page.getByRole("slider", { name: "Keyword weight" })).toHaveValue("0.9");
  await page.getByRole("searchbox").fill("古籍善本");
  await page.locator(".hit a").first().click();
  await expect(page.locator(".sheet-of-paper canvas")).toBeVisible();
  await page.evaluate(() => (location.hash = "#/questions"));
  await expect(page.locator(".checklist")).toContainText("travel/tromso.md");
  await goTo(page, "Settings");
  await expect(page.getByLabel("Instructions")).toHaveValue("Be brief.");
}

async function restore(page, site, stored) {
  await page.goto(`${site.url}sw.js`);
  await page.evaluate(async ({ name, version, entries, ...kept }) => {
    Object.assign(localStorage, kept.localStorage);
    Object.assign(sessionStorage, kept.sessionStorage);
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      const store = opening.result.createObjectStore("entries");
      for (const [key, value] of Object.entries(entries))
        store.put(
          Uint8Array.from(atob(value), (byte) => byte.charCodeAt(0)),
          key,
        );
    };
    await new Promise((opened) => (opening.onsuccess = opened));
    opening.result.close();
  }, stored);
}

async function expectTroubles(page, outcomes) {
  for (const { question, findings } of Object.values(outcomes)) {
    await page.getByRole("link", { name: question, exact: true }).click();
    await expect(page.locator(".question")).toHaveText(question);
    await expect(page.locator(".byline")).toContainText("scripted");
    await expect(page.locator(".turn .finding code")).toHaveText(findings.map(({ code }) => code));
  }
  await page.getByRole("link", { name: "Book and wait", exact: true }).click();
  await expect(page.locator(".approval")).toContainText("book_trip");
  await page.evaluate(() => (location.hash = "#/questions"));
  await expect(page.locator(".checklist")).toContainText("field_not_searchable");
  await goTo(page, "Tools");
  await expect(page.getByLabel("get_tides", { exact: true })).toBeChecked();
  await expect(page.getByLabel("current_time", { exact: true })).not.toBeChecked();
  await expect(page.getByLabel("canteen_menu", { exact: true })).toBeChecked();
}

for (const version of readdirSync(inProject("tests/formats"))) {
  const sample = (name) => inProject(`tests/formats/${version}/${name}`);

  test(`browser storage of ${version}`, async ({ page, site }) => {
    await restore(page, site, readJson(`tests/formats/${version}/browser.json`));
    await expectWholeWorkspace(await open(page, site.url));
    await expect(page.getByLabel("Model name")).toHaveValue("stored-model");
  });

  test(`the files of ${version} can be read again, and keep their titles`, async ({
    page,
    site,
  }) => {
    await restore(page, site, readJson(`tests/formats/${version}/browser.json`));
    await open(page, `${site.url}#/library`);
    await page.getByRole("button", { name: "Rename “parts”" }).click();
    await page.getByLabel("Title").fill("Spares");
    await page.keyboard.press("Enter");
    await expect(page.locator(".rows")).toContainText("Spares");
    await page.getByRole("button", { name: "Read 2 files again" }).click();
    await expect(page.locator(".report")).toContainText(/^0 added.* 0 not readable/);
    await expect(page.getByRole("button", { name: /files? again/ })).toBeHidden();
    expect((await search(page, "hinge")).hits[0].title).toBe("Spares");
  });

  test(`a pack, an exported run and a lesson of ${version}`, async ({ app }) => {
    await app.getByRole("button", { name: /^Workspace:/ }).click();
    await chooseFiles(app, "Open a pack", sample("pack.limpid"));
    await expect(app.getByText("as a new workspace")).toBeVisible();
    await expectWholeWorkspace(app);

    await app.evaluate(() => (location.hash = "#/replay"));
    await chooseFiles(app, "Open a run", sample("run.json"));
    await app.getByRole("slider", { name: "Event" }).press("End");
    await expect(app.locator(".turn")).toContainText(/The evidence suffices.*late September/s);

    await goTo(app, "Learn");
    await chooseFiles(app, "Open a lesson file", sample("lesson.json"));
    await app.getByRole("button", { name: "Ask: When does the ferry sail?" }).click();
    await expect(app.getByText("Goal met", { exact: true })).toBeVisible();
  });

  const outcomes = readJson(`tests/formats/${version}/troubles/outcomes.json`);
  const tides = (page) => page.locator(".tools > li", { hasText: "get_tides" });

  test(`stored runs that went wrong, tools and keys of ${version}`, async ({ page, site }) => {
    await restore(page, site, readJson(`tests/formats/${version}/troubles/browser.json`));
    await expectTroubles(await open(page, site.url), outcomes);
    await expect(tides(page).getByLabel("Needs approval")).not.toBeChecked();
    await expect(page.getByLabel("API key")).toHaveValue("sample-search-key");
    for (const [name, label, key] of [
      ["get_tides", "Secret", "sample-tool-secret"],
      ["campus", "Bearer token, if it needs one", "sample-mcp-token"],
    ]) {
      await press(page, `Edit “${name}”`);
      await expect(page.getByRole("dialog").getByLabel(label, { exact: true })).toHaveValue(key);
      await page.keyboard.press("Escape");
    }
    await goTo(page, "Settings");
    await expect(page.getByLabel("API key")).toHaveValue("sample-chat-key");
    await page.getByText("Set up a remote index").click();
    await expect(page.getByLabel("A key that can only search")).toHaveValue("sample-index-key");

    await page.evaluate(() => limpid.configure({ endpoint: null }));
    await page.getByRole("link", { name: outcomes.findings.question }).click();
    await press(page, "Make “captain” searchable and ask again");
    await expect.poll(async () => (await search(page, "Ingrid")).status).toBe("hits");
  });

  test(`a pack of runs that went wrong, of ${version}`, async ({ app }) => {
    await app.getByRole("button", { name: /^Workspace:/ }).click();
    await chooseFiles(app, "Open a pack", sample("troubles/pack.limpid"));
    await expect(app.getByText("as a new workspace")).toBeVisible();
    await expectTroubles(app, outcomes);
    await expect(tides(app).getByLabel("Needs approval")).toBeChecked();
  });

  test(`a published site and an embedding model of ${version}`, async ({ page, site }) => {
    const recorded = readJson(`tests/formats/${version}/site/search.json`).hits;
    const expected = recorded.map(({ id, explanation }) => ({
      id,
      explanation: { cosine: expect.closeTo(explanation.cosine, 4) },
    }));
    expect((await report("search", sample("site"), "ferry at noon")).hits).toMatchObject(expected);

    const [ofApp, ofSample] = [site.serve, staticFiles(sample("site"), "/old/")];
    site.serve = (request, response) =>
      (request.url.startsWith("/old/") ? ofSample : ofApp)(request, response);
    await open(page, `${site.url}?pack=/old/pack/pack.json`);
    await page.evaluate(() =>
      limpid
        .configure({ embedder: { kind: "local", url: "/old/model" } })
        .then(() => limpid.idle()),
    );
    expect((await search(page, "ferry at noon")).hits).toMatchObject(expected);
  });
}

test("the default embedding model is still the one that made users' vectors", () => {
  expect(readJson("dist/model/model.json")).toEqual(
    readJson("tests/formats/v1/site/default-model.json"),
  );
});
