// A lesson on retrieval and tools, in Chinese and with no key. The screenshots in test-results/ are there to be looked at.
import { fill, press, wordsIn } from "./support/agent.js";
import { expect, inProject, test } from "./support/fixtures.js";

const t = wordsIn("zh-CN");
const SCREENS = {
  projector: { viewport: { width: 1920, height: 1080 } },
  phone: { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true },
};

for (const [screen, options] of Object.entries(SCREENS)) {
  test.describe(() => {
    test.use({ ...options, locale: "zh-CN", reducedMotion: "reduce" });

    test(`a class mends a search and a tool on a ${screen}`, async ({ app, site }) => {
      const origins = new Set();
      app.on("request", (request) => origins.add(new URL(request.url()).origin));
      const goal = app.getByRole("region", { name: t("Goal"), exact: true });
      async function look(name, subject) {
        await expect(subject).toBeInViewport();
        await app.screenshot({ path: inProject(`test-results/teaching/${screen}-${name}.png`) });
        expect(
          await app.evaluate(
            () =>
              [...document.querySelectorAll("html, main, .turns")].filter(
                (box) => box.scrollWidth > box.clientWidth,
              ).length,
          ),
          name,
        ).toBe(0);
        // An English phrase would be one that was never translated. Tools are listed in the words that a model is sent.
        expect(
          await app.locator(name.endsWith("editor") ? "dialog" : "body").innerText(),
          name,
        ).not.toMatch(/[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}/);
      }

      await app.getByRole("link", { name: t("Learn"), exact: true }).click();
      if (screen === "projector") {
        await app.getByLabel(t("Presentation mode: type large enough for a projector")).check();
        expect(
          await app.evaluate(() => parseFloat(getComputedStyle(document.body).fontSize)),
        ).toBeGreaterThanOrEqual(28);
      }
      await app.getByLabel(t("Step mode: pause before each thing that the agent does")).check();
      await look("1-lessons", app.locator(".lessons"));
      await app.getByRole("link", { name: "看得见，搜不到" }).click();
      const ask = app.locator(".lesson").getByRole("button", { name: "什么含花生？" });
      await look("2-story", ask);
      await ask.click();
      await press(app, t("Next step"));
      await look("3-paused", app.locator(".paused", { hasText: "search_knowledge" }));
      await expect(app.locator(".step")).toHaveText("即将运行“search_knowledge”");
      await press(app, t("Leave step mode"));
      await look("4-failed", goal.getByText(t("Goal not met yet")));
      await app.getByText(t("Show the diagnosis")).click();
      await look("5-diagnosis", app.locator(".finding strong"));
      await expect(app.locator(".path .broken")).toBeVisible();
      await app.locator(".finding").getByRole("button", { name: "过敏原" }).click();
      await look(
        "6-compared",
        app.getByRole("region", { name: t("After"), exact: true }).locator(".source"),
      );
      await press(app.getByRole("dialog"), t("Close"));
      await look("7-met", goal.getByText(t("Goal met")));

      await goal.getByRole("link", { name: t("All lessons") }).click();
      await app.getByRole("link", { name: "发过去了，却没被选中" }).click();
      await app.getByRole("button", { name: "哪些洗衣机空闲？" }).click();
      await expect(goal).toContainText(t("Goal not met yet"));
      await app.getByText(t("The rules it followed"), { exact: true }).click();
      await look("8-scores", app.getByText("lookup: 0% (没有描述)"));
      await app.getByText(t("Show the diagnosis")).click();
      await app.locator(".finding").getByRole("link", { name: "lookup" }).click();
      await fill(app, { [t("Description")]: "查询哪些洗衣机现在空闲。" });
      await look("9-editor", app.getByRole("dialog"));
      await press(app.getByRole("dialog"), t("Save"));
      await app.getByRole("link", { name: t("Ask"), exact: true }).click();
      await goal.getByRole("button", { name: "哪些洗衣机空闲？" }).click();
      await look("10-met", goal.getByText(t("Goal met")));
      await expect(app.locator(".answer").last()).toContainText("2 号");
      expect([...origins]).toEqual([site.origin]);
    });
  });
}
