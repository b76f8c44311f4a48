import { answered, fill, lastMessage, lines, press, saysJson, toolNames } from "./support/agent.js";
import { askInPage, expect, test } from "./support/fixtures.js";
import { calls, json, says } from "./support/scripted.js";

const search = (query) => ({
  goal: `Read about ${query}`,
  tool: "search_knowledge",
  arguments: { query },
});

test("a plan is a live checklist, gains a second round, and falls back visibly when it is unusable", async ({
  app,
  model,
}) => {
  await app.evaluate(() =>
    limpid.registerTool({
      name: "get_tides",
      description: "Gives the tides.",
      parameters: { type: "object" },
      run: () => new Promise((resolve) => (window.finish = resolve)),
    }),
  );
  const server = await model([
    saysJson({
      steps: [
        search("northern lights"),
        { goal: "Get the tides", tool: "get_tides", arguments: {} },
      ],
    }),
    saysJson({ sufficient: false, missing: "The trams.", steps: [search("tram 28")] }),
    saysJson({ sufficient: true }),
    says("Go in winter [1]."),
    says("I would rather not plan."),
    calls(["search_knowledge", { query: "tram 28" }]),
    says("Board early [1]."),
  ]);
  await press(app, "Plan");
  await askInPage(app, "Compare Tromsø with Lisbon");
  const plan = app.getByRole("region", { name: "Plan" });
  await expect
    .poll(() => lines(plan))
    .toEqual([
      "done: Read about northern lights search_knowledge",
      "working: Get the tides get_tides",
    ]);
  await app.evaluate(() => window.finish("High at noon"));
  await expect(app.locator(".answer")).toContainText("Go in winter");
  expect((await lines(plan)).slice(2)).toEqual([
    "doubtful: The evidence does not suffice. The trams.",
    "done: Read about tram 28 search_knowledge",
    "done: The evidence suffices.",
  ]);
  expect(lastMessage(server.requests[0]).content).toMatch(/# Next: plan.*get_tides/s);
  expect(lastMessage(server.requests[1]).content).toContain("# Next: judge");
  expect(lastMessage(server.requests[3]).content).toMatch(
    /late September.*High at noon.*Martim Moniz/s,
  );
  expect(toolNames(server.requests[3])).toEqual([]);
  await expect(app.locator(".finding")).toHaveCount(0);

  await app.getByRole("link", { name: "New conversation" }).click();
  await expect(app.locator(".welcome")).toBeVisible();
  const turn = await answered(app, "How do I get on the tram?");
  await expect(plan.locator(".doubtful")).toHaveCount(1);
  await expect(turn.locator(".finding code")).toHaveText("strategy_degraded");
  await expect(turn.locator(".answer")).toContainText("Board early");
  expect(toolNames(server.requests[5])).toContain("search_knowledge");
});

test("a check searches again for each claim, shows the verdicts and revises the answer", async ({
  app,
  model,
}) => {
  const claims = {
    "The lights begin in September.": "northern lights season",
    "The lights end in June.": "northern lights March",
    "Unicorns graze there.": "unicorns",
  };
  const server = await model([
    calls(["search_knowledge", { query: "northern lights" }]),
    says("From September to June [1], among unicorns."),
    saysJson({ claims: Object.entries(claims).map(([claim, query]) => ({ claim, query })) }),
    saysJson({
      verdicts: ["supported", "contradicted", "not_found"].map((verdict, at) => ({
        claim: at + 1,
        verdict,
        cites: at < 2 ? [1] : [],
      })),
    }),
    says("From September to March [1]."),
  ]);
  await press(app, "Check");
  const turn = await answered(app, "When can I see the northern lights?");
  await expect(turn.locator(".answer")).toHaveText(/^From September to March/);
  const verdicts = turn.getByRole("region", { name: "The claims of the draft, checked" });
  expect(await lines(verdicts)).toEqual([
    "done: The lights begin in September. [1]",
    "failed: The lights end in June. [1]",
    "doubtful: Unicorns graze there.",
  ]);
  // A request without tools has the calls as text.
  const said = server.requests[3].body.messages.map(({ content }) => content).join();
  const searched = [...said.matchAll(/search_knowledge (\{.*\})/g)].map(
    ([, sent]) => JSON.parse(sent).query,
  );
  expect(searched).toEqual(["northern lights", ...Object.values(claims)]);
  expect(lastMessage(server.requests[4]).content).toContain("# Next: revise");
  await verdicts.getByRole("button", { name: "[1]" }).first().click();
  await expect(app.getByRole("dialog")).toContainText("late September");
});

test("a structured answer works with tools, is repaired, and survives a server that refuses the field", async ({
  app,
  model,
}) => {
  const flight = {
    type: "object",
    properties: { flight: { type: "string" }, fare: { type: "number" } },
    required: ["flight", "fare"],
  };
  async function useSchema(text) {
    await app.getByRole("button", { name: /^Options/ }).click();
    await fill(app, { "JSON Schema of the answer": text });
    await press(app, "Save");
  }
  const server = await model([
    calls(["find_flights", { destination: "Lisbon", origin: "London" }]),
    saysJson([{ flight: "LP 101", fare: "cheap" }]),
    saysJson([
      { flight: "LP 101", fare: 95 },
      { flight: "LP 107", fare: 120 },
    ]),
    says("LP 101."),
    json({ error: { message: "response_format is not supported by this model" } }, 400),
    saysJson({ flight: "LP 101", fare: 95 }),
  ]);
  await useSchema("{type: object}");
  await expect(app.getByRole("dialog")).toContainText("This is not valid JSON");
  await app.keyboard.press("Escape");
  await useSchema(JSON.stringify({ type: "array", items: flight }));
  const table = await answered(app, "Which flights go from London to Lisbon?");
  await expect(table.getByRole("row")).toHaveText(["flightfare", "LP 10195", "LP 107120"]);
  expect(server.requests[0].body.response_format).toBeUndefined();
  expect(server.requests[2].body.response_format.json_schema.schema).toEqual({
    type: "array",
    items: flight,
  });
  expect(toolNames(server.requests[0])).toContain("find_flights");
  expect(lastMessage(server.requests[2]).content).toMatch(/# Next: repair.*fare/s);
  await expect(app.locator(".timeline")).toContainText(
    /does not fit its schema.*repaired its answer/,
  );

  await useSchema(JSON.stringify(flight));
  const card = await answered(app, "Which is cheapest?");
  await expect(card.locator("dt, dd")).toHaveText(["flight", "LP 101", "fare", "95"]);
  expect(server.requests.slice(4).map(({ body }) => "response_format" in body)).toEqual([
    true,
    false,
  ]);
  expect(server.requests[5].body.messages[0].content).toContain(JSON.stringify(flight));
});
