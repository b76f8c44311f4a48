// The open widget: a combobox over the search worker, and for questions the app itself in a frame.
import { say, search, site, warmUp } from "./widget-search.js";

const TYPING_PAUSE_MS = 120;
const catalogs = TRANSLATIONS;

/**
 * An element. Strings among its children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}

/** The page, or Limpid's reader for a document that has none. @param {import("./widget-search.js").Link} link @param {string} q */
function address({ url, document: id, passage }, q) {
  const page = url && URL.canParse(url, site) ? new URL(url, site) : null;
  return page && /^https?:$/.test(page.protocol)
    ? page.href
    : `${site}#/document?${new URLSearchParams({ id, passage: String(passage), q })}`;
}

/** Gives the dialog the page's background, and says whether that is dark. Text inherits its colour. @param {HTMLElement} dialog */
function followColours(dialog) {
  const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d")
  );
  const pixel = (/** @type {string} */ colour) => {
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    return canvas.getImageData(0, 0, 1, 1).data;
  };
  const [red, green, blue] = pixel(getComputedStyle(document.body).color);
  const isDark = 0.3 * red + 0.59 * green + 0.11 * blue > 140;
  const backgrounds = [document.body, document.documentElement].map(
    (part) => getComputedStyle(part).backgroundColor,
  );
  dialog.style.setProperty(
    "--page",
    backgrounds.find((colour) => pixel(colour)[3] === 255) ?? "Canvas",
  );
  return (dialog.style.colorScheme = isDark ? "dark" : "light");
}

/** Builds the dialog and returns the function that opens it. @param {ShadowRoot} root @param {string} language */
export async function create(root, language) {
  const t = (/** @type {string} */ template, /** @type {[string, string][]} */ ...values) =>
    say({ template, values }, catalogs[language] ?? {});
  const words = {
    title: t("Search or ask"),
    ask: t("Ask"),
    answer: t("Answer"),
    close: t("Close"),
    results: t("Results"),
    searching: t("Searching…"),
    hint: t("Type to search, or write a question and choose Ask."),
    count: (/** @type {number} */ count) => t("{count|result|results}", ["count", String(count)]),
  };
  const load = (/** @type {string} */ name) =>
    fetch(new URL(name, import.meta.url)).then((response) =>
      response.ok ? response : Promise.reject(new Error(name)),
    );
  // A failure shows when the first search meets it again.
  warmUp().catch(() => {});
  const sheet = await new CSSStyleSheet().replace(await (await load("widget.css")).text());
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  /** Only findings need it, and without it they are still shown in English. @type {Promise<Record<string, string>> | undefined} */
  let translations;
  const catalog = () =>
    (translations ??=
      language in catalogs
        ? load(`locales/${language}.json`)
            .then((response) => response.json())
            .catch(() => ({}))
        : Promise.resolve({}));

  const combobox = {
    role: "combobox",
    "aria-autocomplete": "list",
    "aria-controls": "results",
    "aria-expanded": "false",
  };
  const input = element("input", {
    ...combobox,
    "aria-label": words.title,
    placeholder: words.title,
    autocomplete: "off",
    spellcheck: "false",
    enterkeyhint: "go",
  });
  const [askButton, closeButton] = [
    element("button", { class: "ask" }, words.ask),
    element("button", { "aria-label": words.close }, "✕"),
  ];
  const status = element("div", { role: "status" }, words.hint);
  const list = element("div", {
    id: "results",
    role: "listbox",
    "aria-label": words.results,
    hidden: "",
  });
  const answer = element("div", { class: "answer", hidden: "" });
  const bar = element("div", { class: "bar" }, input, askButton, closeButton);
  const dialog = element(
    "dialog",
    { "aria-label": words.title, lang: language },
    bar,
    status,
    list,
    answer,
  );
  root.append(dialog);

  let [active, turn, timer, searched] = [0, 0, 0, Promise.resolve()];
  const options = () => [...list.querySelectorAll("a")];

  /** @param {number} position */
  function select(position) {
    const all = options();
    active = (position + all.length) % all.length;
    all.forEach((option, at) => (option.ariaSelected = String(at === active)));
    all[active]?.scrollIntoView({ block: "nearest" });
    if (all[active]) input.setAttribute("aria-activedescendant", all[active].id);
    else input.removeAttribute("aria-activedescendant");
  }

  /** @param {HTMLElement[]} links @param {(Node | string)[]} said */
  function show(links, ...said) {
    list.replaceChildren(...links);
    status.replaceChildren(...said);
    [list.hidden, input.ariaExpanded, answer.hidden] = [
      !links.length,
      String(links.length > 0),
      true,
    ];
    select(0);
  }

  async function update() {
    const [query, own] = [input.value, ++turn];
    timer = 0;
    if (!query.trim()) return show([], words.hint);
    if (list.hidden) status.replaceChildren(words.searching);
    const { links, findings } = await search(query);
    const known = findings.length ? await catalog() : {};
    if (own !== turn) return;
    const option = (
      /** @type {import("./widget-search.js").Link} */ link,
      /** @type {number} */ at,
    ) => {
      const snippet = link.snippet.map(([text, isMatch]) =>
        isMatch ? element("mark", {}, text) : text,
      );
      const attributes = {
        id: `result-${own}-${at}`,
        role: "option",
        tabindex: "-1",
        href: address(link, query),
      };
      return element(
        "a",
        attributes,
        element("strong", {}, link.path),
        " ",
        element("span", {}, ...snippet),
      );
    };
    const causes = findings.map(({ message, fix }) =>
      element("p", {}, say(message, known), " ", fix ? say(fix, known) : ""),
    );
    show(links.map(option), ...(links.length ? [words.count(links.length)] : []), ...causes);
  }

  function ask() {
    clearTimeout(timer);
    [timer, turn] = [0, turn + 1];
    const question = input.value.trim() && `?${new URLSearchParams({ q: input.value.trim() })}`;
    const options = new URLSearchParams({ embed: followColours(dialog), lang: dialog.lang });
    const frame = element("iframe", {
      title: words.answer,
      src: `${site}?${options}#/ask${question}`,
      allow: "clipboard-write",
    });
    // Keys pressed in a frame never reach the dialog. One from another origin cannot be heard at all.
    frame.onload = () =>
      frame.contentDocument?.addEventListener("keydown", (event) => {
        if (
          event.key === "Escape" &&
          !event.isComposing &&
          !frame.contentDocument?.querySelector("dialog[open]")
        )
          dialog.close();
      });
    show([]);
    answer.replaceChildren(frame);
    answer.hidden = false;
  }

  const updateSoon = () => {
    clearTimeout(timer);
    timer = window.setTimeout(() => (searched = update()), TYPING_PAUSE_MS);
  };
  input.addEventListener(
    "input",
    (event) => /** @type {InputEvent} */ (event).isComposing || updateSoon(),
  );
  input.addEventListener("compositionend", updateSoon);
  input.addEventListener("keydown", async (event) => {
    // Safari ends a composition before the key that ends it arrives, and marks that key with 229.
    if (
      event.isComposing ||
      event.keyCode === 229 ||
      !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)
    )
      return;
    event.preventDefault();
    if (event.key !== "Enter") return select(active + (event.key === "ArrowDown" ? 1 : -1));
    clearTimeout(timer);
    // Enter acts on the results of what has been typed, never on older ones.
    await (timer ? (searched = update()) : searched);
    if (dialog.open && !timer) options()[active]?.click();
  });
  askButton.addEventListener("click", ask);
  closeButton.addEventListener("click", () => dialog.close());
  list.addEventListener("click", (event) => event.ctrlKey || event.metaKey || dialog.close());
  dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
  // The page cannot see that a field has the focus, and would take letters and arrows for its own shortcuts.
  ["keydown", "keyup", "keypress"].forEach((type) =>
    dialog.addEventListener(type, (event) => event.stopPropagation()),
  );

  return () => {
    followColours(dialog);
    if (!dialog.open) dialog.showModal();
    input.focus();
    input.select();
  };
}
