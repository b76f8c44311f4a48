// Records what dist/ stores and exports when runs go wrong, with a server, keys, custom tools and MCP.
// Usage: CHROMIUM=PATH node tests/record/troubles.js tests/formats/vN/troubles
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listen, staticFiles } from "../../.dev/serve.mjs";
import { TROUBLES, ask, prepare } from "../browser/support/troubles.js";
import { openPage, saveDownload, savePack, saveStorage } from "./support.js";

const folder = process.argv[2];
// Without `recursive`, so that an existing sample is never recorded over.
mkdirSync(folder);
const site = await listen(staticFiles("dist", "/team/limpid/"));
const { browser, page } = await openPage(`${site.origin}/team/limpid/`);
const press = (name) => page.getByRole("button", { name, exact: true }).click();
const fill = (name, text) => page.getByRole("textbox", { name, exact: true }).fill(text);
const goTo = (view) => page.evaluate((view) => (location.hash = `#/${view}`), view);
const server = await prepare(page);

const outcomes = {};
for (const [name, trouble] of Object.entries(TROUBLES)) {
  const { status, answer, findings } = (await ask(page, server, trouble)).run;
  outcomes[name] = { question: trouble.question, status, answer, findings };
  await saveDownload(page, "Export this run", join(folder, `run-${name}.json`));
}
writeFileSync(join(folder, "outcomes.json"), `${JSON.stringify(outcomes, null, 1)}\n`);

async function askOnPage(question) {
  server.play(TROUBLES.allowed.replies);
  await page.getByRole("link", { name: "New conversation" }).last().click();
  await fill("Your question", question);
  await page.keyboard.press("Enter");
  await page.locator(".approval").waitFor();
}
await askOnPage("Book with other arguments");
await fill("Arguments, which you may edit", '{"destination": "Lisbon", "month": "June"}');
await press("Allow");
await page.locator(".byline").waitFor();
await saveDownload(page, "Export this run", join(folder, "run-edited.json"));

await goTo("questions");
await press("Add a question");
await fill("Question", TROUBLES.findings.question);
await fill("Its id or name", "ferry");
await press("Add");
server.play(TROUBLES.findings.replies);
await press("Run them all");
await page.getByText("0 of 1 reached").waitFor();
await saveDownload(page, "Export", join(folder, "questions.json"));

// None of the addresses below is contacted. Their ports and capitals are not in a URL's normal form.
await goTo("tools");
await press("New tool");
await fill("Name", "get_tides");
await fill("Description", "Gives the times of high water.");
await page.getByLabel("It answers by").selectOption({ label: "An HTTP request" });
await fill("Address", "https://Tides.example:443/today");
await fill("Headers, one to a line", "Authorization: Bearer {secret}");
await page.getByRole("dialog").getByLabel("Secret", { exact: true }).fill("sample-tool-secret");
await page.getByRole("dialog").getByLabel("Keep the key on this device instead").check();
await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
await page.locator(".tools > li", { hasText: "get_tides" }).getByLabel("Needs approval").uncheck();
await page.getByLabel("current_time", { exact: true }).uncheck();
await page.evaluate(async () => {
  await limpid.configure({
    web: { search: "tavily", apiKey: "sample-search-key", reader: "direct" },
  });
  await limpid.configure({
    remoteIndex: {
      kind: "opensearch",
      url: "https://索引.example",
      index: "manuals",
      apiKey: "sample-index-key",
    },
  });
  await limpid.configure({ remoteIndex: null });
});

await goTo("ask");
await askOnPage("Book and wait");
await savePack(page, join(folder, "pack.limpid"));
await saveStorage(page, join(folder, "browser.json"));
await browser.close();
server.close();
site.close();
