import { fill, lastMessage, press } from "./support/agent.js";
import { askInPage, expect, goTo, open, reload, test } from "./support/fixtures.js";
import { calls, says } from "./support/scripted.js";

const booking = () => calls(["book_trip", { destination: "Kyoto", month: "May" }]);

test("a waiting call is pointed to from every view, and can be allowed, edited or refused", async ({
  app,
  model,
}) => {
  const server = await model([
    booking(),
    says("Booked."),
    booking(),
    says("Changed."),
    booking(),
    says("Left alone."),
  ]);
  await askInPage(app, "Book Kyoto");
  await expect(app.getByRole("alert")).toContainText("wants to run “book_trip”");
  await goTo(app, "Library");
  await expect(app).toHaveTitle(/Approval needed/);
  expect(server.requests).toHaveLength(1);
  await app
    .getByRole("link", { name: "A tool is waiting for your approval in “Book Kyoto”" })
    .click();
  await press(app, "Allow");
  await expect(app.locator(".byline")).toHaveCount(1);
  expect(lastMessage(server.requests[1]).content).toMatch(/^[^{]*Kyoto in May/);
  await expect(app).toHaveTitle("Limpid");

  await askInPage(app, "Once more");
  await fill(app, { "Arguments, which you may edit": '{"destination": "Mars", "month": "June"}' });
  await press(app, "Allow");
  await expect(app.locator(".approval .finding")).toContainText("destination");
  await fill(app, {
    "Arguments, which you may edit": '{"destination": "Lisbon", "month": "June"}',
  });
  await press(app, "Allow");
  await expect(app.locator(".byline")).toHaveCount(2);
  expect(lastMessage(server.requests[3]).content).toMatch(/edited_arguments.*Lisbon in June/);

  await askInPage(app, "And again");
  await fill(app, { "Reason, if you refuse": "Too dear" });
  await press(app, "Refuse");
  await expect(app.locator(".turn").last().locator(".finding code")).toHaveText("approval_denied");
  expect(lastMessage(server.requests[5]).content).toContain("Too dear");
  expect(lastMessage(server.requests[5]).content).not.toContain("Kyoto in May");
});

test("a call still waits after a reload, and runs once though two tabs allow it together", async ({
  app,
  model,
  context,
}) => {
  const server = await model([calls(["ring_bell", {}]), says("It rang.")]);
  const register = (page) =>
    page.evaluate(() => {
      window.rings = 0;
      return limpid.registerTool({
        name: "ring_bell",
        description: "Rings the bell.",
        parameters: { type: "object" },
        approval: "always_require",
        run: () => ++window.rings,
      });
    });
  await register(app);
  await askInPage(app, "Ring the bell");
  await expect(app).toHaveTitle(/Approval needed/);
  await reload(app);
  const tabs = [app, await open(await context.newPage(), app.url())];
  for (const tab of tabs) {
    await register(tab);
    await expect(tab.getByRole("button", { name: "Allow" })).toBeVisible();
  }
  // Each tab clicks at the same instant, before it can hear of the other's verdict.
  const at = Date.now() + 500;
  const allow = (at) => {
    const button = document.querySelector(".approval .primary");
    while (Date.now() < at);
    button.click();
  };
  await Promise.all(tabs.map((tab) => tab.evaluate(allow, at)));
  for (const tab of tabs) await expect(tab.locator(".answer")).toHaveText("It rang.");
  expect((await Promise.all(tabs.map((tab) => tab.evaluate(() => window.rings)))).sort()).toEqual([
    0, 1,
  ]);
  expect(server.requests).toHaveLength(2);
  await reload(app);
  await expect(app.locator(".answer")).toHaveText("It rang.");
  await expect(app.locator(".approval")).toHaveCount(0);
});
