// The whole loop with the built-in model, on questions that were not written from the text.
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { staticFiles } from "../.dev/serve.mjs";
import { embedInWorker } from "./embedding.mjs";
import { tally } from "./judge.mjs";
import { median, round } from "./support.mjs";

/** @typedef {import("./support.mjs").Bench} Bench */
/** @typedef {import("./support.mjs").Page} Page */
/** @typedef {import("./judge.mjs").Question} Question */
/** @typedef {{_id: string, text: string}} Row */
/** @typedef {{name: string, questions: Question[], add: (page: Page) => Promise<unknown>}} QuestionSet */

/** Where Debian's python3.11-doc puts the manual. */
const PYTHON_DOCS = "/usr/share/doc/python3.11/html";

/** @param {Bench} bench @param {string} set @param {string} file @returns {any[]} */
const rows = (bench, set, file) =>
  readFileSync(join(bench.data, set, `${file}.jsonl`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Markdown goes in as files, and the rest as records. @param {Row[]} corpus */
const adding = (corpus) => (/** @type {Page} */ page) =>
  page.evaluate(
    (corpus) =>
      corpus[0]._id.endsWith(".md")
        ? limpid.addFiles(corpus.map(({ _id, text }) => new File([text], _id)))
        : limpid.addDocuments(corpus.map(({ _id, text }) => ({ id: _id, text }))),
    corpus,
  );

/** @param {Bench} bench @param {string} name @returns {QuestionSet} */
const labelled = (bench, name) => ({
  name,
  questions: rows(bench, name, "questions"),
  add: adding(rows(bench, name, "corpus")),
});

/** The questions that name a service, with its guide left out. @param {Bench} bench @param {string} service @returns {QuestionSet} */
const leftOut = (bench, service) => ({
  name: `aws-docs without ${service}`,
  questions: rows(bench, "aws-docs", "questions")
    .filter(({ text }) => text.toLowerCase().includes(service))
    .map((question) => ({ ...question, documents: [] })),
  add: adding(rows(bench, "aws-docs", "corpus").filter(({ _id }) => !_id.includes(service))),
});

/** The files below a folder, each under its path. @param {Bench} bench @param {string} folder @param {string} ending */
function addingFolder(bench, folder, ending) {
  if (!existsSync(folder)) throw new Error(`${folder} is missing. Install python3.11-doc.`);
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(ending))
    .sort();
  return (/** @type {Page} */ page) => {
    bench.routes.set("folder", staticFiles(folder, "/folder/"));
    return page.evaluate(async (paths) => {
      const files = [];
      for (const path of paths)
        files.push(new File([await (await fetch(`/folder/${path}`)).blob()], path));
      await limpid.addFiles(files);
    }, paths);
  };
}

/** @param {Bench} bench @returns {QuestionSet} */
function sample(bench) {
  /** @type {{text: string, document?: string, answer?: string}[]} */
  const written = JSON.parse(readFileSync("tests/sample-questions.json", "utf8"));
  const questions = written.map(({ text, document, answer }) => ({
    text,
    documents: document ? [document] : [],
    answers: answer ? [answer] : [],
  }));
  return { name: "sample", questions, add: addingFolder(bench, "public/sample", ".md") };
}

/** @param {Page} page @param {Question[]} questions */
const askAll = (page, questions) =>
  page.evaluate(async (questions) => {
    const runs = [];
    for (const { text, follows } of questions) {
      const conversation = follows && (await limpid.ask(follows)).conversation;
      const start = performance.now();
      const { answer, citations, findings } = await limpid.ask(text, { conversation });
      const ms = performance.now() - start;
      runs.push({
        answer,
        cited: citations.map(({ documentId }) => documentId),
        warned: findings.length > 0,
        ms,
      });
    }
    return runs;
  }, questions);

const useReranker = (/** @type {Page} */ page) =>
  page.evaluate(() => limpid.configure({ reranker: { kind: "local" } }).then(limpid.idle));

/** The two English manuals. @param {Bench} bench @returns {QuestionSet[]} */
export const manuals = (bench) => [
  labelled(bench, "aws-docs"),
  {
    name: "python-docs",
    questions: rows(bench, "python-docs", "questions"),
    add: addingFolder(bench, PYTHON_DOCS, ".html"),
  },
];

/** The runs, and a row of their figures. @param {Page} page @param {Question[]} questions */
export async function measure(page, questions) {
  const runs = await askAll(page, questions);
  const shares = Object.entries(tally(questions, runs)).map(([verdict, share]) => [
    verdict,
    round(share, 3),
  ]);
  const ms = Math.round(median(runs.map(({ ms }) => ms)));
  return { runs, figures: { ...Object.fromEntries(shares), "median ms": ms } };
}

/** @param {Bench} bench */
export async function answers(bench) {
  const sets = [
    ...manuals(bench),
    labelled(bench, "rgb-zh"),
    leftOut(bench, "forecast"),
    leftOut(bench, "sagemaker"),
    sample(bench),
  ];
  /** @type {object[]} */
  const table = [];
  for (const { name, questions, add } of sets) {
    await bench.inLimpid(async (page) => {
      await add(page);
      for (const reranker of [false, true]) {
        if (reranker) await useReranker(page);
        const { figures } = await measure(page, questions);
        table.push({ set: name, questions: questions.length, reranker, ...figures });
      }
    });
  }
  return table;
}

/** A whole answer with the reranker on one thread, beside embedding 12 passages of about 128 tokens. @param {Bench} bench */
export async function reranking(bench) {
  const { questions, add } = labelled(bench, "aws-docs");
  const answer = await bench.inLimpid(async (page) => {
    await page.evaluate(() =>
      Object.defineProperty(navigator, "hardwareConcurrency", { value: 1 }),
    );
    await add(page);
    await useReranker(page);
    return median((await askAll(page, questions)).map(({ ms }) => ms));
  });
  const prose = rows(bench, "aws-docs", "corpus").map(
    ({ text }) => text.match(/(?<= )[a-z]+(?= )/g) ?? [],
  );
  const texts = prose
    .filter((words) => words.length > 100)
    .slice(0, 48)
    .map((words) => words.slice(0, 100).join(" "));
  const { seconds } = await embedInWorker(bench, "/site/model/", texts);
  const twelve = (12_000 * seconds) / texts.length;
  return [
    {
      "median answer, ms": Math.round(answer),
      "12 passages, ms": Math.round(twelve),
      ratio: round(answer / twelve),
    },
  ];
}
