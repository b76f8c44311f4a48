// The widget's list: pages with their sections, the filters above them, and the keyboard's place among them.
import { element, linkTo, translator, versionOf } from "./widget-page.js";

/** @typedef {import("./widget-search.js").Link} Link */

const catalogs = TRANSLATIONS;

/** @param {HTMLInputElement} input @param {string} language */
export function createList(input, language) {
  const t = translator(catalogs[language]);
  const list = element("div", {
    id: "results",
    role: "listbox",
    "aria-label": t("Results"),
    hidden: "",
  });
  const options = () => [...list.querySelectorAll("a")];
  let active = -1;
  let count = 0;

  /** With -1 none is selected, and Enter asks. @param {number} position */
  function select(position) {
    const all = options();
    active = all[position] ? position : -1;
    all.forEach((option, at) => (option.ariaSelected = String(at === active)));
    if (active >= 0) input.setAttribute("aria-activedescendant", all[active].id);
    else input.removeAttribute("aria-activedescendant");
  }

  /** @param {Link[]} links @param {string} query */
  function page(links, query) {
    const option = (/** @type {Link} */ link, /** @type {number} */ at) => {
      const snippet = link.snippet.map(([text, isMatch]) =>
        isMatch ? element("mark", {}, text) : text,
      );
      const section = link.section ? [at ? "" : " › ", link.section] : [at ? link.title : ""];
      const name = element(
        "span",
        { class: "name" },
        at ? "" : element("strong", {}, link.title),
        ...section,
        ...(at ? [] : versionOf(link)),
      );
      const attributes = { id: `result-${++count}`, role: "option", tabindex: "-1" };
      return linkTo(
        link,
        query,
        attributes,
        name,
        " ",
        element("span", { class: "snippet" }, ...snippet),
      );
    };
    return element("div", { role: "group", "aria-label": links[0].title }, ...links.map(option));
  }

  return {
    list,
    selected: () => options()[active],
    /** @param {Link[][]} pages @param {string} query @param {number} selected */
    show(pages, query, selected) {
      list.replaceChildren(...pages.map((links) => page(links, query)));
      list.hidden = !pages.length;
      input.ariaExpanded = String(pages.length > 0);
      select(selected);
    },
    /** @param {number} step */
    move(step) {
      const { length } = options();
      select((Math.max(active, step > 0 ? -1 : 0) + step + length) % length);
      options()[active]?.scrollIntoView({ block: "nearest" });
    },
  };
}

/** @param {string} language @param {() => void} onChange */
export function createFilters(language, onChange) {
  const t = translator(catalogs[language]);
  const bar = element("div", { class: "filters", hidden: "" });
  /** @type {Record<string, [string, string]>} */
  const known = {
    section: [t("Section"), t("All sections")],
    version: [t("Version"), t("All versions")],
    language: [t("Language"), t("All languages")],
  };
  /** Each language in its own words. @param {string} tag */
  function languageName(tag) {
    try {
      return new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag;
    } catch {
      return tag;
    }
  }
  bar.addEventListener("change", onChange);
  return {
    bar,
    /** @param {import("./widget-search.js").Facet[]} facets */
    offer(facets) {
      for (const { name, values } of bar.children.length ? [] : facets) {
        const [label, all] = Object.hasOwn(known, name)
          ? known[name]
          : [name, t("Any {name}", { name })];
        const options = values.map(
          (value) => new Option(name === "language" ? languageName(value) : value, value),
        );
        const select = element(
          "select",
          { name, "aria-label": label },
          new Option(all, ""),
          ...options,
        );
        // A reader of the Chinese pages is looking for Chinese pages.
        if (name === "language" && values.includes(document.documentElement.lang))
          select.value = document.documentElement.lang;
        bar.append(select);
      }
    },
    clear() {
      bar.querySelectorAll("select").forEach((select) => (select.value = ""));
      onChange();
    },
    chosen() {
      const chosen = [...bar.querySelectorAll("select")].filter(({ value }) => value);
      return Object.fromEntries(chosen.map(({ name, value }) => [name, value]));
    },
  };
}
