import { expect, test } from "./support/fixtures.js";

test.beforeEach(({ app }) => app.evaluate(() => limpid.clear()));

test("documents are added, replaced, refused and removed", async ({ app }) => {
  const add = (documents) => app.evaluate((documents) => limpid.addDocuments(documents), documents);
  const ferry = {
    id: "ferry",
    title: "Ferry",
    text: "It sails at noon.",
    url: "https://example.com/ferry",
    deck: 2,
  };
  expect(
    await add([ferry, { id: "bus", content: "Hourly" }, { text: "No key" }, null]),
  ).toMatchObject([
    { id: "ferry", status: "added", findings: [] },
    {
      id: "bus",
      status: "refused",
      findings: [{ code: "field_mismatch", message: expect.stringContaining("“content”") }],
    },
    { status: "refused", findings: [{ code: "field_mismatch" }] },
    { status: "refused", findings: [{ code: "invalid_input" }] },
  ]);
  expect(
    (await add([ferry, { ...ferry, text: "It sails at dusk." }])).map((result) => result.status),
  ).toEqual(["unchanged", "updated"]);

  const passage = {
    id: "ferry#0",
    documentId: "ferry",
    title: "Ferry",
    text: "It sails at dusk.",
    url: ferry.url,
    headings: [],
    fields: { deck: 2 },
  };
  expect(await app.evaluate(() => limpid.passages("ferry"))).toEqual([passage]);
  expect(await app.evaluate(() => limpid.search("sailing"))).toEqual({
    status: "hits",
    hits: [{ ...passage, score: expect.any(Number), explanation: expect.any(Object) }],
    findings: [],
  });
  expect(await app.evaluate(() => limpid.stats())).toMatchObject({
    documents: 1,
    passages: 1,
    embedded: 0,
  });

  await app.evaluate(() => limpid.removeDocuments(["ferry", "never there"]));
  expect(await app.evaluate(() => limpid.search("sailing"))).toMatchObject({
    status: "empty",
    hits: [],
    findings: [{ code: "index_empty" }],
  });
});

test("half a surrogate pair does not spoil a batch", async ({ app }) => {
  const found = await app.evaluate(() =>
    limpid
      .addDocuments([{ id: "cut", text: "walrus \ud83d" }])
      .then(() => limpid.search("walrus \ud83d")),
  );
  expect(found.hits[0].text).toBe("walrus \ufffd");
});

test("the built-in tools can be called with no model", async ({ app }) => {
  const call = (name, args) =>
    app.evaluate(([name, args]) => limpid.callTool(name, args), [name, args]);
  expect(await call("list_documents", {})).toMatchObject({
    status: "empty",
    findings: [{ code: "index_empty" }],
  });
  await app.evaluate(() =>
    limpid.addDocuments([
      { id: "a#b", text: "# One\n\nalpha\n\n# Two\n\nbeta\n\n# Three\n\ngamma\n\n# Four\n\ndelta" },
    ]),
  );

  expect(
    (await call("read_passage", { id: "a#b#2" })).value.map((passage) => passage.headings[0]),
  ).toEqual(["Two", "Three", "Four"]);
  expect((await call("list_documents", { offset: null })).value.total).toBe(1);
  expect((await call("calculate", { expression: "(82 - 62) / 8" })).value).toEqual({ result: 2.5 });
  expect((await call("current_time", { time_zone: "Asia/Kolkata" })).value.time).toMatch(
    /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+05:30$/,
  );
  expect(await call("current_time", { time_zone: "Mars/Olympus" })).toMatchObject({
    status: "error",
    findings: [{ code: "bad_arguments" }],
  });
  expect(await call("nothing", {})).toMatchObject({
    status: "error",
    findings: [{ code: "unknown_tool" }],
  });

  for (const tool of await app.evaluate(() => limpid.listTools())) {
    expect(
      [tool, ...Object.values(tool.parameters.properties)].every(
        (described) => described.description.length > 20,
      ),
    ).toBe(true);
  }
});

test("a call that cannot be carried out rejects with a code", async ({ app }) => {
  const codes = await app.evaluate(() => {
    const circular = { id: "c" };
    circular.text = circular;
    const attempts = [
      limpid.search("x".repeat(10_001)),
      limpid.search(7),
      limpid.addDocuments([circular]),
      limpid.addFiles(["not a file"]),
      limpid.configure({ maxStep: 2 }),
      limpid.configure({ maxSteps: -1 }),
      limpid.registerTool({ name: "has space", parameters: {}, run() {} }),
      limpid.registerTool({ name: "typo", parameters: {}, approval: "always", run() {} }),
      limpid.passages("absent"),
      limpid.ask("Hi", { conversation: "absent" }),
      limpid.ask("Hi", { tools: ["absent"] }),
    ];
    return Promise.all(
      attempts.map((attempt) => attempt.catch((error) => error instanceof Error && error.code)),
    );
  });
  expect(codes).toEqual([
    "limit_exceeded",
    ...Array(7).fill("invalid_input"),
    "not_found",
    "not_found",
    "unknown_tool",
  ]);
});
