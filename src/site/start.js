// Loads the app, or says why it cannot.

const status = /** @type {HTMLElement} */ (document.getElementById("starting"));
const inChinese = navigator.language.startsWith("zh");

/** @param {unknown} error */
function fail(error) {
  status.className = "starting failed";
  status.textContent = inChinese
    ? `Limpid 无法启动（${error}）。请联网后刷新页面，并使用较新的浏览器。`
    : `Limpid could not start (${error}). Reload while online, in an up-to-date browser.`;
  document.body.prepend(status);
}

// The app finds its workers, translations and samples beside this file.
document.documentElement.dataset.assets = new URL(".", import.meta.url).href;
import(new URL("app.js", import.meta.url).href).then((app) => app.default()).catch(fail);
