// The open widget: one box, with an answer and the hits under it.
import { createFilters, createList } from "./widget-hits.js";
import {
  button,
  element,
  followColours,
  load,
  sentences,
  tell,
  translator,
} from "./widget-page.js";
import { appIn, search, worker } from "./widget-search.js";

const TYPING_PAUSE_MS = 120;
/** A search is reported to the owner once it has stood this long or been acted on, and not for each letter. */
const SETTLED_MS = 1000;
const SECTIONS_AT_ONCE = 10;
const catalogs = TRANSLATIONS;

/** Builds the dialog and returns the function that opens it. @param {ShadowRoot} root @param {string} language */
export async function create(root, language) {
  const t = translator(catalogs[language]);
  // A failure shows when the first search meets it again.
  worker().catch(() => {});
  const sheet = await new CSSStyleSheet().replace(await (await load("widget.css")).text());
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  const app = appIn(root, language);

  const input = element("input", {
    role: "combobox",
    "aria-autocomplete": "list",
    "aria-controls": "results",
    "aria-expanded": "false",
    "aria-label": t("Search or ask"),
    placeholder: t("Search or ask"),
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "go",
  });
  const askButton = button("ask", t("Ask"), ask);
  const closeButton = Object.assign(
    button("close", "✕", () => dialog.close()),
    { ariaLabel: t("Close") },
  );
  const starters = element("div", { class: "starters" });
  const panel = element("section", {
    "aria-label": t("Answer"),
    "aria-live": "polite",
    tabindex: "-1",
    hidden: "",
  });
  const status = element("div", { role: "status" });
  const hits = createList(input, language);
  const filters = createFilters(language, () => show({}));
  const more = button("more", t("Show more"), () => {
    input.focus({ preventScroll: true });
    show({ limit: wanted.limit + SECTIONS_AT_ONCE });
  });
  const body = element(
    "div",
    { class: "body" },
    panel,
    element("div", { class: "summary" }, status, filters.bar),
    starters,
    hits.list,
    more,
  );
  /** @type {HTMLDialogElement} */
  const dialog = element(
    "dialog",
    { "aria-label": t("Search or ask"), lang: language },
    element("div", { class: "bar" }, input, askButton, closeButton),
    body,
  );
  root.append(dialog);

  const NOTHING = { query: "", limit: SECTIONS_AT_ONCE, asTyped: false, isFinished: false };
  let wanted = NOTHING;
  let turn = 0;
  let typing = 0;
  let showing = Promise.resolve();
  let settling = 0;
  /** @type {(() => void) | undefined} */
  let unreported;
  /** @type {Promise<ReturnType<typeof import("./widget-answer.js").create>> | undefined} */
  let answering;

  function report() {
    unreported?.();
    unreported = undefined;
  }

  /** The owner's questions and the filters come with the pack. */
  async function offer() {
    const { questions, facets } = await worker();
    filters.offer(facets);
    const starter = (/** @type {string} */ question) =>
      button("starter", question, () => {
        input.value = question;
        ask();
      });
    if (!starters.children.length) starters.append(...questions.map(starter));
  }

  /** @param {Awaited<ReturnType<typeof search>>} listing */
  async function summary({ pages, hasMore, respelled, findings, hasFailed }) {
    const { query } = wanted;
    const said = await sentences(findings, language, Boolean(hasFailed));
    // Under an answer, the hits need no apology of their own.
    if (wanted.isFinished && !hasFailed)
      return pages.length
        ? [panel.dataset.outcome === "declined" ? t("Nearest pages") : t("Results")]
        : [];
    if (respelled) {
      const back = button("plain", t("Search for “{query}” instead", { query }), () => {
        input.focus();
        show({ asTyped: true });
      });
      return [
        element("p", {}, t("Showing results for “{query}”.", { query: respelled }), " ", back),
        ...said,
      ];
    }
    if (hasFailed) return said;
    if (!pages.length) {
      const widen = button("plain", t("Search without the filters"), () => {
        input.focus();
        filters.clear();
      });
      const way = Object.keys(filters.chosen()).length ? [" ", widen] : [];
      // The usual cause says the same again, in the owner's terms.
      const causes = said.filter((_, at) => findings[at].code !== "no_match");
      return [
        element("p", {}, t("Nothing was found for “{query}”.", { query }), ...way),
        ...causes,
      ];
    }
    const count = String(pages.flat().length);
    return [
      hasMore
        ? t("The first {count|result|results}", { count })
        : t("{count|result|results}", { count }),
      ...said,
    ];
  }

  async function list() {
    const own = ++turn;
    const { query, limit, isFinished } = wanted;
    const isEmpty = !query.trim();
    starters.hidden = !isEmpty || !panel.hidden;
    if (isEmpty) {
      [more.hidden, filters.bar.hidden, unreported] = [true, true, undefined];
      hits.show([], query, -1);
      return status.replaceChildren(
        panel.hidden ? t("Type to search, or write a question and choose Ask.") : "",
      );
    }
    if (hits.list.hidden) status.replaceChildren(t("Searching…"));
    await offer().catch(() => {});
    const fields = filters.chosen();
    const listing = await search(app, { ...wanted, filter: { fields } });
    const said = await summary(listing);
    if (own !== turn) return;
    const isQuestion = listing.isQuestion || isFinished;
    hits.show(listing.pages, listing.respelled ?? query, isQuestion ? -1 : 0);
    status.replaceChildren(...said);
    askButton.classList.toggle("default", isQuestion);
    [more.hidden, filters.bar.hidden] = [!listing.hasMore, !filters.bar.children.length];
    if (limit > SECTIONS_AT_ONCE || isFinished || listing.hasFailed) return;
    body.scrollTop = 0;
    unreported = () => {
      const { pages, respelled } = listing;
      tell(root, "search", {
        query,
        kind: "search",
        pages: pages.length,
        respelled,
        filters: fields,
      });
      if (!pages.length || listing.findings.length) tell(root, "miss", { query, kind: "search" });
    };
    clearTimeout(settling);
    settling = window.setTimeout(report, SETTLED_MS);
  }

  /** @param {Partial<typeof wanted>} changes */
  function show(changes) {
    clearTimeout(typing);
    typing = 0;
    wanted = { ...wanted, limit: SECTIONS_AT_ONCE, ...changes };
    return (showing = list());
  }
  const showTyped = () => show({ ...NOTHING, query: input.value });

  async function ask() {
    const question = input.value.trim();
    input.focus();
    if (!question) return;
    // Whatever is typed next takes its place.
    input.select();
    if (wanted.query !== input.value) showTyped();
    showing.then(() => (unreported = undefined));
    tell(root, "search", { query: question, kind: "answer" });
    const onSearched = (/** @type {string} */ query, /** @type {string} */ asked) =>
      input.value.trim() === asked && show({ query, asTyped: false, isFinished: true });
    answering ??= import("./widget-answer.js").then(({ create }) =>
      create({
        root,
        panel,
        language,
        app,
        filter: () => ({ fields: filters.chosen() }),
        onSearched,
      }),
    );
    try {
      (await answering).ask(question);
      body.scrollTop = 0;
    } catch {
      answering = undefined;
      status.replaceChildren(t("Search could not be loaded. Reload the page while online."));
    }
  }

  function onTyped() {
    // The last answer makes room for the hits, and stays in sight for a follow-up.
    panel.classList.add("earlier");
    clearTimeout(typing);
    typing = window.setTimeout(showTyped, TYPING_PAUSE_MS);
  }
  input.addEventListener(
    "input",
    (event) => /** @type {InputEvent} */ (event).isComposing || onTyped(),
  );
  input.addEventListener("compositionend", onTyped);
  input.addEventListener("keydown", async (event) => {
    // Safari ends a composition before the key that ends it arrives, and marks that key with 229.
    if (
      event.isComposing ||
      event.keyCode === 229 ||
      !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)
    )
      return;
    event.preventDefault();
    if (event.key !== "Enter") return hits.move(event.key === "ArrowDown" ? 1 : -1);
    // Enter acts on the results of what has been typed, never on older ones.
    await (typing ? showTyped() : showing);
    if (!dialog.open || typing) return;
    if (hits.selected()) hits.selected().click();
    else ask();
  });
  for (const type of ["click", "focusin"])
    panel.addEventListener(type, () => panel.classList.remove("earlier"));
  hits.list.addEventListener("click", report, true);
  dialog.addEventListener("close", () => {
    report();
    answering?.then(({ forget }) => forget());
  });
  dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
  // The page cannot see that a field has the focus, and would take letters and arrows for its own shortcuts.
  ["keydown", "keyup", "keypress"].forEach((type) =>
    dialog.addEventListener(type, (event) => event.stopPropagation()),
  );

  return () => {
    followColours(dialog);
    if (!dialog.open) {
      dialog.showModal();
      if (!input.value || wanted.isFinished) showTyped();
    }
    offer().catch(() => {});
    input.focus();
    input.select();
  };
}
