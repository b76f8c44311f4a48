import { askInPage, expect, test } from "./support/fixtures.js";
import { calls, event, json, registerWeatherTools, says, stream } from "./support/scripted.js";

const ask = (app, question, options) =>
  app.evaluate(([question, options]) => limpid.ask(question, options), [question, options]);
const results = (request) =>
  request.body.messages
    .filter((message) => message.role === "tool")
    .map((message) => message.content);
const search = (query) => ["search_knowledge", { query }];

test("the trace shows the exact request, the arguments, the result and the tokens", async ({
  app,
  model,
}) => {
  const server = await model([calls(search("tram 28")), says("Board early [1].")]);
  await askInPage(app, "How do I get on the tram?");
  await expect(app.locator(".answer")).toHaveText("Board early [1].");

  const trace = app.getByRole("complementary", { name: "Trace" });
  await expect(trace).toContainText("240 tokens in, 14 out");
  await trace.getByText("The model answered").click();
  await trace.getByText("The exact request").click();
  expect(JSON.parse(await trace.locator("pre").textContent())).toEqual(server.requests[1].body);
  await trace.getByText("Searched for “tram 28”").click();
  await trace.getByText("What the model received").click();
  await expect(trace.locator("pre").nth(1)).toContainText("Martim Moniz");
  await trace.getByText("The tool’s schema").click();
  await expect(trace.locator("pre").nth(2)).toContainText("in the language of the documents");
});

test("a passage is sent once a run and keeps its number in a follow-up", async ({ app, model }) => {
  const server = await model([
    calls(search("tram 28"), search("Martim Moniz")),
    says("Early [1]."),
    says("As I said [1]."),
  ]);
  const first = await ask(app, "Tram?");
  expect(
    results(server.requests[1])
      .join()
      .match(/board at Martim Moniz/g),
  ).toHaveLength(1);

  const second = await ask(app, "Again?", { conversation: first.conversation });
  expect(server.requests[2].body.messages.map((message) => message.role).join()).toBe(
    "system,user,assistant,tool,tool,assistant,user",
  );
  expect(second.citations).toEqual(first.citations);
  await expect(app.locator(".question")).toHaveText(["Tram?", "Again?"]);
});

test("the model is told the cause of an empty search and of each mistake", async ({
  app,
  model,
}) => {
  await app.evaluate(() => limpid.clear());
  await app.evaluate(() =>
    limpid.registerTool({
      name: "flaky",
      description: "Prints a label.",
      parameters: {},
      run: () => Promise.reject(new Error("out of ink")),
    }),
  );
  const server = await model([
    calls(search("x"), ["search_knowledge", { query: 5 }], ["serch", {}], ["flaky", {}]),
    says("Nothing."),
  ]);
  const run = await ask(app, "Anything?");

  const told = results(server.requests[1]).map((content) => JSON.parse(content));
  expect(told.map((result) => result.cause)).toEqual([
    "index_empty",
    "bad_arguments",
    "unknown_tool",
    "tool_failed",
  ]);
  expect(told[1].message).toBe("“query” must be of type string, but it is 5.");
  expect(told[3].message).toContain("out of ink");
  expect(run.findings.map((finding) => finding.code)).toEqual(told.map((result) => result.cause));
});

test("at the step limit one last request goes out with no tools", async ({ app, model }) => {
  const server = await model(({ body }) =>
    body.tools ? calls(["calculate", { expression: "1+1" }]) : says("Two."),
  );
  await app.evaluate(() => limpid.configure({ maxSteps: 2 }));
  const run = await ask(app, "Loop");
  expect(server.requests.map((request) => "tools" in request.body)).toEqual([true, true, false]);
  expect(run).toMatchObject({
    status: "answered",
    answer: "Two.",
    findings: [{ code: "repeated_call" }, { code: "step_limit" }],
  });
});

test("calls of one turn run together", async ({ app, model }) => {
  await app.evaluate(() => {
    const { promise, resolve } = Promise.withResolvers();
    limpid.registerTool({ name: "waits", parameters: {}, run: () => promise });
    limpid.registerTool({
      name: "releases",
      parameters: {},
      run: () => (resolve("first"), "second"),
    });
  });
  const server = await model([calls(["waits", {}], ["releases", {}]), says("Done.")]);
  await ask(app, "Both");
  expect(results(server.requests[1])).toEqual(["first", "second"]);
});

test("text and reasoning stream in, and Stop closes the connection", async ({ app, model }) => {
  const server = await model([
    { ...stream(event({ reasoning: "Hmm." }), event({ content: "So far" })), hang: true },
    says("Fresh."),
  ]);
  await askInPage(app, "Go on");
  await expect(app.locator(".answer")).toHaveText("So far");
  await app.locator(".turn").getByText("Reasoning").click();
  await expect(app.getByText("Hmm.")).toBeVisible();

  await app.getByRole("button", { name: "Stop", exact: true }).click();
  await expect(app.getByText("Stopped.")).toBeVisible();
  await expect.poll(() => server.requests[0].closed).toBe(true);
  await askInPage(app, "Next");
  await expect(app.locator(".answer")).toHaveText(["So far", "Fresh."]);
});

test("a signal cancels a run whose tool never returns", async ({ app, model }) => {
  await model([calls(["stuck", {}])]);
  const run = await app.evaluate(async () => {
    const stop = new AbortController();
    await limpid.registerTool({
      name: "stuck",
      parameters: {},
      run: () => new Promise(() => stop.abort()),
    });
    return limpid.ask("Wait", { signal: stop.signal });
  });
  expect(run.status).toBe("cancelled");
  expect(run.events.slice(-2).map((logged) => logged.type)).toEqual(["tool_finished", "run_ended"]);
});

test("a tool that needs approval waits for the person at the page", async ({ app, model }) => {
  await app.evaluate(() =>
    limpid.registerTool({
      name: "book",
      parameters: {},
      approval: "always_require",
      run: () => (window.booked = true),
    }),
  );
  const server = await model([calls(["book", {}]), calls(["book", {}]), says("Booked.")]);
  await askInPage(app, "Book it");
  await app.getByLabel("Reason, if you refuse").fill("Too dear");
  await app.getByRole("button", { name: "Refuse" }).click();
  await expect.poll(() => server.requests.length).toBe(2);
  expect(results(server.requests[1])[0]).toContain("Too dear");
  expect(await app.evaluate(() => window.booked)).toBeUndefined();
  await app.getByRole("button", { name: "Allow" }).click();
  await expect(app.locator(".answer")).toHaveText("Booked.");
  expect(await app.evaluate(() => window.booked)).toBe(true);
});

test("retries are bounded and honour Retry-After", async ({ app, model }) => {
  const busy = json({ error: { message: "Slow down." } }, 429);
  Object.assign(busy.headers, {
    "retry-after": "1.5",
    "access-control-expose-headers": "retry-after",
  });
  const server = await model(() => busy);
  const run = await ask(app, "Hello");
  expect(run).toMatchObject({
    status: "failed",
    error: { code: "rate_limited", message: expect.stringContaining("Slow down.") },
  });
  expect(server.requests).toHaveLength(3);
  expect(server.requests[1].at - server.requests[0].at).toBeGreaterThanOrEqual(1490);
});

test("a stream that falls silent or just ends is a failure, never an answer", async ({
  app,
  model,
}) => {
  await model([{ ...stream(event({ content: "Half" })), hang: true }], { timeoutSeconds: 1 });
  expect(await ask(app, "Hello")).toMatchObject({
    status: "failed",
    answer: "",
    error: { message: "The server sent nothing for 1 second." },
  });
  await model(() => stream(event({ content: "Half" })));
  expect(await ask(app, "Hello")).toMatchObject({
    status: "failed",
    answer: "",
    error: { code: "bad_reply" },
  });
  await expect(app.locator(".answer")).toHaveText("Half");
  await expect(app.locator(".turn .finding.error")).toContainText("bad_reply");
});

test("a server that refuses stream_options is asked again without", async ({ app, model }) => {
  await model(({ body }) =>
    body.stream_options ? json({ error: "Unknown name stream_options" }, 400) : says("Hello."),
  );
  expect((await ask(app, "Hello")).answer).toBe("Hello.");
});

test("a server that is down, or a URL that is none, names the cause", async ({ app, model }) => {
  (await model([])).close();
  await app.evaluate(registerWeatherTools);
  expect((await ask(app, "Hello")).error.code).toBe("unreachable");
  await model([], { baseUrl: "localhost:1" });
  expect((await ask(app, "Hello")).error.code).toBe("config_missing");
  await model([], { baseUrl: "http://[" });
  expect((await ask(app, "Hello")).status).toBe("failed");
});
