import { mkdirSync, writeFileSync } from "node:fs";
import { limpid as command } from "./support/command.js";
import { expect, test } from "./support/fixtures.js";
import { openSearchServer } from "./support/opensearch.js";
import { calls, says } from "./support/scripted.js";
import { KEY, azure, milvus } from "./support/stand-ins.js";

const use = (app, remoteIndex) =>
  app.evaluate((remoteIndex) => limpid.configure({ remoteIndex }), remoteIndex);
const search = (app, query) => app.evaluate((query) => limpid.search(query), query);
/** The codes of a search's findings, or of its rejection. */
const causes = (app, query) =>
  app.evaluate(
    (query) =>
      limpid.search(query).then(
        (found) => found.findings.map((finding) => finding.code),
        (error) => [error.code],
      ),
    query,
  );

const FERRY = { id: "ferry", title: "Boats", text: "The ferry sails at noon." };

test.describe("a real OpenSearch", () => {
  test.describe.configure({ mode: "serial", timeout: 180_000 });
  let server;
  test.beforeAll(async () => {
    test.setTimeout(300_000);
    server = await openSearchServer();
  });
  test.afterAll(() => server?.close());
  const index = (index, fields) => ({ kind: "opensearch", url: server.url, index, fields });

  test("pushed documents give a cited answer", async ({ app, model }, info) => {
    const docs = info.outputPath("docs");
    mkdirSync(docs, { recursive: true });
    writeFileSync(
      `${docs}/ferry.md`,
      "# Ferry\n\n## Times\n\nThe ferry sails at noon.\n\n## Fares\n\nA ticket costs 40 kroner.\n",
    );
    writeFileSync(`${docs}/车.md`, "# 手册\n\n长续航版的续航里程是 610 公里。\n");
    expect(
      await command("push", docs, "--to", "opensearch", "--url", server.url, "--index", "pushed"),
    ).toMatchObject({ code: 0 });

    await use(app, index("pushed"));
    expect(await search(app, "续航里程是多少？")).toMatchObject({
      status: "hits",
      hits: [{ documentId: "车.md" }],
      findings: [],
    });
    expect((await search(app, 'tickets AND title:("/[')).hits[0].text).toContain("40 kroner");
    expect(await causes(app, "walrus")).toEqual(["no_match"]);

    await model([calls(["search_knowledge", { query: "sailing at noon" }]), says("At noon [1].")]);
    const run = await app.evaluate(() => limpid.ask("When does the ferry sail?"));
    expect(run).toMatchObject({
      status: "answered",
      findings: [],
      citations: [{ documentId: "ferry.md", text: expect.stringContaining("at noon") }],
    });
    const around = await app.evaluate(
      (id) => limpid.callTool("read_passage", { id }),
      run.citations[0].id,
    );
    expect(around.value.map((passage) => passage.text).join()).toContain("40 kroner");

    await use(app, null);
    expect((await search(app, "sailing at noon")).hits.map((hit) => hit.documentId)).not.toContain(
      "ferry.md",
    );
  });

  test("each fault of an index is told from the others", async ({ app }) => {
    for (const [name, text] of [
      ["empty", { type: "text" }],
      ["sound", { type: "text" }],
      ["stored", { type: "text", index: false }],
      ["whole", { type: "keyword" }],
    ]) {
      await server.call("PUT", name, {
        mappings: { properties: { id: { type: "keyword" }, title: { type: "text" }, text } },
      });
      if (name !== "empty") await server.call("POST", `${name}/_doc?refresh=true`, FERRY);
    }
    for (const [settings, codes] of [
      [index("sound"), []],
      [index("empty"), ["index_empty"]],
      [index("stored"), ["field_not_searchable"]],
      [index("whole"), ["field_not_searchable"]],
      [index("sound", { text: "content" }), ["field_mismatch"]],
      [index("absent"), ["not_found"]],
    ]) {
      await use(app, settings);
      expect(await causes(app, "ferry"), JSON.stringify(settings)).toEqual(codes);
    }
  });
});

const azureFields = (searchable) => [
  { name: "id", type: "Edm.String", key: true },
  { name: "title", type: "Edm.String" },
  { name: "text", type: "Edm.String", searchable },
];
const milvusFields = [
  { name: "id", primaryKey: true },
  { name: "title" },
  { name: "text" },
  { name: "words" },
];
const bm25 = [{ name: "bm25", type: 1, inputFieldNames: ["text"], outputFieldNames: ["words"] }];

for (const [kind, start] of Object.entries({
  azure: () =>
    azure({
      sound: { fields: azureFields(true), records: [FERRY] },
      empty: { fields: azureFields(true), records: [] },
      stored: { fields: azureFields(false), records: [FERRY] },
    }),
  milvus: () =>
    milvus({
      sound: { fields: milvusFields, functions: bm25, records: [FERRY] },
      empty: { fields: milvusFields, functions: bm25, records: [] },
      stored: { fields: milvusFields, functions: [], records: [FERRY] },
    }),
})) {
  test(`a stand-in for ${kind} is searched and diagnosed`, async ({ app }) => {
    const service = await start();
    const index = (index, more) => ({ kind, url: service.origin, index, apiKey: KEY, ...more });
    await use(app, index("sound"));
    expect(await search(app, "ferry")).toMatchObject({
      hits: [{ documentId: "ferry", title: "Boats", text: FERRY.text }],
      findings: [],
    });
    expect(await causes(app, "walrus")).toEqual(["no_match"]);
    for (const [settings, code] of [
      [index("empty"), "index_empty"],
      [index("stored"), "field_not_searchable"],
      [index("sound", { fields: { text: "content" } }), "field_mismatch"],
      [index("sound", { apiKey: "another-kind-of-key" }), "auth_failed"],
      [index("absent"), "not_found"],
    ]) {
      await use(app, settings);
      expect(await causes(app, "ferry"), JSON.stringify(settings)).toEqual([code]);
    }
    service.cors = false;
    await use(app, index("sound"));
    expect(await causes(app, "ferry")).toEqual(["unreachable"]);
    service.close();
  });
}
