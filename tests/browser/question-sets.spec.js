import { writeFileSync } from "node:fs";
import { press } from "./support/agent.js";
import { limpid as command } from "./support/command.js";
import { chooseFiles, expect, goTo, outputPath, savedBy, test } from "./support/fixtures.js";

const QUESTIONS = [
  ["When can I see the northern lights?", "A document", "travel/tromso.md"],
  ["When can I see the northern lights?", "A document", "travel/absent.md"],
  ["Who won the quidditch championship?", "A document", "travel/kyoto.md"],
  ["Remember that I swim", "A tool", "remember"],
  ["What do you remember about me?", "A tool", "recall"],
  ["What is 6 * 7?", "A tool", "calculate"],
  ["What time is it in Tokyo?", "A tool", "current_time"],
  ["What is on the canteen menu on Friday?", "A tool", "canteen_menu"],
];

test("limpid check and the page give the same result for one question set", async ({ app }) => {
  await app.evaluate(async () => {
    await limpid.callTool("remember", { text: "I travel by bicycle." });
    // This server is simulated inside the page, so nothing is contacted.
    await limpid.connectMcp({ name: "campus", url: "https://campus.invalid/mcp" });
  });
  await goTo(app, "Tools");
  await app.locator(".tools > li", { hasText: "calculate" }).getByLabel("Needs approval").check();
  await app.evaluate(() => (location.hash = "#/questions"));
  for (const [text, kind, target] of QUESTIONS) {
    await press(app, "Add a question");
    await app.getByRole("textbox", { name: "Question", exact: true }).fill(text);
    await app.getByLabel("It should reach").selectOption({ label: kind });
    await app.getByLabel("Its id or name").fill(target);
    await press(app, "Add");
  }
  await app.getByRole("button", { name: /^Workspace:/ }).click();
  await press(app, "Export this workspace");
  await app.getByLabel("Include conversations").check();
  const pack = await savedBy(app, "Save the pack");
  writeFileSync(outputPath("sample.limpid"), pack.buffer);

  await app.getByRole("button", { name: /^Workspace:/ }).click();
  await chooseFiles(app, "Open a pack", pack);
  await expect(app.getByText("as a new workspace")).toBeVisible();
  await press(app, "Run them all");
  await expect(app.getByText("6 of 8 reached")).toBeVisible();
  const { latest } = JSON.parse((await savedBy(app, "Export")).buffer);

  const { outcomes } = JSON.parse(
    (await command("check", outputPath("sample.limpid"), "--json")).stdout,
  );
  const essence = ({ hit, rank, findings }) => ({
    hit,
    rank,
    codes: findings.map(({ code }) => code),
  });
  expect(outcomes.map(essence)).toEqual(latest.map(essence));
});
