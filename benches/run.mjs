// Runs the benchmarks against dist/ and prints their figures. docs/performance.md gives the methods.
// Usage: ./dev bench DATA [NAME...]
import { answers, reranking } from "./answers.mjs";
import { cluster } from "./cluster.mjs";
import { embedding } from "./embedding.mjs";
import { pageAnswers, pageManuals, pageSpeed } from "./page-model.mjs";
import { claims, hybrid, keywords } from "./quality.mjs";
import { importing, scale } from "./scale.mjs";
import { scans } from "./scans.mjs";
import { smallModel } from "./small-model.mjs";
import { strain } from "./strain.mjs";
import { startBench } from "./support.mjs";
import { vectors } from "./vectors.mjs";
import { widget } from "./widget.mjs";

/** @type {Record<string, (bench: import("./support.mjs").Bench) => Promise<object[]>>} */
const ALL = {
  answers,
  reranking,
  smallModel,
  pageAnswers,
  pageManuals,
  pageSpeed,
  claims,
  keywords,
  scale,
  importing,
  scans,
  strain,
  vectors,
  embedding,
  hybrid,
  widget,
  cluster,
};

const [data, ...names] = process.argv.slice(2);
const unknown = names.find((name) => !Object.hasOwn(ALL, name));
if (unknown) {
  console.error(
    `error: There is no benchmark "${unknown}". Choose among ${Object.keys(ALL).join(", ")}.`,
  );
  process.exit(1);
}
const bench = await startBench(data);
try {
  for (const name of names.length ? names : Object.keys(ALL)) {
    console.log(`\n${name}`);
    console.table(await ALL[name](bench));
  }
} finally {
  bench.close();
}
