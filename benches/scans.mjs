// Text recognition on simulated scans of real manuals, with the network off. Needs Poppler's tools.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scannedPdf } from "../.dev/scanned-pdf.mjs";

/** Every twentieth, chosen before any was tried. */
const PAGES = Array.from({ length: 10 }, (_, at) => 35 + 20 * at);
const MANUALS = [
  { file: "debian-reference.en.pdf", unit: /[a-z0-9]+/g },
  { file: "debian-reference.zh-cn.pdf", unit: /\p{sc=Han}/gu },
];

/** How many of the units printed were read, each as often as it is there. @param {string[]} printed @param {string[]} read */
function found(printed, read) {
  const left = new Map();
  for (const unit of read) left.set(unit, (left.get(unit) ?? 0) + 1);
  return printed.filter((unit) => left.set(unit, (left.get(unit) ?? 0) - 1).get(unit) >= 0).length;
}

/** @param {import("./support.mjs").Bench} bench */
export async function scans(bench) {
  const rows = [];
  for (const { file, unit } of MANUALS) {
    /** @param {string} tool @param {string[]} options @param {string[]} out */
    const eachPage = (tool, options, out = []) =>
      PAGES.map(String).map((page) =>
        execFileSync(tool, ["-f", page, "-l", page, ...options, join(bench.data, file), ...out], {
          maxBuffer: Infinity,
        }),
      );
    const units = (/** @type {string} */ text) =>
      text.normalize("NFKC").toLowerCase().match(unit) ?? [];
    const printed = eachPage("pdftotext", [], ["-"]).map((text) => units(String(text)));
    writeFileSync(
      join(bench.scratch, "scan.pdf"),
      scannedPdf(eachPage("pdftoppm", ["-r", "200", "-gray", "-jpeg"])),
    );
    const { passages, ...figures } = await bench.inLimpid(async (page) => {
      const scan = await page.evaluateHandle(
        async () => new File([await (await fetch("/scratch/scan.pdf")).blob()], "scan.pdf"),
      );
      await page.evaluate(() =>
        limpid.configure({ ocr: { languages: ["eng", "chi_sim"] } }).then(limpid.idle),
      );
      await page.context().setOffline(true);
      return page.evaluate(async (scan) => {
        let longest = 0;
        new PerformanceObserver((list) => {
          longest = Math.max(longest, ...list.getEntries().map(({ duration }) => duration));
        }).observe({ type: "longtask" });
        const start = performance.now();
        const [{ findings }] = await limpid.addFiles([scan]);
        const seconds = Math.round((performance.now() - start) / 1000);
        const passages = await limpid.passages("scan.pdf");
        return {
          passages,
          seconds,
          "longest task, ms (0 is under 50)": longest,
          warnings: findings.length,
        };
      }, scan);
    });
    const read = (/** @type {number} */ number) =>
      units(
        passages
          .filter(({ page }) => page === number)
          .map(({ text }) => text)
          .join("\n"),
      );
    const counts = printed.map((units, at) => found(units, read(at + 1)));
    rows.push({
      file,
      printed: printed.flat().length,
      "read, %":
        Math.round((1000 * counts.reduce((sum, count) => sum + count)) / printed.flat().length) /
        10,
      "worst page, %": Math.round(
        100 * Math.min(...counts.map((count, at) => count / printed[at].length)),
      ),
      ...figures,
    });
  }
  return rows;
}
