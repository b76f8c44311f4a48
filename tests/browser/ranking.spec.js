import { addFiles, expect, goTo, inProject, test } from "./support/fixtures.js";

test("the score's picture names each boost, and a part number opens on its row", async ({
  app,
}) => {
  const rows = Array.from({ length: 40 }, (_, at) => `| HX-4417-${at} | Bolt, ${at + 4} mm |`);
  const links = Array.from({ length: 12 }, (_, at) => `- [Spare parts ${at}](${at}.md)`);
  await addFiles(app, [
    ["parts.md", `# Spare parts\n\n| Part | What |\n| --- | --- |\n${rows.join("\n")}`],
    ["SUMMARY.md", `# Summary\n\n${links.join("\n")}`],
  ]);
  await goTo(app, "Search");
  await app.getByRole("searchbox").fill("sapre parts");
  await expect(app.getByText("Showing results for “spare parts”.")).toBeVisible();
  const legends = app.locator(".hit").first().locator(".legend");
  await expect(legends).toContainText([
    "Keywords",
    "Its title",
    "Words in its title",
    "Written as typed",
    "Words close together",
  ]);
  await expect(app.locator(".hit", { hasText: "Summary" })).toContainText(
    "its page’s weight, 0.02",
  );
  for (const [size, width] of [
    ["narrow", 375],
    ["wide", 1280],
  ]) {
    await app.setViewportSize({ width, height: 800 });
    await app.screenshot({ path: inProject(`test-results/views/boosts-${size}.png`) });
  }

  await app.getByRole("searchbox").fill("HX-4417-77");
  await expect(app.getByText("No passage has “HX-4417-77”.")).toBeVisible();
  await app.getByRole("searchbox").fill("HX-4417-37");
  await expect(app.locator(".hit p").first()).toHaveText("…HX-4417-37 · Bolt, 41 mm…");
  await app.locator(".hit > a").first().click();
  await expect(app.locator("tr.current")).toContainText("HX-4417-37");
  await expect(app.locator("tr.current")).toBeInViewport();
  await app.screenshot({ path: inProject("test-results/views/row.png") });
});
