import { expect, sampleFile, test } from "./support/fixtures.js";

test("asking, reading, importing, searching, approving and a lesson need no pointer", async ({
  app,
}) => {
  test.slow();
  const { keyboard } = app;
  /** Tabs until the control has the focus, and presses a key. */
  async function use(role, name, key = "Enter") {
    const control = app.getByRole(role, { name }).first();
    await control.waitFor();
    for (
      let tabs = 0;
      tabs < 120 && !(await control.evaluate((own) => own === document.activeElement));
      tabs++
    )
      await keyboard.press("Tab");
    await expect(control).toBeFocused();
    await keyboard.press(key);
  }

  await use("button", /northern lights/);
  await app.locator(".byline").waitFor();
  await use("button", /^\[1\]$/);
  await expect(app.getByRole("dialog")).toContainText("late September");
  await keyboard.press("Escape");
  await expect(app.locator(".answer .cite")).toBeFocused();

  await use("link", /^Library$/);
  const [chooser] = await Promise.all([
    app.waitForEvent("filechooser"),
    use("button", "Choose files"),
  ]);
  await chooser.setFiles({
    name: "sowing.md",
    mimeType: "text/markdown",
    buffer: sampleFile("sowing-table.md")[1],
  });
  await expect(app.locator(".report")).toContainText("1 added");
  await use("link", /^Search$/);
  await expect(app.getByRole("searchbox")).toBeFocused();
  await keyboard.type("salsify");
  await use("slider", "Keyword weight", "ArrowRight");
  await expect(app.locator(".slider b").first()).toHaveText("0.75");
  await expect(app.locator(".hit")).toContainText("salsify");

  await use("link", /^Tools$/);
  await use("checkbox", "list_destinations", "Space");
  await expect(app.getByRole("checkbox", { name: "list_destinations" })).not.toBeChecked();

  await app.evaluate(() => (location.hash = "#/lesson?id=approval"));
  await use("button", /^Ask: /);
  await use("button", /^Allow$/);
  await expect(app.getByText("Goal met", { exact: true })).toBeVisible();
});
