// What each released version stored or exported must open, whole. .dev/record-formats.mjs made the samples.
import { readdirSync } from "node:fs";
import { chooseFiles, expect, goTo, inProject, open, readJson, search, test } from "./support/fixtures.js";

async function expectWholeWorkspace(page) {
  const { documents, passages, embedded } = await page.evaluate(() => limpid.stats());
  expect([documents, embedded]).toEqual([7, passages]);
  expect((await search(page, "sailing", { filter: { fields: { deck: 2 } } })).hits).toMatchObject([{ documentId: "ferry", text: "It sails at noon." }]);
  expect((await search(page, "hinge")).hits[0].documentId).toBe("parts.csv");
  expect((await page.evaluate(() => limpid.callTool("recall", {}))).value.notes).toEqual(["I travel by bicycle."]);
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

for (const version of readdirSync(inProject("tests/formats"))) {
  const sample = (name) => inProject(`tests/formats/${version}/${name}`);

  test(`browser storage of ${version}`, async ({ page, site }) => {
    await page.goto(`${site.url}sw.js`);
    await page.evaluate(async ({ name, version, entries, localStorage: kept }) => {
      Object.assign(localStorage, kept);
      const opening = indexedDB.open(name, version);
      opening.onupgradeneeded = () => {
        const store = opening.result.createObjectStore("entries");
        for (const [key, value] of Object.entries(entries)) store.put(Uint8Array.from(atob(value), (byte) => byte.charCodeAt(0)), key);
      };
      await new Promise((opened) => (opening.onsuccess = opened));
      opening.result.close();
    }, readJson(`tests/formats/${version}/browser.json`));
    await expectWholeWorkspace(await open(page, site.url));
    await expect(page.getByLabel("Model name")).toHaveValue("stored-model");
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
}
