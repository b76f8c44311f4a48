import { askInPage, expect, goTo, readJson, reload, search, test } from "./support/fixtures.js";
import { json, scriptedServer } from "./support/scripted.js";

const ask = (app, question) => app.evaluate((question) => limpid.ask(question), question);
const useLocal = (app) =>
  app.evaluate(() => limpid.configure({ reranker: { kind: "local" } }).then(limpid.idle));

test("a question that no passage answers gets the missing words and the nearest pages", async ({
  app,
}) => {
  await askInPage(app, "How much is a taxi in Lisbon?");
  await expect(app.locator(".turn .finding")).toContainText(/no_answer.*“taxi”|“taxi”.*no_answer/s);
  await expect(app.locator(".sources .source")).toHaveCount(0);
  await app.getByRole("navigation", { name: "Nearest pages" }).getByRole("link").first().click();
  await expect(app.locator(".passage.current")).toBeVisible();
  expect(app.url()).toContain("lisbon.md");
});

test("the reranker is offered where words fail, fetched once its size is agreed to, and kept", async ({
  app,
  site,
}) => {
  test.slow();
  const fetched = () => site.requests.filter((url) => /reranker\/.*\.bin/.test(url)).length;
  const question = "when do the cherry trees bloom";
  await askInPage(app, question);
  const offer = app.getByRole("button", { name: /Download the reranker \(4\d MB\)/ });
  await expect(offer).toBeVisible();
  expect(fetched()).toBe(0);
  await offer.click();
  await app.evaluate(() => limpid.idle());
  await app.locator(".second-look").getByRole("button", { name: "Ask again" }).click();
  await expect(app.locator(".answer blockquote").first()).toContainText("first of April");
  await expect(app.locator(".finding, .second-look")).toHaveCount(0);

  const parts = fetched();
  await reload(app);
  expect((await ask(app, question)).answer).toContain("first of April");
  expect((await ask(app, "Is tap water safe to drink in Lisbon?")).findings).toMatchObject([
    { code: "weak_match" },
  ]);
  expect(fetched()).toBe(parts);

  await goTo(app, "Search");
  await app.getByRole("searchbox").fill("when do the cherry trees bloom");
  await expect(app.locator(".hit").first()).toBeVisible();
  await expect(app.locator(".by-reranker")).toHaveCount(0);
  await app.keyboard.press("Enter");
  await expect(app.locator(".hit").first()).toContainText(/Kyoto.*Reranker \d/s);

  await goTo(app, "Settings");
  await app.getByRole("button", { name: "Remove the reranker" }).click();
  await expect(offer).toBeVisible();
});

// The logits are those of the published weights in PyTorch at fp32. Ours are int8.
test("the reranker's logits agree with the published model's", async ({ app }) => {
  test.slow();
  const { texts, logits } = readJson("tests/reranker-logits.json");
  const ours = await app.evaluate(
    async ({ texts, questions }) => {
      const folder = document.querySelector("script[src$='start.js']").src;
      const worker = new Worker(new URL("worker.js?program=embed_worker", folder), {
        type: "module",
      });
      const call = (request) =>
        new Promise((resolve, reject) => {
          worker.onmessage = ({ data: [id, succeeded, result] }) =>
            succeeded ? id && resolve(JSON.parse(result)) : reject(new Error(result));
          worker.postMessage([1, JSON.stringify(request)]);
        });
      const url = new URL("reranker/", location.href).href;
      await call({
        Load: [{ url, database: "test" }, await (await fetch(`${url}model.json`)).json()],
      });
      const logits = [];
      for (const question of questions)
        logits.push(...(await call({ Rerank: { question, texts } })));
      return logits;
    },
    { texts, questions: Object.keys(logits) },
  );
  const errors = Object.values(logits)
    .flat()
    .map((logit, at) => Math.abs(logit - ours[at]));
  test.info().annotations.push({
    type: "errors",
    description: errors.map((error) => error.toFixed(2)).join(" "),
  });
  expect(Math.max(...errors)).toBeLessThan(0.5);
  expect(errors.reduce((sum, error) => sum + error) / errors.length).toBeLessThan(0.15);
});

test("a server's reranker orders the hits, and when it fails the words decide and a finding says so", async ({
  app,
}) => {
  let isUp = true;
  const server = await scriptedServer(({ body }) => {
    const result = (text, index) => ({
      index,
      relevance_score: text.includes("sauna") ? 0.99 : 0.01,
    });
    return isUp
      ? json({ results: body.documents.map(result) })
      : json({ error: "No such model." }, 400);
  });
  const reranker = {
    kind: "endpoint",
    baseUrl: server.baseUrl,
    model: "m",
    apiKey: "sk-reranking",
  };
  await app.evaluate((reranker) => limpid.configure({ reranker }), reranker);
  const query = "tram tickets in Lisbon, or a sauna";
  const [best] = (await search(app, query)).hits;
  expect(best.documentId).toBe("travel/tromso.md");
  expect(best.explanation.reranked.rankBefore).toBeGreaterThan(1);
  expect(server.requests[0]).toMatchObject({
    url: "/v1/rerank",
    headers: { authorization: "Bearer sk-reranking" },
  });
  expect((await search(app, query, { rerank: false })).hits[0].documentId).toBe("travel/lisbon.md");

  isUp = false;
  const run = await ask(app, "Is there a sauna?");
  expect(run.answer).toContain("295");
  expect(run.findings[0].message).toMatch(/^The reranker was left out.*No such model/);
  server.close();
});

test("an embedding model is refused as a reranker, and nothing changes", async ({ app }) => {
  const refusal = await app.evaluate(() =>
    limpid.configure({ reranker: { kind: "local", url: "model" } }).catch((error) => error.message),
  );
  expect(refusal).toContain("is an embedding model, not a reranker");
  expect((await search(app, "tram")).hits[0].explanation.reranked).toBeUndefined();
});

test("search by meaning does not switch declining off", async ({ app }) => {
  test.slow();
  await app.evaluate(() => limpid.configure({ embedder: { kind: "local" } }).then(limpid.idle));
  const unanswerable = readJson("tests/sample-questions.json").filter(({ answer }) => !answer);
  const questions = [
    ...unanswerable.map(({ text }) => text),
    "How much is a taxi in Lisbon?",
    "How do I merge two pandas DataFrames?",
  ];
  for (const withReranker of [false, true]) {
    if (withReranker) await useLocal(app);
    for (const question of questions) {
      const { citations, findings, answer } = await app.evaluate(
        (question) => limpid.ask(question, { tools: ["search_knowledge"] }),
        question,
      );
      expect.soft([citations.length, findings.length], `${question} ${answer}`).toEqual([0, 1]);
    }
  }
});
