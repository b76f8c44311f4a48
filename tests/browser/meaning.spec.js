import { expect, goTo, open, reload, test } from "./support/fixtures.js";
import { json, scriptedServer } from "./support/scripted.js";

const top = (app, query, options) =>
  app.evaluate(([query, options]) => limpid.search(query, options), [query, options]);
const notes = (count) =>
  Array.from({ length: count }, (_, index) => ({
    id: `n${index}`,
    text: `Note ${index} about the harbour. `.repeat(12),
  }));

test("the model is fetched only once its size is agreed to, and then a Chinese question finds an English passage", async ({
  app,
  site,
}) => {
  test.slow();
  const fetched = () => site.requests.filter((url) => /model\/.*\.bin/.test(url)).length;
  await app.evaluate(() => limpid.removeDocuments(["car/manual.md"]));
  await goTo(app, "Search");
  await app.getByRole("searchbox").fill("什么时候能看到极光？");
  await expect(app.locator(".finding code")).toHaveText("language_mismatch");
  expect(fetched()).toBe(0);
  await app.getByRole("button", { name: /Download the model \(4\d MB\)/ }).click();
  await expect(app.getByText("Every passage can be found by meaning.")).toBeVisible({
    timeout: 90_000,
  });
  await expect(app.locator(".hit").first()).toContainText(
    /Tromsø › Northern lights.*cosine 0\.[4-9]/s,
  );
  await expect(app.locator(".finding")).toHaveCount(0);

  const parts = fetched();
  await reload(app);
  const run = await app.evaluate(() => limpid.ask("在京都租自行车要多少钱？"));
  expect([run.citations[0].documentId, run.findings, fetched()]).toEqual([
    "travel/kyoto.md",
    [],
    parts,
  ]);

  await app.evaluate(() =>
    limpid
      .addDocuments([
        { id: "cat", text: "The cat is sleeping on the sofa." },
        { id: "a", text: "Seal kit AB-1027" },
        { id: "b", text: "Seal kit AB-1072" },
      ])
      .then(limpid.idle),
  );
  expect(
    (await top(app, "The cat is sleeping on the sofa.", { mode: "semantic" })).hits[0].score,
  ).toBeGreaterThan(0.999);
  expect((await top(app, "猫在沙发上睡觉。", { mode: "semantic" })).hits[0]).toMatchObject({
    documentId: "cat",
    score: expect.closeTo(0.95, 1),
  });
  expect((await top(app, "AB-1072")).hits[0].documentId).toBe("b");
});

test("embedding pauses, lets searches through, and resumes after a reload", async ({ app }) => {
  test.slow();
  await app.evaluate(
    (notes) =>
      limpid.addDocuments(notes).then(() => limpid.configure({ embedder: { kind: "local" } })),
    notes(150),
  );
  const stats = () => app.evaluate(() => limpid.stats());
  await goTo(app, "Search");
  await expect.poll(async () => (await stats()).embedded, { timeout: 60_000 }).toBeGreaterThan(0);
  expect((await top(app, "Note 149")).hits[0].documentId).toBe("n149");
  await app.getByRole("button", { name: "Pause" }).click();
  await app.evaluate(() => limpid.idle());
  const paused = await stats();
  expect(paused.embedded).toBeLessThan(paused.passages);
  await reload(app);
  await app.evaluate(() => limpid.idle());
  expect(await stats()).toEqual(paused);
  await app.getByRole("button", { name: "Resume" }).click();
  await reload(app);
  await app.evaluate(() => limpid.idle());
  expect((await stats()).embedded).toBe(paused.passages);
});

test("a damaged or missing model is named, and keywords go on working", async ({ app, site }) => {
  const configure = (url) =>
    app.evaluate(
      (url) =>
        limpid
          .configure({ embedder: { kind: "local", url } })
          .then(limpid.idle)
          .catch((error) => error.code),
      url,
    );
  expect(await configure("elsewhere/")).toBe("config_missing");
  const serve = site.serve;
  site.serve = (request, response) =>
    request.url.endsWith(".bin") ? response.end("cut short") : serve(request, response);
  expect(await configure()).toBe("damaged");
  expect((await top(app, "tram")).status).toBe("hits");
});

test("a server's embeddings are batched to its limit, retried, and never mixed with another model's", async ({
  app,
}) => {
  let fault = json({ error: "Busy" }, 503);
  const server = await scriptedServer(({ body: { model, input } }) => {
    if (fault) return [fault, (fault = null)][0];
    if (model === "gone") return json({ error: "No such model" }, 404);
    if (input.length > 10)
      return json({ error: "The batch size should not be larger than 10." }, 400);
    const vector = (text) => [
      ...(model === "wide" ? [0, 0] : []),
      Number(/quay|Note/.test(text)),
      0.1,
    ];
    return json({
      data: input.map((text, index) => ({ index, embedding: vector(text) })).reverse(),
    });
  });
  const use = (model) =>
    app.evaluate(
      (embedder) =>
        limpid
          .configure({ embedder })
          .then(limpid.idle)
          .then(limpid.stats, (error) => error.code),
      { kind: "endpoint", baseUrl: server.baseUrl, model },
    );
  await app.evaluate(
    (notes) =>
      limpid.clear().then(() => limpid.addDocuments([{ id: "other", text: "Trams" }, ...notes])),
    notes(40),
  );
  for (const model of ["narrow", "wide"]) {
    const { embedded, passages } = await use(model);
    expect(embedded).toBe(passages);
    expect((await top(app, "quay")).hits[0]).toMatchObject({
      documentId: "n0",
      explanation: { cosine: expect.closeTo(1, 2) },
    });
  }
  expect(await use("gone")).toBe("server_error");
  expect(await top(app, "harbour")).toMatchObject({
    status: "hits",
    findings: [{ message: expect.stringContaining("Only keywords") }],
  });
  const sent = server.requests.length;
  await use("wide");
  expect(server.requests).toHaveLength(sent);
  server.close();
});

test("the search view follows the typing, offers a spelling, and shares its weights with the agent", async ({
  app,
}) => {
  await goTo(app, "Search");
  await app.getByRole("searchbox").pressSequentially("bicy");
  await expect(app.locator(".hit mark").first()).toHaveText(/bicycle/i);
  await app.getByRole("searchbox").fill("nortehrn ");
  await expect(app.getByText("Showing results for “northern ”.")).toBeVisible();
  await app.getByRole("button", { name: "Search for “nortehrn ” instead" }).click();
  await expect(app.locator(".hit")).toHaveCount(0);
  await app.getByRole("button", { name: "Search for “northern ”" }).click();
  await expect(app.locator(".hit").first()).toContainText("northern 100%");
  const score = async (page = app) =>
    (await page.evaluate(() => limpid.callTool("search_knowledge", { query: "northern" }))).value[0]
      .score;
  const before = await score();
  await app.getByRole("slider", { name: "Keyword weight" }).fill("1.4");
  await expect(app.locator(".hit .score b").first()).toHaveText((2 * before).toFixed(2));
  // The view changes before the weight is stored, and another tab only afterwards.
  const other = await open(await app.context().newPage(), app.url());
  await expect.poll(() => score(other)).toBeCloseTo(2 * before, 5);
  await reload(app);
  expect(await score()).toBeCloseTo(2 * before, 5);
  await expect(app.getByRole("searchbox")).toHaveValue("nortehrn ");
});
