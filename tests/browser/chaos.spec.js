import { askInPage, expect, reload, search, test } from "./support/fixtures.js";
import { calls, event, stream } from "./support/scripted.js";

test("Stop, reloads and switches of workspace at random moments lose nothing", async ({
  app,
  model,
}) => {
  test.slow();
  const words = Array.from({ length: 60 }, () => event({ content: "word " }));
  const server = await model(({ body }) =>
    body.messages.at(-1).role === "user"
      ? calls(["search_knowledge", { query: "tram" }])
      : stream(...words, event({ content: "[1]" }, "stop"), "data: [DONE]\n\n"),
  );
  const switchTo = async (position) => {
    await app.getByRole("button", { name: /^Workspace:/ }).click();
    await app.locator("dialog .entry").nth(position).click();
  };
  await app.evaluate(async () => limpid.importPack(await limpid.exportPack()));
  let seed = 11;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  for (let round = 0; round < 18; round++) {
    await askInPage(app, `Question ${round}`);
    await expect
      .poll(
        () =>
          server.requests.some(({ body }) => JSON.stringify(body).includes(`Question ${round}"`)),
        { intervals: [5] },
      )
      .toBe(true);
    await app.evaluate(
      (round) => limpid.addDocuments([{ id: `note ${round}`, text: "chaos" }]),
      round,
    );
    await app.waitForTimeout(random(150));
    if (round % 3 === 0)
      await app.evaluate(() => document.querySelector('.send[aria-label="Stop"]')?.click());
    if (round % 3 === 1) await reload(app);
    if (round % 3 === 2) await switchTo(Math.floor(round / 3 + 1) % 2);
    await expect(app.getByRole("button", { name: "Send" })).toBeVisible();
  }
  await reload(app);
  const [questions, notes] = [[], []];
  for (const position of [0, 1]) {
    await switchTo(position);
    await expect(app.locator(".history li")).toHaveCount(3);
    notes.push(...(await search(app, "chaos", { limit: 99 })).hits);
    for (const link of await app.locator(".history li a").all()) {
      await link.click();
      await expect(app.locator(".question").first()).toHaveText(await link.textContent());
      questions.push(...(await app.locator(".question").allTextContents()));
    }
  }
  expect([new Set(questions).size, notes.length]).toEqual([18, 18]);
  await expect(app.locator(".notice .error")).toHaveCount(0);
  const isPaired = ({ body: { messages } }) =>
    messages.flatMap((message) => message.tool_calls ?? []).length ===
    messages.filter(({ role }) => role === "tool").length;
  expect(server.requests.every(isPaired)).toBe(true);
});
