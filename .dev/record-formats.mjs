// Records what dist/ stores and exports, as the samples that later versions must still open.
// Usage: CHROMIUM=PATH node .dev/record-formats.mjs tests/formats/vN
import { chromium } from "@playwright/test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { LAUNCH, ready } from "./chromium.mjs";
import { listen, staticFiles } from "./serve.mjs";

const folder = process.argv[2];
// Without `recursive`, so that an existing sample is never recorded over.
mkdirSync(folder);
const files = staticFiles("dist", "/team/limpid/");
const server = await listen(async (request, response) => {
  if (request.method !== "POST") return files(request, response);
  // A simulated embedder, which counts the vowels.
  const { input } = /** @type {{input: string[]}} */ (await json(request));
  response.end(JSON.stringify({ data: input.map((text) => ({ embedding: [..."aeiou"].map((vowel) => text.split(vowel).length) })) }));
});
const browser = await chromium.launch(LAUNCH);
const page = await browser.newPage({ locale: "en-GB" });
await page.goto(`${server.origin}/team/limpid/`);
await ready(page);

/** @param {string} button @param {string} name */
async function save(button, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: button }).click()]);
  await download.saveAs(join(folder, name));
}

await page.evaluate(async (pdf) => {
  await limpid.addFiles([new File([new Uint8Array(pdf)], "library.pdf"), new File(["sku,name\nA-1,Hinge"], "parts.csv")]);
  await limpid.addDocuments([{ id: "ferry", title: "Ferry", text: "It sails at noon.", deck: 2 }, { id: "gone", text: "Removed" }]);
  await limpid.removeDocuments(["gone"]);
  await limpid.configure({ instructions: "Be brief.", maxSteps: 4, weights: { keyword: 0.9 }, embedder: { kind: "endpoint", baseUrl: globalThis.location.origin, model: "vowels" } });
  await limpid.idle();
  await limpid.configure({ embedder: null });
  await limpid.callTool("remember", { text: "I travel by bicycle." });
  const { conversation } = await limpid.ask("When does the ferry sail?", { strategy: "check" });
  await limpid.ask("When can I see the northern lights?", { conversation, strategy: "plan" });
}, [...readFileSync("tests/documents/library-predefined-cmap.pdf")]);
await page.getByRole("button", { name: "Save as a question" }).click();
await page.getByText("Added to the saved questions").waitFor();
await save("Export this run", "run.json");

await page.getByRole("button", { name: /^Workspace:/ }).click();
await page.getByRole("button", { name: "Export this workspace" }).click();
await page.getByLabel("Include conversations").check();
await save("Save the pack", "pack.limpid");

await page.getByRole("link", { name: "Learn" }).click();
await page.getByRole("button", { name: "Save this workspace as a lesson" }).click();
await page.getByLabel("Question", { exact: true }).fill("When does the ferry sail?");
await page.getByLabel("The id of the document to cite").fill("ferry");
await save("Save the lesson", "lesson.json");

await page.evaluate(() => limpid.configure({ endpoint: { baseUrl: "https://models.example/v1", model: "stored-model", api: "responses" } }));
const stored = await page.evaluate(async () => {
  /** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const [{ name = "", version }] = await globalThis.indexedDB.databases();
  const entries = (await done(globalThis.indexedDB.open(name))).transaction("entries").objectStore("entries");
  const [keys, values] = await Promise.all([done(entries.getAllKeys()), done(entries.getAll())]);
  const encoded = values.map((bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")));
  return { name, version, localStorage: { ...globalThis.localStorage }, entries: Object.fromEntries(keys.map((key, at) => [key, encoded[at]])) };
});
writeFileSync(join(folder, "browser.json"), `${JSON.stringify(stored, null, 1)}\n`);
await browser.close();
server.close();
