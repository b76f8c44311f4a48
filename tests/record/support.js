// What the recorders share.
import { chromium } from "@playwright/test";
import { writeFileSync } from "node:fs";
import { LAUNCH, ready } from "../../.dev/chromium.mjs";

export async function openPage(url) {
  const browser = await chromium.launch(LAUNCH);
  const page = await browser.newPage({ locale: "en-GB" });
  await page.goto(url);
  await ready(page);
  return { browser, page };
}

export async function saveDownload(page, button, path) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: button }).click(),
  ]);
  await download.saveAs(path);
}

export async function savePack(page, path) {
  await page.getByRole("button", { name: /^Workspace:/ }).click();
  await page.getByRole("button", { name: "Export this workspace" }).click();
  await page.getByLabel("Include conversations").check();
  await saveDownload(page, "Save the pack", path);
}

export async function saveStorage(page, path) {
  const stored = await page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const [{ name, version }] = await indexedDB.databases();
    const store = (await done(indexedDB.open(name))).transaction("entries").objectStore("entries");
    const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    const encoded = values.map((bytes) =>
      btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")),
    );
    const entries = Object.fromEntries(keys.map((key, at) => [key, encoded[at]]));
    return {
      name,
      version,
      localStorage: { ...localStorage },
      sessionStorage: { ...sessionStorage },
      entries,
    };
  });
  writeFileSync(path, `${JSON.stringify(stored, null, 1)}\n`);
}
