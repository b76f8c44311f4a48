// What every browser test starts from: the built site under a sub-path, in a fresh profile.
import { test as base, expect } from "@playwright/test";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { ready } from "../../../.dev/chromium.mjs";
import { listen, staticFiles } from "../../../.dev/serve.mjs";
import { scriptedServer } from "./scripted.js";

export { expect, ready };
export const BASE = "/team/limpid/";
export const inProject = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
export const readJson = (path) => JSON.parse(readFileSync(inProject(path), "utf8"));

export async function open(page, url) {
  await page.goto(url);
  await ready(page);
  return page;
}

export async function reload(page) {
  await page.reload();
  await ready(page);
}

export async function askInPage(page, question) {
  await page.getByRole("textbox", { name: "Your question" }).fill(question);
  await page.keyboard.press("Enter");
}

export const goTo = (page, view) =>
  page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click();

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern to learn what a fixture needs.
  site: async ({}, use) => {
    const site = { requests: [], serve: staticFiles(inProject("dist"), BASE) };
    const server = await listen((request, response) => {
      site.requests.push(request.url);
      site.serve(request, response);
    });
    await use(Object.assign(site, server, { url: server.origin + BASE }));
    server.close();
  },

  // The page on its first visit. Anything it throws fails the test.
  app: async ({ page, site }, use) => {
    const thrown = [];
    page.on("pageerror", (error) => thrown.push(error.stack));
    await use(await open(page, site.url));
    expect(thrown).toEqual([]);
  },

  // Starts a scripted model server and points the page at it.
  model: async ({ app }, use) => {
    const servers = [];
    await use(async (replies, settings = {}, listModels = undefined) => {
      const server = await scriptedServer(replies, listModels);
      servers.push(server);
      const endpoint = { baseUrl: server.baseUrl, model: "test-model", ...settings };
      await app.evaluate((endpoint) => limpid.configure({ endpoint }), endpoint);
      return server;
    });
    servers.forEach((server) => server.close());
  },
});

/** Adds files, each `[name, text or bytes]`, through the API. */
export function addFiles(page, files) {
  const encoded = files.map(([name, content]) => [name, Buffer.from(content).toString("base64")]);
  return page.evaluate(
    (files) =>
      limpid.addFiles(
        files.map(
          ([name, content]) =>
            new File([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))], name),
        ),
      ),
    encoded,
  );
}

export const sampleFile = (name, folder = "documents") => [
  name,
  readFileSync(inProject(`tests/${folder}/${name}`)),
];
export const search = (page, query, options) =>
  page.evaluate(([query, options]) => limpid.search(query, options), [query, options]);

/** Presses a button that opens the browser's choice of files. */
export async function chooseFiles(page, button, files) {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: button, exact: true }).click(),
  ]);
  await chooser.setFiles(files);
}

/** Presses a button that saves a file, and returns the file in the form that `chooseFiles` takes. */
export async function savedBy(page, button) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: button, exact: true }).click(),
  ]);
  return {
    name: download.suggestedFilename(),
    mimeType: "application/octet-stream",
    buffer: readFileSync(await download.path()),
  };
}

/** A path in the running test's own folder. */
export const outputPath = (path) => test.info().outputPath(path);
