import { listen } from "../../.dev/serve.mjs";
import { answered, fill, lines, press } from "./support/agent.js";
import { askInPage, chooseFiles, expect, goTo, open, savedBy, test } from "./support/fixtures.js";
import { calls, json, says, scriptedServer } from "./support/scripted.js";

test("a failure shows its path and evidence, is mended beside its first run, and becomes a saved question", async ({
  app,
}) => {
  await app.evaluate(() =>
    limpid.addDocuments([
      { id: "satay", title: "Chicken satay", text: "Grilled skewers.", allergens: "peanuts" },
    ]),
  );
  const turn = await answered(app, "What has peanuts?");
  await expect(turn.locator(".path .broken")).toHaveText("Index: broken");
  await turn.getByText("Evidence · Index").click();
  await expect(turn.locator(".evidence")).toContainText(/was “What has peanuts\?”.*“peanuts?” 0/);
  await press(turn, "Make “allergens” searchable and ask again");
  await expect(app.getByRole("region", { name: "Before" })).toContainText("field_not_searchable");
  const after = app.getByRole("region", { name: "After" });
  await expect(after.locator(".answer")).toContainText("peanuts");
  await press(after, "Save as a question");
  await expect(app.locator(".notice")).toContainText("Added to the saved questions");

  await goTo(app, "Search");
  await app.getByRole("link", { name: "Saved questions" }).click();
  await press(app, "Add a question");
  await press(app, "Add");
  await expect(app.getByRole("dialog")).toContainText(
    "Give both the question and what it should reach",
  );
  await fill(app, { Question: "Which flights go to Kyoto?", "Its id or name": "find_flights" });
  await app.getByLabel("It should reach").selectOption("A tool");
  await press(app, "Add");
  await press(app, "Run them all");
  await expect(app.getByText("2 of 2 reached (100%), 0 with a warning")).toBeVisible();
  await app.evaluate(() => limpid.removeDocuments(["satay"]));
  await press(app, "Run them all");
  await expect(app.getByText("The run before: 2 of 2 reached")).toBeVisible();
  await expect(app.locator(".checklist > .failed")).toContainText(
    /What has peanuts\?.*worse \(was rank 1\).*no_match/,
  );
  expect(await lines(app)).toEqual([
    "failed: What has peanuts? → satay",
    "done: Which flights go to Kyoto? → find_flights",
  ]);
});

test("any passage says why a query missed it, and step mode pauses before each effect", async ({
  app,
  model,
  site,
}) => {
  await app.goto(`${site.url}#/document?id=travel/tromso.md`);
  await press(app.locator(".passage", { hasText: "late September" }), "Why not this passage?");
  const dialog = app.getByRole("dialog");
  await fill(dialog, { Query: "tram tickets" });
  await expect(dialog).toContainText(
    /It does not score at all.*lacks these terms of the query: “tram”, “tickets”.*no vectors/,
  );
  await fill(dialog, { Query: "northern lights" });
  await expect(dialog).toContainText("The agent would be given it, at rank 1.");
  await app.keyboard.press("Escape");

  const server = await model([calls(["calculate", { expression: "6*7" }]), says("It is 42.")]);
  await goTo(app, "Ask");
  await press(app, "Options");
  await app.getByLabel("Step mode").check();
  await press(app, "Save");
  await askInPage(app, "Six sevens?");
  for (const [next, requests] of [
    [/Next:.*model/, 0],
    [/Next:.*calculate/, 1],
    [/Next:.*model/, 1],
    [/Next:.*(end|finish)/i, 2],
  ]) {
    await expect(app.locator(".paused")).toContainText(next);
    expect(server.requests).toHaveLength(requests);
    await press(app, "Next step");
  }
  await expect(app.locator(".answer")).toHaveText("It is 42.");
  await expect(app.locator(".paused")).toHaveCount(0);
});

test("the connection check tells a server that is down from CORS, a wrong key and a wrong model", async ({
  app,
  site,
}) => {
  const down = await listen(() => {});
  down.close();
  const closed = await listen((request, response) => response.end("{}"));
  const reply = ({ url, headers, body }) => {
    if (headers.authorization !== "Bearer right")
      return json({ error: { message: "Incorrect API key" } }, 401);
    if (url.endsWith("/models")) return json({ data: [{ id: "small-1" }] });
    if (body.model !== "small-1") return json({ error: { message: "No such model" } }, 404);
    return body.tools ? calls(["get_weather", { city: "Oslo" }]) : says("One, two.");
  };
  const server = await scriptedServer(reply, reply);
  await goTo(app, "Settings");
  await app.getByLabel("Provider").selectOption("Another OpenAI-compatible server");
  for (const [origin, key, name, passed, cause] of [
    [down.origin, "right", "small-1", 0, /[Nn]othing (answers|is running) at/],
    [closed.origin, "right", "small-1", 0, `Access-Control-Allow-Origin: ${site.origin}`],
    [server.origin, "wrong", "small-1", 1, "auth_failed"],
    [server.origin, "right", "small-2", 1, "such as “small-1”"],
    [server.origin, "right", "small-1", 5],
  ]) {
    await fill(app.locator("main form").first(), {
      "Base URL": `${origin}/v1`,
      "API key": key,
      "Model name": name,
    });
    await press(app, "Check the connection");
    if (cause) await expect(app.locator("form .checklist > .failed")).toContainText(cause);
    await expect(app.locator("form .checklist > .done")).toHaveCount(passed);
  }
  [closed, server].forEach((one) => one.close());
});

test("an exported run holds no key, and replays to the same trace and findings in a fresh profile", async ({
  app,
  model,
  browser,
  site,
}) => {
  const server = await model(
    [
      calls(["search_knowledge", { query: "tram 28" }], ["teleport", {}]),
      says("Board early [1], or fly [9]."),
    ],
    { apiKey: "sk-of-the-teacher" },
  );
  await answered(app, "How do I get a seat?");
  const parts = [".item > summary", ".finding", ".path", ".answer", ".turn .source"];
  await expect(app.locator(".finding code")).toHaveText(["unknown_tool", "bad_citation"]);
  const seen = await Promise.all(
    parts.map((part) =>
      app
        .locator(part)
        .evaluateAll((all) => all.map((one) => (one.querySelector("p") ?? one).textContent)),
    ),
  );
  const file = await savedBy(app, "Export this run");
  expect(String(file.buffer)).not.toContain("sk-of-the-teacher");

  const page = await open(await browser.newPage(), `${site.url}#/replay`);
  await chooseFiles(page, "Open a run", file);
  await press(page, "Next event");
  await expect(page.locator(".item")).toHaveText(/Waiting for the model/);
  await page.getByRole("slider", { name: "Event" }).press("End");
  for (const [at, part] of parts.entries())
    await expect(page.locator(part)).toContainText(seen[at]);
  expect(server.requests).toHaveLength(2);
  await page.close();
});
