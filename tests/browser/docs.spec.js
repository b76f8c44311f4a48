import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, inProject, test } from "./support/fixtures.js";

const read = (path) => readFileSync(inProject(path), "utf8");
const examples = (path) => [...read(path).matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
const PAGES = [
  "README.md",
  ...readdirSync(inProject("docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

test("the examples of the API's page hold", async ({ app }) => {
  await app.evaluate(() => (console.assert = (holds) => (window.asserted ??= []).push(holds)));
  for (const code of examples("docs/api.md")) await app.evaluate(`(async () => { ${code} })()`);
  expect(await app.evaluate(() => window.asserted)).toEqual(
    read("docs/api.md")
      .match(/console\.assert/g)
      .map(() => true),
  );
});

test("the settings in the other pages' examples are accepted", async ({ app }) => {
  // Choosing a service sends it nothing, so these addresses are never contacted.
  const settings = PAGES.filter((path) => path !== "docs/api.md")
    .flatMap(examples)
    .filter((code) => /^await limpid\.configure\([^;]*\);\n$/.test(code));
  expect(settings.length).toBeGreaterThan(2);
  for (const code of settings) await app.evaluate(`(async () => { ${code} })()`);
});

test("the type declarations name exactly the calls and settings that the page has", async ({
  app,
}) => {
  const members = (name) => [
    ...read("src/site/limpid.d.ts")
      .match(new RegExp(`interface ${name} \\{(.*?)\\n\\}`, "s"))[1]
      .matchAll(/^ {2}(\w+)(\??)/gm),
  ];
  const declared = (name) =>
    members(name)
      .map(([, member]) => member)
      .sort();
  expect(await app.evaluate(() => Object.keys(limpid).sort())).toEqual(declared("Limpid"));
  const refusal = await app.evaluate(() =>
    limpid.configure({ absent: 1 }).catch((error) => error.message),
  );
  expect(
    refusal
      .match(/expected one of (.*?)\./)[1]
      .split(", ")
      .sort(),
  ).toEqual(declared("Settings"));
  const values = await app.evaluate(async () => {
    const Run = await limpid.ask("When can I see the northern lights?");
    return {
      Run,
      Passage: Run.citations[0],
      Found: await limpid.search("tram"),
      Stats: await limpid.stats(),
      ToolSpec: (await limpid.listTools())[0],
      ToolResult: await limpid.callTool("calculate", { expression: "1" }),
    };
  });
  for (const [name, value] of Object.entries(values)) {
    expect(declared(name), name).toEqual(expect.arrayContaining(Object.keys(value)));
    expect(Object.keys(value), name).toEqual(
      expect.arrayContaining(
        members(name)
          .filter(([, , optional]) => !optional)
          .map(([, member]) => member),
      ),
    );
  }
});

test("every link between the pages leads somewhere, and every finding is explained", () => {
  const anchors = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  for (const page of PAGES) {
    for (const [link, file, anchor] of read(page)
      .replace(/```.*?```/gs, "")
      .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const path = file ? join(dirname(page), file) : page;
      expect
        .soft(
          existsSync(inProject(path)) && (!anchor || anchors(path).includes(anchor)),
          `${page}: ${link}`,
        )
        .toBe(true);
    }
  }
  const codes = [
    ...read("src/base/finding.rs")
      .match(/enum Code \{(.*?)\}/s)[1]
      .matchAll(/^ {4}(\w+),/gm),
  ].map(([, name]) => name.replace(/\B[A-Z]/g, "_$&").toLowerCase());
  expect(codes.filter((code) => !read("docs/troubleshooting.md").includes(`\`${code}\``))).toEqual(
    [],
  );
});
