import { answered, fill, lastMessage, press } from "./support/agent.js";
import { askInPage, expect, goTo, reload, savedBy, test } from "./support/fixtures.js";
import { calls, says } from "./support/scripted.js";

const asked = (request) =>
  request.body.messages.filter(({ role }) => role === "user").map(({ content }) => content);

test("the oldest turn is left out whole to keep the budget, and the trace says so", async ({
  app,
  model,
}) => {
  const server = await model([
    calls(["calculate", { expression: "1+1" }]),
    says("Two. ".repeat(3000)),
    says("Short."),
    says("Shorter."),
  ]);
  await answered(app, "First");
  await answered(app, "Second");
  expect(server.requests[2].body.messages.map(({ role }) => role)).toEqual([
    "system",
    "user",
    "assistant",
    "tool",
    "assistant",
    "user",
  ]);
  await goTo(app, "Settings");
  await app.getByLabel("Token budget").fill("3000");
  await goTo(app, "Ask");
  await expect(app.locator(".byline")).toHaveCount(2);
  await answered(app, "Third");
  expect(server.requests[3].body.messages.slice(1).map(({ content }) => content)).toEqual([
    "Second",
    "Short.",
    "Third",
  ]);
  await app.locator(".item > summary").click();
  await expect(app.locator(".item")).toContainText(
    /Left out1 earlier turn .* within 3,?000 tokens\.\s“First”/,
  );
});

test("a note is kept with approval, edited by the user, recalled elsewhere and deleted", async ({
  app,
  model,
}) => {
  const recall = () => calls(["recall", { query: "seat" }]);
  const server = await model([
    calls(["remember", { text: "Likes a window seat" }]),
    says("Noted."),
    recall(),
    says("Aisle."),
    recall(),
    says("No idea."),
  ]);
  await askInPage(app, "Remember my seat");
  await press(app, "Allow");
  await expect(app.locator(".byline")).toBeVisible();
  await goTo(app, "Tools");
  await press(app, "Edit “Likes a window seat”");
  await fill(app, { Note: "Likes an aisle seat" });
  await app.keyboard.press("Enter");
  await expect(app.locator(".note-text")).toHaveText("Likes an aisle seat");
  await reload(app);
  await goTo(app, "Ask");
  await answered(app, "Which seat?");
  expect(asked(server.requests[3])).toEqual(["Which seat?"]);
  expect(lastMessage(server.requests[3]).content).toContain("Likes an aisle seat");

  await goTo(app, "Tools");
  await press(app, "Delete “Likes an aisle seat”");
  await expect(app.locator(".note-text")).toHaveCount(0);
  await goTo(app, "Ask");
  await expect(app.locator(".byline")).toBeVisible();
  await answered(app, "And now?");
  expect(lastMessage(server.requests[5]).content).not.toContain("aisle");
});

test("a conversation is renamed, exported, asked again from an edited question and deleted", async ({
  app,
  model,
}) => {
  const server = await model([
    calls(["search_knowledge", { query: "northern lights" }]),
    says("In winter [1]."),
    says("Cold."),
    says("Dark."),
  ]);
  const listed = app.getByRole("navigation", { name: "Conversations" }).getByRole("link");
  await answered(app, "When are the lights?");
  const second = await answered(app, "Is it warm?");
  await press(app, "This conversation");
  await press(app, "Rename");
  await fill(app, { Title: "North" });
  await app.keyboard.press("Enter");
  await expect(listed).toHaveText(["North"]);
  await press(app, "This conversation");
  const file = await savedBy(app, "Export as Markdown");
  expect(file.name).toBe("North.md");
  expect(String(file.buffer)).toMatch(
    /^# North.*When are the lights\?.*In winter \[1\].*Tromsø.*Is it warm\?.*Cold\./s,
  );

  await press(second, "Edit the question");
  await fill(app, { Question: "Is it light?" });
  await press(app, "Ask again");
  await expect(app.locator(".answer")).toHaveText([/In winter/, "Dark."]);
  expect(asked(server.requests[3])).toEqual(["When are the lights?", "Is it light?"]);
  await expect(listed).toHaveText(["Is it light?", "North"]);

  app.once("dialog", (confirmation) => confirmation.accept());
  await press(app, "This conversation");
  await press(app.getByRole("dialog"), "Delete");
  await expect(listed).toHaveText(["North"]);
  await reload(app);
  await listed.click();
  await expect(app.locator(".answer")).toHaveText([/In winter/, "Cold."]);
});
