// Judges runs on a question set. docs/performance.md gives the rule in words.

/** @typedef {{text: string, documents: string[], answers: string[], follows?: string}} Question */
/** @typedef {{answer: string, cited: string[], warned: boolean}} Run */

const HAN = /\p{Script=Han}/u;
const words = (/** @type {string} */ text) =>
  text
    .toLowerCase()
    .replace(/(?<=\d),(?=\d)/g, "")
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether the opening of `reply` gives one of the labelled answers. @param {string} reply @param {string[]} answers */
function gives(reply, answers) {
  const plain = reply
    .replace(/\[\d+\]/g, "")
    .replace(/\]\([^)]*\)/g, "")
    .replace(/[\\*`>]/g, "")
    .replace(/\s+/g, " ")
    .trim();
  return answers.some((answer) => {
    if (HAN.test(plain) && HAN.test(answer))
      return plain.slice(0, 150).replaceAll(" ", "").includes(answer.replaceAll(" ", ""));
    const opening = plain.slice(0, Math.max(400, answer.length + 100));
    if (HAN.test(plain) && opening.slice(0, 150).includes(answer)) return true;
    const [said, wanted] = [new Set(words(opening)), words(answer)];
    return wanted.filter((word) => said.has(word)).length >= 0.7 * wanted.length;
  });
}

/** "right", "doubted" (right, with a warning), "declined" or "misled". @param {Question} question @param {Run} run */
export function judge(question, run) {
  const isRight =
    run.cited.some((id) => question.documents.includes(id)) && gives(run.answer, question.answers);
  if (isRight) return run.warned ? "doubted" : "right";
  return run.warned || !run.cited.length ? "declined" : "misled";
}

/** Shares: of answerable questions, those answered rightly with no warning; of the others, those declined; of all, misled. @param {Question[]} questions @param {Run[]} runs */
export function tally(questions, runs) {
  const judged = questions.map((question, at) => ({
    answerable: question.documents.length > 0,
    verdict: judge(question, runs[at]),
  }));
  const share = (/** @type {typeof judged} */ some, /** @type {string} */ verdict) =>
    some.filter((one) => one.verdict === verdict).length / (some.length || NaN);
  return {
    right: share(
      judged.filter((one) => one.answerable),
      "right",
    ),
    declined: share(
      judged.filter((one) => !one.answerable),
      "declined",
    ),
    misled: share(judged, "misled"),
  };
}
