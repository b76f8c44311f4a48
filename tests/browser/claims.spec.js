// The check of an answer, as its reader meets it. The model is a script.
import { answered } from "./support/agent.js";
import { expect, test } from "./support/fixtures.js";
import { calls, says } from "./support/scripted.js";

const KILN =
  "Pots must be dry before they go in. The kiln reaches 1,280 degrees. Leave the door shut until the next morning.";
const search = calls(["search_knowledge", { query: "kiln" }]);

test.beforeEach(({ app }) =>
  app.evaluate(async (text) => {
    await limpid.clear();
    await limpid.addDocuments([{ id: "kiln", title: "Firing", text }]);
  }, KILN),
);

test("a changed number is marked beside the source's, and each citation opens on its sentence", async ({
  app,
  model,
}) => {
  const server = await model([
    search,
    says(
      "The kiln reaches **1820** degrees [ID:1]. Keep the door shut until morning [1], as b[2] does.",
    ),
  ]);
  const turn = await answered(app, "How hot is the kiln?");
  await expect(turn.locator(".answer mark").first()).toHaveText("1820");
  await expect(turn.locator(".answer .instead").first()).toHaveText("source: 1,280");
  await expect(turn.locator(".answer .cite")).toHaveText(["[1]", "[1]"]);
  expect(server.requests).toHaveLength(2);

  const warning = turn.locator(".finding");
  await expect(warning.locator("strong")).toHaveText(
    "The answer says “1820” where [1] says “1,280”.",
  );
  await expect(warning.locator("code")).toBeHidden();
  await expect(warning.locator(".path")).toBeHidden();
  await warning.getByText("Evidence").click();
  await expect(warning.locator("code")).toBeVisible();
  await expect(warning.locator(".path .broken")).toHaveText("Cited: broken");

  for (const [at, sentence] of [
    "The kiln reaches 1,280 degrees.",
    "Leave the door shut until the next morning.",
  ].entries()) {
    await turn.locator(".answer .cite").nth(at).click();
    await expect(app.locator("dialog mark")).toHaveText(sentence);
    await app.keyboard.press("Escape");
  }
  await turn.getByText("What was checked").click();
  await expect(turn.locator(".checked")).toContainText(/of 2 sentences.*cannot see/);
});

test("a model in the page clears a paraphrase, and doubts a translation about something else", async ({
  app,
  model,
}) => {
  test.slow();
  const [paraphrase, translation, stray] = [
    "Wait overnight before opening it [1].",
    "窑门要一直关到第二天早上[1]。",
    "股票市场今天大幅下跌[1]。",
  ];
  const ask = async (answer) => {
    await model([search, says(answer)]);
    return app.evaluate(() => limpid.ask("Any advice?"));
  };
  const isFlagged = async (answer) =>
    (await ask(answer)).findings.some(({ code }) => code === "unsupported_claim");
  const switchOn = (setting) =>
    app.evaluate(
      (setting) => limpid.configure({ [setting]: { kind: "local" } }).then(limpid.idle),
      setting,
    );
  expect([await isFlagged(paraphrase), await isFlagged(stray)]).toEqual([true, false]);

  await switchOn("reranker");
  expect((await ask(translation)).events.at(-2)).toMatchObject({
    type: "claims_compared",
    opinions: [{ nearness: "near" }],
  });

  await switchOn("embedder");
  expect([
    await isFlagged(paraphrase),
    await isFlagged(translation),
    await isFlagged(stray),
  ]).toEqual([false, false, true]);
});
