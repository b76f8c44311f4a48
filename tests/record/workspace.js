// Records what dist/ stores and exports, as the samples that later versions must still open.
// Usage: CHROMIUM=PATH node tests/record/workspace.js tests/formats/vN
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { listen, staticFiles } from "../../.dev/serve.mjs";
import { openPage, saveDownload, savePack, saveStorage } from "./support.js";

const folder = process.argv[2];
// Without `recursive`, so that an existing sample is never recorded over.
mkdirSync(folder);
const files = staticFiles("dist", "/team/limpid/");
const server = await listen(async (request, response) => {
  if (request.method !== "POST") return files(request, response);
  // A simulated embedder, which counts the vowels.
  const { input } = await json(request);
  response.end(
    JSON.stringify({
      data: input.map((text) => ({
        embedding: [..."aeiou"].map((vowel) => text.split(vowel).length),
      })),
    }),
  );
});
const { browser, page } = await openPage(`${server.origin}/team/limpid/`);
const save = (button, name) => saveDownload(page, button, join(folder, name));

await page.evaluate(
  async (pdf) => {
    await limpid.addFiles([
      new File([new Uint8Array(pdf)], "library.pdf"),
      new File(["sku,name\nA-1,Hinge"], "parts.csv"),
    ]);
    await limpid.addDocuments([
      { id: "ferry", title: "Ferry", text: "It sails at noon.", deck: 2 },
      { id: "gone", text: "Removed" },
    ]);
    await limpid.removeDocuments(["gone"]);
    await limpid.configure({
      instructions: "Be brief.",
      maxSteps: 4,
      weights: { keyword: 0.9 },
      embedder: { kind: "endpoint", baseUrl: globalThis.location.origin, model: "vowels" },
    });
    await limpid.idle();
    await limpid.configure({ embedder: null });
    await limpid.callTool("remember", { text: "I travel by bicycle." });
    const { conversation } = await limpid.ask("When does the ferry sail?", { strategy: "check" });
    await limpid.ask("When can I see the northern lights?", { conversation, strategy: "plan" });
  },
  [...readFileSync("tests/documents/library-predefined-cmap.pdf")],
);
await page.getByRole("button", { name: "Save as a question" }).click();
await page.getByText("Added to the saved questions").waitFor();
await save("Export this run", "run.json");

await savePack(page, join(folder, "pack.limpid"));

await page.getByRole("link", { name: "Learn" }).click();
await page.getByRole("button", { name: "Save this workspace as a lesson" }).click();
await page.getByLabel("Question", { exact: true }).fill("When does the ferry sail?");
await page.getByLabel("The id of the document to cite").fill("ferry");
await save("Save the lesson", "lesson.json");

await page.evaluate(() =>
  limpid.configure({
    endpoint: { baseUrl: "https://models.example/v1", model: "stored-model", api: "responses" },
  }),
);
await saveStorage(page, join(folder, "browser.json"));
await browser.close();
server.close();
