// Records the pieces of three logs: one answered, one whose stream broke, and one cut off by a reload.
// Usage: node tests/record/logs.js SITE_URL FILE
import { readFileSync, writeFileSync } from "node:fs";
import { calls, event, says, scriptedServer, stream } from "../browser/support/scripted.js";
import { openPage, saveStorage } from "./support.js";

const [url, file] = process.argv.slice(2);
const server = await scriptedServer(({ body }) => {
  const last = body.messages.at(-1);
  if (last.role === "tool") return says("At noon [1].");
  if (last.content.endsWith("ferry?")) return calls(["search_knowledge", { query: "ferry" }]);
  if (last.content.endsWith("Break"))
    return { ...stream(event({ content: "The stream br" })), abort: true };
  return { ...stream(event({ content: "Cut off by a rel" })), hang: true };
});
const { browser, page } = await openPage(url);
await page.evaluate(async (baseUrl) => {
  await limpid.clear();
  await limpid.addDocuments([{ id: "ferry", text: "The ferry leaves at noon." }]);
  await limpid.configure({ endpoint: { baseUrl, model: "scripted" }, instructions: "Be brief." });
  const tools = ["search_knowledge"];
  const { conversation } = await limpid.ask("When is the ferry?", { tools });
  await limpid.ask("Break", { conversation, tools });
  limpid.ask("Hang", { conversation, tools });
}, server.baseUrl);
await page.waitForTimeout(2000);
await saveStorage(page, file);
const logs = Object.entries(JSON.parse(readFileSync(file, "utf8")).entries).filter(([key]) =>
  key.includes("/runs/"),
);
writeFileSync(file, `[\n${logs.map(([, piece]) => Buffer.from(piece, "base64")).join(",\n")}\n]\n`);
await browser.close();
server.close();
