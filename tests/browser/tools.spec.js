import { answered, fill, lastMessage, press, toolNames } from "./support/agent.js";
import { askInPage, expect, goTo, savedBy, test } from "./support/fixtures.js";
import { calls, json, says, scriptedServer } from "./support/scripted.js";

const rowOf = (app, name) =>
  app.locator(".tools > li").filter({ has: app.getByRole("checkbox", { name, exact: true }) });

test("the sample's tools are chosen by the built-in model, run by hand, switched off and made to ask", async ({
  app,
  model,
}) => {
  await press(app, "Which flights go from London to Lisbon?");
  await expect(app.locator(".answer")).toContainText(/find_flights gave.*LP 101.*LP 107/s);
  await expect(
    (await answered(app, "Which destinations do you offer?")).locator(".answer"),
  ).toContainText("Norway");
  await app.getByRole("link", { name: "New conversation" }).click();
  await press(app, "Book a trip to Kyoto in May");
  await press(app, "Allow");
  await expect(app.locator(".answer")).toContainText("This is a demonstration");
  await expect(app.locator(".finding")).toHaveCount(0);

  await goTo(app, "Tools");
  await press(rowOf(app, "check_availability"), "Run by hand");
  const dialog = app.getByRole("dialog");
  await press(dialog, "Run");
  await expect(dialog.locator(".finding")).toContainText(/destination.*bad_arguments/);
  await dialog.getByLabel("destination").selectOption("Kyoto");
  await dialog.getByLabel("month (optional)").selectOption("May");
  await press(dialog, "Run");
  await expect(dialog.locator(".code")).toContainText(/Kamo Riverside Inn.*160/s);
  await app.keyboard.press("Escape");

  await rowOf(app, "calculate").getByText("Schema").click();
  const schema = JSON.parse(await rowOf(app, "calculate").locator(".code").innerText());
  await rowOf(app, "calculate").getByLabel("Needs approval").check();
  await app.getByRole("checkbox", { name: "find_flights" }).uncheck();
  const server = await model([calls(["calculate", { expression: "6*7" }])]);
  await goTo(app, "Ask");
  await askInPage(app, "Six sevens?");
  await expect(app.locator(".approval")).toContainText("calculate");
  expect(toolNames(server.requests[0])).not.toContain("find_flights");
  expect(
    server.requests[0].body.tools.find((tool) => tool.function.name === "calculate").function
      .parameters,
  ).toEqual(schema);
});

test("a table tool is made without code, checked as it is typed, and chosen by its description", async ({
  app,
}) => {
  await goTo(app, "Tools");
  await press(app, "New tool");
  const dialog = app.getByRole("dialog");
  await fill(dialog, { Name: "func1" });
  await expect(dialog.locator(".finding")).toContainText([
    "has no description",
    "does not say what the tool does",
  ]);
  await fill(dialog, {
    Name: "find_flights",
    Description: "Tells who keeps the key of a room.",
    Table: "room,keeper\nAttic,Ms Lind\nCellar,Mr Okafor",
  });
  await press(dialog, "Add a parameter");
  await fill(dialog, { "Parameter name": "room" });
  await expect(dialog.locator(".finding")).toContainText(["does not describe “room”"]);
  await fill(dialog, { "What it means": "The name of the room." });
  await press(dialog, "Save");
  await expect(dialog.locator(".finding")).toContainText(["already a tool named “find_flights”"]);
  await fill(dialog, { Name: "find_key" });
  await expect(dialog.locator(".finding")).toHaveCount(0);
  await press(dialog, "Save");

  await app.getByRole("checkbox", { name: "find_key" }).uncheck();
  await press(app, "Edit “find_key”");
  await fill(dialog, { Name: "find_keeper" });
  await press(dialog, "Save");
  await expect(app.getByRole("checkbox", { name: "find_keeper" })).not.toBeChecked();
  await app.getByRole("checkbox", { name: "find_keeper" }).check();
  await goTo(app, "Ask");
  const turn = await answered(app, "Who keeps the key of the Cellar?");
  await expect(turn.locator(".answer")).toContainText("Mr Okafor");
  await expect(turn.locator(".answer")).not.toContainText("Ms Lind");
});

test("an HTTP tool waits for approval, encodes its values, and shows its secret to its own server only", async ({
  app,
  model,
}) => {
  const [city, secret] = ["São Paulo/SP?a=1&b#c", "s3cret-of-the-tool"];
  const service = await scriptedServer([json({ sky: "clear", echo: secret })]);
  const server = await model([calls(["get_sky", { city }]), says("Clear.")]);
  await goTo(app, "Tools");
  await press(app, "New tool");
  const dialog = app.getByRole("dialog");
  await press(dialog, "Add a parameter");
  await dialog.getByLabel("It answers by").selectOption("An HTTP request");
  await dialog.getByLabel("Method").selectOption("POST");
  await fill(dialog, {
    Name: "get_sky",
    Description: "Gives the state of the sky over a city.",
    "Parameter name": "city",
    "What it means": "The city.",
  });
  await fill(dialog, {
    Address: `${service.origin}/sky/{city}?q={city}`,
    "Headers, one to a line": "Authorization: Bearer {secret}",
    Body: '{"where": "{city}"}',
    Secret: secret,
  });
  await press(dialog, "Save");
  await expect(rowOf(app, "get_sky").getByLabel("Needs approval")).toBeChecked();

  await goTo(app, "Ask");
  await askInPage(app, "How is the sky?");
  await expect(app.locator(".approval")).toBeVisible();
  expect(service.requests).toEqual([]);
  await press(app, "Allow");
  await expect(app.locator(".answer")).toHaveText("Clear.");
  const encoded = encodeURIComponent(city);
  expect(service.requests).toMatchObject([
    {
      url: `/sky/${encoded}?q=${encoded}`,
      headers: { authorization: `Bearer ${secret}` },
      body: { where: city },
    },
  ]);
  expect(lastMessage(server.requests[1]).content).toContain("clear");
  const elsewhere = [
    JSON.stringify(server.requests),
    (await savedBy(app, "Export this run")).buffer,
    await app.evaluate(() => JSON.stringify(localStorage)),
  ];
  expect(elsewhere.join()).not.toContain(secret);
  service.close();
});

test("a dialog that opens in the frame in which another closed stays open", async ({ app }) => {
  await goTo(app, "Tools");
  await press(rowOf(app, "check_availability"), "Run by hand");
  await expect(app.getByRole("dialog").getByLabel("destination")).toBeVisible();
  await app.evaluate(async () => {
    document.querySelector("dialog").close();
    document.querySelector(".switcher").click();
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  });
  await expect(app.getByRole("dialog", { name: "Workspaces" })).toBeVisible();
});
