// One small manual, as each real generator builds it with the widget's tag in its template.
import { symlinkSync } from "node:fs";
import { run, writeFiles } from "./command.js";
import { BASE } from "./fixtures.js";
import { installed } from "./process.js";

const WIDGET = `${BASE}limpid/widget.js`;
const ROWS = [..."ABDEFGHJKLMNPQRSTUVWXCY"].map(
  (end, at) => `| HX-4417-${end} | Bolt, ${at + 4} mm | ${at + 1}.20 |`,
);

const pages = (tabs) => ({
  "index.md":
    "# Tern\n\nTern drives a pottery kiln from your laptop. Read [the guide](guide/install.md).\n",
  "guide/install.md": `# Install\n\n## Packages\n\n${tabs}\n\n## First run\n\nOn its first run Tern looks for a kiln.\n`,
  "guide/firing.md":
    "# Firing\n\n## Starting\n\nCall `beginFiringCycle()` once the door is shut.\n\n## Cooling\n\nThe kiln cools for twelve hours after a firing. Keep the door shut.\n",
  "reference/parts.md": `# Parts\n\n## Bolts\n\n| Part | What | Price |\n| --- | --- | --- |\n${ROWS.join("\n")}\n\n## Shelves\n\nA shelf must be dry before a firing.\n`,
  "reference/faults.md":
    "# Faults\n\n## Door\n\nFault E-204 means that the door of the kiln is open.\n",
});
const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

async function build(program, args, cwd) {
  const { code, stderr } = await run(program, args, { cwd });
  if (code !== 0) throw new Error(`${program} ended with ${code}:\n${stderr}`);
}

/** Each writes its sources into a folder, builds them, and returns the folder of the result. */
export const GENERATORS = {
  async "MkDocs Material"(folder) {
    const tabs =
      '=== "Debian"\n\n    ```sh\n    apt install tern\n    ```\n\n=== "FreeBSD"\n\n    ```sh\n    pkg add tern\n    ```';
    writeFiles(folder, {
      ...below("docs", pages(tabs)),
      "mkdocs.yml": JSON.stringify({
        site_name: "Tern",
        theme: {
          name: "material",
          font: false,
          palette: [
            { media: "(prefers-color-scheme: light)", scheme: "default" },
            { media: "(prefers-color-scheme: dark)", scheme: "slate" },
          ],
        },
        markdown_extensions: [
          "pymdownx.superfences",
          { "pymdownx.tabbed": { alternate_style: true } },
        ],
        extra_javascript: [WIDGET],
      }),
    });
    await build(installed("MKDOCS"), ["build"], folder);
    return `${folder}/site`;
  },

  async VitePress(folder) {
    const tabs =
      "::: code-group\n\n```sh [Debian]\napt install tern\n```\n\n```sh [FreeBSD]\npkg add tern\n```\n\n:::";
    const config = { title: "Tern", base: BASE, head: [["script", { src: WIDGET, defer: "" }]] };
    writeFiles(folder, {
      ...below("docs", pages(tabs)),
      "docs/.vitepress/config.mjs": `export default ${JSON.stringify(config)}`,
    });
    symlinkSync(installed("VITEPRESS_MODULES"), `${folder}/node_modules`);
    await build("node", ["node_modules/vitepress/bin/vitepress.js", "build", "docs"], folder);
    return `${folder}/docs/.vitepress/dist`;
  },

  async mdBook(folder) {
    const files = pages(
      "Debian\n\n```sh\napt install tern\n```\n\nFreeBSD\n\n```sh\npkg add tern\n```",
    );
    const chapters = Object.entries(files).map(
      ([path, text]) => `- [${text.match(/# (.*)/)[1]}](${path})`,
    );
    writeFiles(folder, {
      ...below("src", { ...files, "SUMMARY.md": chapters.join("\n") }),
      "book.toml": '[book]\ntitle = "Tern"',
      "theme/head.hbs": `<script src="${WIDGET}" defer></script>`,
    });
    await build(installed("MDBOOK"), ["build"], folder);
    return `${folder}/book`;
  },
};
