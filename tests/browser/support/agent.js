// What the tests of the agent's views share.
import { expect, readJson } from "./fixtures.js";
import { says } from "./scripted.js";

const CHINESE = readJson("public/locales/zh-CN.json");

/** The interface's words for an English phrase that has no values in it. */
export const wordsIn = (language) => (english) =>
  language === "zh-CN" ? CHINESE[english] : english;

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
export const saysJson = (value) => says(JSON.stringify(value));
export const lastMessage = (request) => request.body.messages.at(-1);
export const toolNames = (request) => (request.body.tools ?? []).map((tool) => tool.function.name);

/** The lines of a checklist, each as its state and its text. */
export const lines = (list) =>
  list
    .locator(".checklist > li")
    .evaluateAll((all) =>
      all.map((line) => `${line.className}: ${line.children[1].textContent.trim()}`),
    );

/** Fills the fields of a form by their labels. */
export async function fill(form, values) {
  for (const [name, value] of Object.entries(values))
    await form.getByRole("textbox", { name, exact: true }).fill(value);
}

/** Asks, and waits until the run is over. */
export async function answered(page, question) {
  const before = await page.locator(".byline").count();
  await page.locator(".composer textarea").fill(question);
  await page.keyboard.press("Enter");
  await expect(page.locator(".byline")).toHaveCount(before + 1);
  return page.locator(".turn").last();
}
