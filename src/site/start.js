// Loads the app, or says why it cannot.

const status = /** @type {HTMLElement} */ (document.getElementById("starting"));
const catalogs = TRANSLATIONS;
const language =
  Object.keys(catalogs).find((tag) => tag.split("-")[0] === navigator.language.split("-")[0]) ??
  "en";
const t = (/** @type {string} */ english) => catalogs[language]?.[english] ?? english;

/** @param {unknown} error */
function fail(error) {
  status.className = "starting failed";
  const message = t(
    "Limpid could not start ({error}). Reload while online, in an up-to-date browser.",
  );
  status.textContent = message.replace("{error}", () => String(error));
  document.body.prepend(status);
}

// The app finds its workers, translations and samples beside this file.
document.documentElement.dataset.assets = new URL(".", import.meta.url).href;
import(new URL("app.js", import.meta.url).href).then((app) => app.default()).catch(fail);
