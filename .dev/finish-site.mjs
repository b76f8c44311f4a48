// Trunk's post-build hook: gathers the site's files into one folder named by their content.
// A page then finds everything it loads later in the build that it started with, never in a newer one.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { splitPrograms } from "./split-wasm.mjs";

const site = /** @type {string} */ (process.env.TRUNK_STAGING_DIR);
const gathered = join(site, "gathered");

const AT_ROOT = ["service-worker.js", "widget.js"];
/** The heavy files, which are cached for offline use only once they are needed. All others are the core. */
const GROUPS = { converter: /^convert_worker/, pdf: /^pdf/, embedder: /^embed_worker/ };

/** The files below a folder, as sorted relative URLs. @param {string} folder */
function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths.filter((path) => statSync(join(folder, path)).isFile()).sort();
}

splitPrograms(site, process.env.TRUNK_PROFILE === "release");

const built = readdirSync(site).filter((name) => name !== "index.html");
mkdirSync(gathered);
for (const name of built) renameSync(join(site, name), join(gathered, name));
cpSync("public", gathered, { recursive: true });
const scripts = readdirSync("src/site").filter((name) => name.endsWith(".js") && !AT_ROOT.includes(name));
for (const script of scripts) cpSync(join("src/site", script), join(gathered, script));
// Some hosts do not know .mjs as JavaScript. The legacy build is the one for browsers more than a few months old.
const pdfjs = { "pdf.js": "legacy/build/pdf.min.mjs", "pdf.worker.js": "legacy/build/pdf.worker.min.mjs", cmaps: "cmaps", standard_fonts: "standard_fonts", wasm: "wasm", LICENSE: "LICENSE" };
for (const [name, path] of Object.entries(pdfjs)) {
  cpSync(join("node_modules/pdfjs-dist", path), join(gathered, "pdfjs", name), { recursive: true, filter: (file) => !/quickjs|nowasm/.test(file) });
}
cpSync("src/site/widget.css", join(gathered, "widget.css"));
const styles = filesIn("src/site/styles").map((name) => readFileSync(join("src/site/styles", name), "utf8"));
writeFileSync(join(gathered, "style.css"), styles.join("\n"));

/** @type {Record<string, {files: string[], bytes: number}>} */
const groups = { core: { files: ["groups.json"], bytes: 0 } };
for (const path of filesIn(gathered)) {
  const name = Object.entries(GROUPS).find(([, pattern]) => pattern.test(path))?.[0] ?? "core";
  const group = (groups[name] ??= { files: [], bytes: 0 });
  group.files.push(path);
  group.bytes += statSync(join(gathered, path)).size;
}
writeFileSync(join(gathered, "groups.json"), JSON.stringify(groups));

const page = readFileSync(join(site, "index.html"), "utf8");
const hash = createHash("sha256").update(page);
for (const path of filesIn(gathered)) hash.update(path).update(readFileSync(join(gathered, path)));
const folder = `app-${hash.digest("hex").slice(0, 12)}`;
renameSync(gathered, join(site, folder));

const source = (/** @type {string} */ name) => readFileSync(join("src/site", name), "utf8");
const atRoot = {
  "index.html": page,
  "manifest.webmanifest": source("manifest.webmanifest"),
  "widget.js": source("widget.js"),
  "limpid.d.ts": source("limpid.d.ts"),
  "sw.js": source("service-worker.js").replace('JSON.parse("BUILD_JSON")', JSON.stringify({ folder, groups })),
};
for (const [name, text] of Object.entries(atRoot)) writeFileSync(join(site, name), text.replaceAll("ASSETS/", `${folder}/`));
