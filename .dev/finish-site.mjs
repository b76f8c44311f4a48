// Trunk's post-build hook: gathers the site's files into one folder named by their content.
// A page then finds everything it loads later in the build that it started with, never in a newer one.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { splitApp } from "./split-app.mjs";

const site = /** @type {string} */ (process.env.TRUNK_STAGING_DIR);
const gathered = join(site, "gathered");

/** The files below a folder, as sorted relative URLs. @param {string} folder */
function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths.filter((path) => statSync(join(folder, path)).isFile()).sort();
}

splitApp(site, process.env.TRUNK_PROFILE === "release");

const built = readdirSync(site).filter((name) => name !== "index.html");
mkdirSync(gathered);
for (const name of built) renameSync(join(site, name), join(gathered, name));
cpSync("public", gathered, { recursive: true });
for (const script of ["start.js", "worker.js"]) cpSync(join("src/site", script), join(gathered, script));
const styles = filesIn("src/site/styles").map((name) => readFileSync(join("src/site/styles", name), "utf8"));
writeFileSync(join(gathered, "style.css"), styles.join("\n"));

const page = readFileSync(join(site, "index.html"), "utf8");
const hash = createHash("sha256").update(page);
for (const path of filesIn(gathered)) hash.update(path).update(readFileSync(join(gathered, path)));
const assets = `app-${hash.digest("hex").slice(0, 12)}`;
renameSync(gathered, join(site, assets));
writeFileSync(join(site, "index.html"), page.replaceAll("ASSETS/", `${assets}/`));
