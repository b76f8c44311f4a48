// Adds search-and-ask to any page: <script src="SITE/widget.js" defer></script>. The build writes it to the site's root.
// Until it is opened it is only a button and a shortcut. docs/publishing.md lists its attributes.
(() => {
  const TAG = "limpid-widget";
  const script = /** @type {HTMLScriptElement} */ (
    document.currentScript ?? document.querySelector('script[src$="widget.js"]')
  );
  const catalogs = TRANSLATIONS;
  function language() {
    const [wanted] = (document.documentElement.lang || navigator.language)
      .toLowerCase()
      .split(/[-_]/);
    return Object.keys(catalogs).find((tag) => tag.split("-")[0] === wanted) ?? "en";
  }
  const t = (/** @type {string} */ english) => catalogs[language()]?.[english] ?? english;
  const STYLE = `
    :host { all: initial; color: inherit; font-family: inherit; }
    .opener { position: fixed; z-index: 2147483000; inset: auto 20px 20px auto; max-width: calc(100vw - 40px); padding: 9px 16px;
      border: 1px solid color-mix(in srgb, currentColor 35%, transparent); border-radius: 20px; color: inherit; font: inherit; font-size: 15px;
      background: color-mix(in srgb, currentColor 6%, transparent); backdrop-filter: blur(24px); cursor: pointer; }
    kbd { margin-inline-start: 10px; font: inherit; font-size: 12px; }
    @media (hover: none) { kbd { display: none; } }
    @media print { .opener { display: none; } }`;

  /** If a hit led here. */
  async function markWords() {
    try {
      const marks = sessionStorage.getItem("limpid:marks");
      sessionStorage.removeItem("limpid:marks");
      if (marks)
        (await import(new URL("ASSETS/widget-marks.js", script.src).href)).mark(JSON.parse(marks));
    } catch {
      // The page is whole without them.
    }
  }

  function install() {
    if (document.querySelector(TAG)) return;
    const host = document.createElement(TAG);
    const root = host.attachShadow({ mode: "open" });
    // Unlike a style element, this needs no exception in the page's Content-Security-Policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];

    const button = Object.assign(document.createElement("button"), {
      className: "opener",
      hidden: script.hasAttribute("data-no-button"),
    });
    const keys = Object.assign(document.createElement("kbd"), {
      textContent: /Mac|iP/.test(navigator.platform) ? "⌘K" : "Ctrl K",
      ariaHidden: "true",
    });
    const label = () => button.replaceChildren(t("Search or ask"), keys);
    Object.assign(button, { ariaHasPopup: "dialog", ariaKeyShortcuts: "Control+K Meta+K" });
    label();
    root.append(button);
    document.body.append(host);

    /** @type {Promise<() => void> | undefined} */
    let loading;
    let failures = 0;
    async function open() {
      // A module that failed is not fetched again under the same URL.
      const url = new URL(`ASSETS/widget-dialog.js${failures ? `?${failures}` : ""}`, script.src)
        .href;
      loading ??= import(url).then((module) => module.create(root, language()));
      try {
        (await loading)();
        if (failures) label();
      } catch {
        [loading, failures] = [undefined, failures + 1];
        const textContent = t("Search could not be loaded. Reload the page while online.");
        button.replaceChildren(
          Object.assign(document.createElement("span"), { role: "alert", textContent }),
        );
        button.hidden = false;
      }
    }

    button.addEventListener("click", open);
    document.addEventListener("click", (event) => {
      if (!(event.target instanceof Element && event.target.closest("[data-limpid-open]"))) return;
      event.preventDefault();
      open();
    });
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      if (
        event.key?.toLowerCase() !== "k" ||
        !(event.ctrlKey || event.metaKey) ||
        event.altKey ||
        event.shiftKey ||
        event.isComposing
      )
        return;
      event.preventDefault();
      // The site's own search may have the same shortcut.
      event.stopImmediatePropagation();
      open();
    };
    addEventListener("keydown", onKey, true);
    markWords();
  }

  if (document.body) install();
  else addEventListener("DOMContentLoaded", install);
})();
