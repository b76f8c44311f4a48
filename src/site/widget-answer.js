// The answer above the widget's hits: its text and sources, the visitor's verdict, and what they can switch on.
import { button, element, linkTo, sentences, tell, translator, versionOf } from "./widget-page.js";
import { searchThroughApp } from "./widget-search.js";

/** @typedef {import("./widget-search.js").Link} Link */
/** @typedef {import("./widget-search.js").Finding} Finding */
/** @typedef {{outcome: "answered" | "declined" | "failed", sources: [number, Link][], findings: Finding[], searched: string | null}} Answer */
/** @typedef {{offer: string, isOn: boolean, text: string, label: string}} Offer */

const catalogs = TRANSLATIONS;
/** All that the app draws an answer with. The frame may be of another origin, and must not be able to run code here. */
const TAGS =
  "p h2 h3 h4 h5 h6 blockquote pre code ol ul li div table tr th td em strong s a span mark br hr".split(
    " ",
  );
const ATTRIBUTES = ["class", "title", "start", "tabindex", "target", "rel", "data-label"];

/** @param {import("./widget-engine.js").Tree} tree @param {(number: number) => Node} cite @returns {Node | string} */
function drawn(tree, cite) {
  if (typeof tree === "string") return tree;
  const [tag, attributes, ...children] = tree;
  if (attributes["data-cite"]) return cite(Number(attributes["data-cite"]));
  const isKept = (/** @type {[string, string]} */ [name, value]) =>
    ATTRIBUTES.includes(name) || (name === "href" && /^(https?:\/\/|mailto:)/i.test(value));
  return element(
    /** @type {"span"} */ (TAGS.includes(tag) ? tag : "span"),
    Object.fromEntries(Object.entries(attributes).filter(isKept)),
    ...children.map((child) => drawn(child, cite)),
  );
}

/** The list needs the app only for the models that run on the device. @param {Offer[]} offers */
const followChoices = (offers) =>
  searchThroughApp(offers.some(({ offer, isOn }) => isOn && offer !== "endpoint"));

/**
 * `onSearched` is told what to list under the answer.
 * @param {{root: ShadowRoot, panel: HTMLElement, language: string, app: import("./widget-search.js").Line, filter: () => object, onSearched: (query: string, question: string) => void}} parts
 */
export function create({ root, panel, language, app, filter, onSearched }) {
  const t = translator(catalogs[language]);
  /** @type {string | null} */
  let conversation = null;
  let turn = 0;

  /** @param {Answer} answer @param {any} text @param {string} question */
  function answered({ sources, searched }, text, question) {
    const query = searched ?? question;
    // Visitors see one number for each place, counted from 1.
    const places = [...new Map(sources.map(([, link]) => [link.url ?? link.path, link])).values()];
    const cite = (/** @type {number} */ number) => {
      const link = sources.find(([known]) => known === number)?.[1];
      if (!link) return element("span", {});
      const shown =
        1 + places.findIndex((place) => (place.url ?? place.path) === (link.url ?? link.path));
      return linkTo(link, query, { class: "cite", title: link.path }, `[${shown}]`);
    };
    const prose = element("div", { class: "prose" }, drawn(text, cite));
    const listed = places.map((link) =>
      element("li", {}, linkTo(link, query, {}, link.path, ...versionOf(link))),
    );
    const vote = (/** @type {boolean} */ helped) => () => {
      tell(root, "feedback", { question, answer: prose.textContent, helped });
      verdict.replaceChildren(t("Thank you."));
      panel.focus();
    };
    const verdict = element(
      "p",
      { class: "verdict" },
      button("quiet", t("This helped"), vote(true)),
      button("quiet", t("This did not help"), vote(false)),
    );
    return [
      prose,
      ...(listed.length
        ? [element("ol", { class: "sources", "aria-label": t("Sources") }, ...listed)]
        : []),
      verdict,
    ];
  }

  /** @param {Offer[]} offers @param {() => void} askAgain */
  function offered(offers, askAgain) {
    followChoices(offers);
    return offers.map(({ offer, isOn, text, label }) => {
      const said = element("span", {}, text);
      const control = button(isOn ? "plain" : "quiet", label, async () => {
        const own = turn;
        const progress = element("progress", { "aria-label": label });
        control.replaceWith(progress);
        panel.focus();
        try {
          const [now] = await app(
            { Switch: { offer, on: !isOn } },
            (share) => (progress.value = share),
          );
          followChoices(now);
          if (own === turn) askAgain();
        } catch (finding) {
          said.replaceChildren(
            text,
            ...(await sentences([/** @type {Finding} */ (finding)], language, true)),
          );
          progress.replaceWith(control);
        }
      });
      return element("div", { class: "offer" }, said, control);
    });
  }

  /** @param {string} question */
  async function ask(question) {
    const own = ++turn;
    const asked = element("h2", {}, question);
    panel.replaceChildren(
      asked,
      element("p", { class: "note waiting" }, t("Looking for an answer…")),
    );
    Object.assign(panel, { hidden: false, ariaBusy: "true", className: "answer" });

    /** @type {Answer} */
    let answer = { outcome: "failed", sources: [], findings: [], searched: null };
    let [text, next, offers] = [null, conversation, /** @type {Offer[]} */ ([])];
    // A conversation takes one question at a time, so one that interrupts this starts anew.
    conversation = null;
    try {
      [{ answer, conversation: next }, text] = await app({
        Ask: { question, conversation: next, filter: filter() },
      });
      [offers] = await app("Offers");
    } catch (finding) {
      answer.findings.push(/** @type {Finding} */ (finding));
    }
    const notes = await sentences(answer.findings, language, answer.outcome === "failed");
    if (own !== turn) return;
    conversation = next;

    const askAgain = () => ask(question);
    const [said, ...rest] = {
      answered: () => answered(answer, text, question),
      declined: () => [element("p", {}, t("These pages do not seem to answer that."))],
      failed: () => [
        element("p", {}, t("The question could not be answered.")),
        button("quiet", t("Try again"), askAgain),
      ],
    }[answer.outcome]();
    panel.replaceChildren(asked, said, ...notes, ...rest, ...offered(offers, askAgain));
    panel.ariaBusy = "false";
    panel.dataset.outcome = answer.outcome;
    if (answer.outcome === "declined") tell(root, "miss", { query: question, kind: "answer" });
    onSearched(answer.searched ?? question, question);
  }

  return {
    ask,
    /** The next question is no follow-up. */
    forget() {
      [conversation, turn, panel.hidden] = [null, turn + 1, true];
    },
  };
}
