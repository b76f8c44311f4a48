// Programs rely on what the API and `--json` return, so a shape that was once released may only be added to.
import { readFileSync, writeFileSync } from "node:fs";
import { limpid as command, writeFiles } from "./support/command.js";
import { addFiles, expect, inProject, outputPath, sampleFile, test } from "./support/fixtures.js";
import { TROUBLES, ask, prepare } from "./support/troubles.js";

/** Members whose content is a user's or a server's, not ours. */
const OPAQUE = new Set([
  "parameters",
  "arguments",
  "fields",
  "value",
  "raw",
  "response_schema",
  "output",
]);
/** Members whose few values programs match on. */
const NAMED = new Set([
  "status",
  "code",
  "kind",
  "purpose",
  "strategy",
  "approval",
  "api",
  "support",
  "retry",
  "verdict",
  "why",
]);

/** A line for each path in a value, with its type. An event's path holds its `type`. */
function shapeOf(value, path, member = "") {
  if (value === null) return [`${path}: null`];
  if (typeof value === "string" && NAMED.has(member)) return [`${path}: "${value}"`];
  if (typeof value !== "object") return [`${path}: ${typeof value}`];
  const own = `${path}: ${Array.isArray(value) ? "array" : "object"}`;
  if (OPAQUE.has(member)) return [own];
  if (Array.isArray(value))
    return [own, ...value.flatMap((item) => shapeOf(item, `${path}[${item?.type ?? ""}]`))];
  return [
    own,
    ...Object.entries(value).flatMap(([name, inner]) => shapeOf(inner, `${path}.${name}`, name)),
  ];
}

/** With LIMPID_PIN_SHAPES set, new lines are added to the file. None is ever taken out. */
function expectPinned(name, lines) {
  const path = inProject(`tests/shapes/${name}.txt`);
  const pinned = readFileSync(path, "utf8").split("\n").filter(Boolean);
  if (process.env.LIMPID_PIN_SHAPES)
    writeFileSync(path, `${[...new Set([...pinned, ...lines])].sort().join("\n")}\n`);
  expect(
    pinned.filter((line) => !lines.includes(line)),
    "lost",
  ).toEqual([]);
  expect(
    [...new Set(lines)].filter((line) => !pinned.includes(line)),
    "new, and not yet pinned",
  ).toEqual([]);
}

test("the JavaScript API and its events keep their shapes", async ({ app }) => {
  const server = await prepare(app);
  const lines = shapeOf(
    await addFiles(app, [sampleFile("library-predefined-cmap.pdf"), ["empty.txt", ""]]),
    "addFiles",
  );
  for (const trouble of Object.values(TROUBLES)) {
    const { run, heard, approvals } = await ask(app, server, trouble);
    lines.push(
      ...shapeOf(run, "ask"),
      ...shapeOf(heard, "onEvent"),
      ...shapeOf(approvals, "approve"),
    );
  }
  server.close();
  const results = await app.evaluate(async () => {
    await limpid.configure({ endpoint: null });
    const rejection = await limpid.search(7).catch(({ code, message }) => ({ code, message }));
    return [
      [
        "addDocuments",
        await limpid.addDocuments([
          { id: "bus", text: "Hourly.", url: "https://bus.example/", line: 4 },
          { id: "odd", other: 1 },
        ]),
      ],
      ["passages", await limpid.passages("bus")],
      ["stats", await limpid.stats()],
      ["search", await limpid.search("hourly 古籍善本")],
      ["search", await limpid.search("hourlyy")],
      ["listTools", await limpid.listTools()],
      ["callTool", await limpid.callTool("calculate", { expression: "1" })],
      ["callTool", await limpid.callTool("search_knowledge", { query: "hourly" })],
      ["callTool", await limpid.callTool("recall", {})],
      ["callTool", await limpid.callTool("absent", {})],
      [
        "connectMcp",
        await limpid.connectMcp({ name: "campus", url: "https://campus.invalid/mcp" }),
      ],
      ["ask", await limpid.ask("When can I see the northern lights?")],
      ["rejection", rejection],
    ];
  });
  expectPinned("api", [...lines, ...results.flatMap(([name, value]) => shapeOf(value, name))]);
});

test("the command's JSON keeps its shapes", async () => {
  const [docs, questions] = [outputPath("docs"), outputPath("questions.toml")];
  writeFiles(docs, {
    "ferry.md": "# Ferry\n\n## Times\n\nIt sails at noon.",
    "empty.md": "",
    "logo.png": "",
    "cut.txt": Buffer.from("末班渡轮十点开出").subarray(0, 23),
  });
  writeFileSync(
    questions,
    '[[questions]]\ntext = "When does it sail?"\ndocument = "ferry.md"\n[[questions]]\ntext = "Quidditch?"\ntool = "calculate"\n',
  );
  const lines = [];
  for (const args of [
    ["build", docs, "--out", outputPath("site")],
    ["search", docs, "noon", "--base-url", "https://docs.example/"],
    ["search", docs, "quidditch"],
    ["search", inProject("tests/formats/v1/site"), "ferry"],
    ["check", docs, questions],
    ["check", outputPath("absent")],
  ]) {
    lines.push(...shapeOf(JSON.parse((await command(...args, "--json")).stdout), args[0]));
  }
  expectPinned("command", lines);
});

test("values cross the API by the rules of JSON", async ({ app }) => {
  const crossed = await app.evaluate(async () => {
    const loop = {};
    loop.self = loop;
    const odd = JSON.parse('{"__proto__": {"admin": true}}');
    const given = {
      at: new Date(0),
      own: { toJSON: () => "mine" },
      gone: undefined,
      call() {},
      list: [undefined, NaN, -1.5, 2 ** 60],
      map: new Map([[1, 2]]),
      half: "a\ud83d",
      odd,
    };
    const results = {
      given,
      loop,
      big: 1n,
      none: undefined,
      deep: JSON.parse("[".repeat(3000) + "]".repeat(3000)),
    };
    await limpid.registerTool({
      name: "give",
      description: "Gives.",
      parameters: {},
      run: ({ which }) => results[which],
    });
    await limpid.registerTool({
      name: "echo",
      description: "Echoes.",
      parameters: {},
      run: (received) => JSON.stringify(received),
    });
    const give = (which) => limpid.callTool("give", { which });
    await limpid.addDocuments([{ id: "dated", text: "Dated", at: new Date(0) }]);
    return {
      returned: JSON.stringify((await give("given")).value),
      received: (await limpid.callTool("echo", given)).value,
      none: (await give("none")).value,
      refused: (await Promise.all(["loop", "big", "deep"].map(give))).map(
        ({ findings }) => findings[0].code,
      ),
      filtered: (
        await limpid.search("dated", {
          filter: { fields: { at: new Date(0) }, documents: undefined },
        })
      ).hits.map((hit) => hit.fields),
    };
  });
  const written =
    '{"at":"1970-01-01T00:00:00.000Z","own":"mine","list":[null,null,-1.5,1152921504606847000],"map":{},"half":"a\ufffd","odd":{"__proto__":{"admin":true}}}';
  expect(crossed).toEqual({
    returned: written,
    received: written,
    none: null,
    refused: Array(3).fill("tool_failed"),
    filtered: [{ at: "1970-01-01T00:00:00.000Z" }],
  });
});
