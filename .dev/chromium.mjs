// How the tests and the benchmarks start the browser that ./dev found.

/** @type {import("@playwright/test").LaunchOptions} */
export const LAUNCH = {
  executablePath: process.env.CHROMIUM,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
  ],
};

/** Waits until the page's API is there. @param {import("@playwright/test").Page} page */
export async function ready(page) {
  await page.evaluate(
    () =>
      "limpid" in globalThis ||
      new Promise((done) => globalThis.addEventListener("limpid:ready", () => done(true))),
  );
}
