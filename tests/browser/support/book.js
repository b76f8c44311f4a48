// Documentation as mdBook writes it, with the widget's tag on each page, and the ways to use that widget.
import { staticFiles } from "../../../.dev/serve.mjs";
import { report, writeFiles } from "./command.js";
import { BASE } from "./fixtures.js";

export function bookPage(
  title,
  sections,
  { lang = "en", root = "", head = "", widget = `${root}limpid/widget.js` } = {},
) {
  const heading = (level, text) => {
    const id = text.toLowerCase().replaceAll(" ", "-");
    return `<h${level} id="${id}"><a class="header" href="#${id}">${text}</a></h${level}>`;
  };
  const body = Object.entries(sections).map(([name, text]) => `${heading(2, name)}<p>${text}</p>`);
  return `<!doctype html><html lang="${lang}"><head><meta charset="utf-8"><title>${title} - The Book</title>${head}</head><body>
    <nav class="sidebar" aria-label="Contents"><a href="${root}index.html">Sidebarword</a></nav>
    <main>${heading(1, title)}${body.join("")}</main><script src="${widget}" defer></script></body></html>`;
}

export const HARBOUR = {
  "index.html": bookPage("Harbour", { Welcome: "The harbour office is open on weekdays." }),
  "boats/ferry.html": bookPage(
    "Ferry",
    { Times: "The ferry sails at noon.", Fares: "A ticket costs 40 kroner." },
    { root: "../" },
  ),
};

/** Writes pages into a test's folder, builds the site inside it and serves both under the sub-path. */
export async function publish(site, folder, files, ...options) {
  writeFiles(folder, files);
  site.serve = staticFiles(folder, BASE);
  return report("build", folder, "--out", `${folder}/limpid`, ...options);
}

export const widgetBox = (page) => page.getByRole("combobox", { name: /Search or ask|搜索或提问/ });

export async function searchInWidget(page, query) {
  await page.locator("limpid-widget").waitFor({ state: "attached" });
  await page.keyboard.press("Control+k");
  await widgetBox(page).fill(query);
  return page.getByRole("listbox").getByRole("option");
}
