// The agent's views and dialogs, for views.spec.js. They go on from the sample's settings, with a server's form showing.
import { chooseFiles, savedBy } from "./fixtures.js";
import { listen } from "../../../.dev/serve.mjs";
import { json, says, scriptedServer } from "./scripted.js";
import { answered, press, wordsIn } from "./agent.js";

const t = async (page, english) =>
  wordsIn(await page.locator("html").getAttribute("lang"))(english);
const click = async (page, english) =>
  page
    .getByRole("button", { name: await t(page, english), exact: true })
    .last()
    .click();

async function show(page, route) {
  await page.keyboard.press("Escape");
  await page.evaluate((route) => (location.hash = `#/${route}`), route);
}

async function askAnew(page, strategy, question) {
  await show(page, "ask");
  await page.locator(".welcome").waitFor();
  await click(page, strategy);
  return answered(page, question);
}

export const AGENT_VIEWS = {
  async connection(page) {
    const withoutCors = await listen((request, response) => response.end());
    await page.locator("main form input").first().fill(`${withoutCors.origin}/v1`);
    await click(page, "Check the connection");
    await page.locator(".checklist .finding").scrollIntoViewIfNeeded();
    withoutCors.close();
    return page.locator(".checklist .finding");
  },
  plan: async (page) =>
    (await askAnew(page, "Plan", "Which flights go to Kyoto, and where are the bicycels?")).locator(
      ".checklist",
    ),
  check: async (page) =>
    (await askAnew(page, "Check", "When can I see the northern lights?")).locator(".checklist"),
  async comparison(page) {
    await page.evaluate(() =>
      limpid.addDocuments([
        { id: "satay", title: "Satay", text: "Grilled skewers.", allergens: "peanuts" },
      ]),
    );
    await (await askAnew(page, "Direct", "What has peanuts?")).locator(".finding .button").click();
    return page.locator("dialog .primary");
  },
  async questions(page) {
    await page.locator("dialog .primary").click();
    await page.locator(".notice").waitFor();
    await show(page, "questions");
    await click(page, "Run them all");
    return page.locator(".checklist .done");
  },
  async options(page) {
    await show(page, "ask");
    await click(page, "Options");
    await page
      .locator("dialog textarea")
      .fill(
        '{"type": "object", "properties": {"answer": {"type": "string"}, "sources": {"type": "array", "items": {"type": "string"}}}}',
      );
    return page.locator("dialog textarea");
  },
  async structured(page) {
    await click(page, "Save");
    return (await answered(page, "How do I get a seat on tram 28?")).locator(".output");
  },
  async replay(page) {
    await page.locator(".step").click();
    const run = await savedBy(page, await t(page, "Export this run"));
    await show(page, "replay");
    await chooseFiles(page, await t(page, "Open a run"), run);
    await page.getByRole("slider").press("End");
    return page.locator(".output");
  },
  async "why-not"(page) {
    await show(page, "document?id=travel/tromso.md");
    await page.locator(".why-not").first().click();
    await page.locator("dialog input").fill("tram tickets");
    return page.locator("dialog .finding").first();
  },
  async tools(page) {
    await show(page, "tools");
    return page.locator(".tools li").first();
  },
  async runner(page) {
    await press(page.locator(".tools li").nth(1), await t(page, "Run by hand"));
    await page.locator("dialog select").first().selectOption({ index: 1 });
    await click(page, "Run");
    return page.locator("dialog .code");
  },
  async editor(page) {
    await show(page, "tools?id=find_flights");
    await page.locator("dialog textarea").first().fill("");
    return page.locator("dialog .finding");
  },
  async learn(page) {
    await show(page, "learn");
    return page.locator(".lessons");
  },
  async author(page) {
    await click(page, "Save this workspace as a lesson");
    return page.locator("dialog form");
  },
  async lesson(page) {
    await show(page, "lesson?id=mcp");
    return page.locator(".lesson .primary");
  },
  async servers(page) {
    await show(page, "tools");
    await click(page, "Connect");
    await page.locator(".panel summary").click();
    return page.locator(".panel .code");
  },
  async approval(page) {
    await show(page, "ask");
    await page.locator(".lesson .primary").click();
    return page.locator(".approval");
  },
  async "searched-first"(page) {
    await click(page, "Refuse");
    await page.locator(".byline").last().waitFor();
    const server = await scriptedServer(({ body }) =>
      body.tools
        ? json({ error: "small does not support tools" }, 400)
        : says("The ferry leaves at noon."),
    );
    await page.evaluate(async (baseUrl) => {
      await limpid.addDocuments([
        { id: "ferry", title: "Ferry", text: "The ferry leaves at noon." },
      ]);
      await limpid.configure({ endpoint: { baseUrl, model: "small" } });
      await limpid.ask("When does the ferry leave?", { tools: ["search_knowledge"] });
    }, server.baseUrl);
    server.close();
    return page.locator(".attached .cite");
  },
  async learned(page) {
    await show(page, "settings");
    await page.locator("main form summary").first().click();
    await page.locator("main form .panel").evaluate((panel) => panel.scrollIntoView());
    return page.locator("main form .panel");
  },
  async "saved-servers"(page) {
    await page.locator("ul.servers").evaluate((list) => list.scrollIntoView({ block: "center" }));
    return page.locator("ul.servers li");
  },
  async unsupported(page) {
    await page.evaluate(() => (location.hash = "#/lesson?id=changed-number"));
    await page.locator(".lesson:has(.simulated-server) .primary").click();
    await page.locator(".turn .byline").waitFor();
    await page.locator(".turn details.fold > summary").first().click();
    return page.locator(".finding .path");
  },
};
