// Firefox with no driver. While one is attached, a worker that makes another can block for ever.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import puppeteer from "puppeteer-core";
import { BASE, inProject, test } from "./fixtures.js";
import { installed } from "./process.js";

/** Runs `steps(argument)` in the site's page each time that it loads, and returns the first result. */
export async function inFirefox(site, argument, steps) {
  const page = `${readFileSync(inProject("dist/index.html"))}<script type="module" src="steps.js"></script>`;
  const script = `while (!window.limpid) await new Promise((go) => setTimeout(go, 100));
    const outcome = await (${steps})(${JSON.stringify(argument)}).then(
      (result) => ({ result }),
      (error) => ({ error: String(error) }),
    );
    fetch("outcome", { method: "POST", body: JSON.stringify(outcome) });`;
  const outcome = new Promise((resolve, reject) => {
    setTimeout(reject, test.info().timeout * 0.9, new Error("The steps did not end.")).unref();
    const serve = site.serve;
    site.serve = async (request, response) => {
      const send = (type, text) => response.writeHead(200, { "content-type": type }).end(text);
      if (request.url === BASE) return send("text/html", page);
      if (request.url === `${BASE}steps.js`) return send("text/javascript", script);
      if (request.url !== `${BASE}outcome`) return serve(request, response);
      resolve(await json(request));
      response.end();
    };
  });

  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: installed("FIREFOX"),
    args: [site.url],
  });
  const exited = once(browser.process(), "exit");
  try {
    await browser.disconnect();
    const { result, error } = await outcome;
    if (error) throw new Error(error);
    return result;
  } finally {
    browser.process().kill();
    await exited;
  }
}
