// A real model of 135M parameters in the page. ./dev writes its file and names it in the environment.
import { readFileSync, readdirSync, statSync } from "node:fs";
import { listen, staticFiles } from "../../.dev/serve.mjs";
import { press } from "./support/agent.js";
import { limpid as command, report } from "./support/command.js";
import { inFirefox } from "./support/firefox.js";
import {
  BASE,
  askInPage,
  chooseFiles,
  expect,
  goTo,
  inProject,
  open,
  outputPath,
  ready,
  reload,
  test,
} from "./support/fixtures.js";
import { installed } from "./support/process.js";
import { registerWeatherTools, says } from "./support/scripted.js";

// One at a time, since each takes all the cores.
test.describe.configure({ mode: "default", timeout: 240_000 });
const SLOW = { timeout: 120_000 };
const NAME = "smollm2-135m-q8";
const LIGHTS = "When can I see the northern lights?";
const gguf = () => readFileSync(installed("PAGE_MODEL"));

/** Serves the file beside the site. */
function host(site, bytes) {
  const serve = site.serve;
  site.serve = (request, response) =>
    request.url.endsWith(".gguf") ? response.end(bytes()) : serve(request, response);
}

/** Returns the error that `idle` gives, if any. */
const choose = (page, url = "tiny.gguf") =>
  page.evaluate(
    (url) =>
      limpid
        .configure({ pageModel: { url } })
        .then(limpid.idle)
        .catch(({ code, message }) => `${code}: ${message}`),
    url,
  );

async function showChoices(page) {
  await goTo(page, "Settings");
  await press(page, "Run a small model in this browser");
  await expect(page.getByLabel("Provider")).toHaveValue("page");
  return page.getByRole("region", { name: "Model", exact: true });
}

async function expectQuotedBecause(page, cause) {
  const run = await page.evaluate((question) => limpid.ask(question), LIGHTS);
  expect(run.answer).toMatch(/^> .*late September.*\[1\]/);
  expect(run.findings.map(({ message }) => message)).toEqual([expect.stringContaining(cause)]);
}

/** Runs code in the model's worker before its own, to simulate another browser. */
function inWorker(site, code) {
  const serve = site.serve;
  site.serve = (request, response) => {
    if (!request.url.endsWith("/chat_worker.js")) return serve(request, response);
    const own = readFileSync(inProject(`dist/${request.url.slice(BASE.length)}`), "utf8");
    response.writeHead(200, { "content-type": "text/javascript" }).end(`${code};${own}`);
  };
}

/** wllama's own worker is made from a blob of text, which this begins with other text. */
const inEngine = (code) =>
  `self.Blob = class extends Blob { constructor(parts, options) { super([${JSON.stringify(code)}, ...parts], options); } }`;

/** Simulates a browser whose new workers never run. */
const STALL = "self.Worker = class { postMessage() {} };";

/** Simulates an earlier measurement, in tokens written a second. */
const setPace = (page, writing) =>
  page.evaluate((writing) => {
    const key = Object.keys(localStorage).find((key) => key.endsWith(":page-models"));
    localStorage[key] = localStorage[key].replace(/"writing":[^,}]+/, `"writing":${writing}`);
  }, writing);

test("a site's own model gives a streamed, cited answer with the server stopped, and no other origin", async ({
  context,
  page,
  site,
}) => {
  const out = outputPath("site");
  const documents = inProject("public/sample/travel");
  await report("build", documents, "--out", out, "--chat-model", installed("PAGE_MODEL"));
  for (const name of readdirSync(`${out}/chat-model`))
    expect(statSync(`${out}/chat-model/${name}`).size).toBeLessThan(24 * 2 ** 20);
  site.serve = staticFiles(out, BASE);
  const origins = new Set();
  context.on("request", (request) => origins.add(new URL(request.url()).origin));

  await open(page, site.url);
  await page.getByRole("link", { name: "Connect a model" }).click();
  const offer = page.getByRole("listitem").filter({ hasText: NAME });
  await expect(offer).toContainText("145 MB");
  expect(site.requests.filter((url) => url.endsWith(".bin"))).toEqual([]);
  await press(offer, "Download");
  await expect(page.getByText(/An answer takes about \d+ s here.*1 thread/)).toBeVisible(SLOW);
  await expect(page.getByText(/^1\d\d MB used/)).toBeVisible();
  await page.evaluate(() => limpid.idle());
  site.close();
  await Promise.all([page.waitForEvent("load"), press(page, "Reload to use more cores")]);

  await goTo(page, "Ask");
  await page.evaluate(() => {
    window.shown = new Set();
    const note = () => window.shown.add(document.querySelector(".answer")?.textContent ?? "");
    new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
  });
  await askInPage(page, "How long does the airport bus in Tromsø take?");
  const quoted = page.getByRole("region", { name: "From the documents" });
  await expect(quoted).toContainText("Fifteen minutes");
  await expect(page.locator(".answer")).toBeEmpty();
  await expect(page.locator(".byline")).toContainText("makes mistakes", SLOW);
  await expect(page.locator(".answer")).toContainText(/(fifteen|15) minutes/);
  expect(await page.evaluate(() => window.shown.size)).toBeGreaterThan(4);
  await page.locator(".answer .cite").first().click();
  await expect(page.getByRole("dialog", { name: /Tromsø/ })).toBeVisible();
  await page.keyboard.press("Escape");
  expect([...origins]).toEqual([site.origin]);

  await goTo(page, "Settings");
  await expect(page.getByText(/It runs on \d+ threads|The cores are busy/)).toBeVisible();
  page.once("dialog", (question) => question.accept());
  await press(page, `Delete “${NAME}”`);
  await expect(page.getByText("On this device", { exact: true })).toBeHidden();
  await expect.poll(() => page.evaluate(() => caches.keys())).toHaveLength(1);
  await reload(page);
  expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
  expect((await page.evaluate((text) => limpid.ask(text), LIGHTS)).findings).toEqual([]);

  const rebuilt = await command("build", documents, "--out", out);
  expect(rebuilt.stderr).toContain("language model is removed");
});

test("Stop frees the model for the next question, and an isolated page still reaches a server with its key", async ({
  app,
  model,
  site,
}) => {
  const server = await model([says("Hello.")], { apiKey: "tab-key" });
  host(site, gguf);
  expect(await choose(app)).toBeUndefined();
  await reload(app);
  expect(await app.evaluate(() => crossOriginIsolated)).toBe(true);
  expect((await app.evaluate(() => limpid.ask("Hello"))).answer).toBe("Hello.");
  expect(server.requests[0].headers.authorization).toBe("Bearer tab-key");

  await app.getByRole("combobox", { name: "Model" }).selectOption("tiny, in this browser");
  await expect(app.getByRole("button", { name: "Search first" })).toHaveAttribute(
    "aria-pressed",
    "true",
  );
  await askInPage(app, LIGHTS);
  await expect(app.getByText(/Its answer is about \d+ s away/)).toBeVisible(SLOW);
  await press(app, "Stop");
  await expect(app.locator(".turn").last()).toContainText("Stopped.");
  await expect(app.locator(".quoted")).toContainText("late September");

  const stopped = await app.evaluate(() => {
    const stop = new AbortController();
    const onEvent = ({ type }) => type === "text_delta" && stop.abort();
    return limpid.ask("Where do the Sintra trains leave from?", { onEvent, signal: stop.signal });
  });
  expect(stopped.status).toBe("cancelled");
  expect(stopped.answer).toMatch(/^\S+$/);
  await expect(app.locator(".byline").last()).toContainText("makes mistakes");

  await askInPage(app, "Who is the mayor of Sintra?");
  await expect(app.locator(".quoted").last()).toContainText("may be made up");
  await press(app, "Stop");

  await app.evaluate(() => (location.hash = "#/lesson?id=tool-not-sent"));
  await press(app, "This lesson needs the built-in model: switch");
  await expect(app.getByRole("button", { name: "Direct" })).toHaveAttribute("aria-pressed", "true");
});

test("threads give way to one when they prove slower", async ({ app, site }) => {
  host(site, gguf);
  expect(await choose(app)).toBeUndefined();
  await expect(app.getByRole("button", { name: "Reload to use more cores" })).toBeVisible();
  await setPace(app, 1e6);
  await reload(app);
  const run = await app.evaluate(() => limpid.ask("How long does the airport bus in Tromsø take?"));
  expect(run.answer).toMatch(/^[^>]*(fifteen|15) minutes/i);
  await goTo(app, "Settings");
  await expect(app.getByText("The cores are busy, so it uses one thread.")).toBeVisible();
  expect(await app.evaluate(() => Object.values(localStorage).join())).toMatch(
    /"threads":1\b.*"writing":\d{1,3}\./,
  );
});

test("threads that never start give way to one", async ({ page, site }) => {
  host(site, gguf);
  inWorker(site, inEngine(STALL));
  await open(page, site.url);
  expect(await choose(page)).toBeUndefined();
  await Promise.all([page.waitForEvent("load"), press(page, "Reload to use more cores")]);
  await ready(page);
  const run = await page.evaluate(() =>
    limpid.ask("How long does the airport bus in Tromsø take?"),
  );
  expect(run.answer).toMatch(/^[^>]*(fifteen|15) minutes/i);
  await goTo(page, "Settings");
  await expect(page.getByText("Its first start stalled, so it uses one thread.")).toBeVisible();
});

test("a download is paused, outlasts a reload, and goes on from where it was", async ({ app }) => {
  const bytes = gguf();
  const starts = [];
  const cacheRules = new Set();
  let isHeld = true;
  const hub = await listen((request, response) => {
    const start = Number(request.headers.range?.match(/\d+/)[0] ?? 0);
    starts.push(start);
    cacheRules.add(request.headers["cache-control"]);
    const headers = { "access-control-allow-origin": "*", "content-length": bytes.length - start };
    if (start) headers["content-range"] = `bytes ${start}-${bytes.length - 1}/${bytes.length}`;
    response.writeHead(start ? 206 : 200, headers);
    if (isHeld) response.write(bytes.subarray(start, 60e6));
    else response.end(bytes.subarray(start));
  });
  const choices = await showChoices(app);
  await app.getByLabel("Address of a GGUF file").fill(`${hub.origin}/tiny.gguf`);
  await press(app, "Look it up");
  const offer = choices.getByRole("listitem").filter({ hasText: "tiny" });
  await expect(offer).toContainText("145 MB · The file names no licence");
  await press(offer, "Download");
  await expect(choices).toContainText("60 MB of 145 MB", SLOW);
  await expectQuotedBecause(app, "not yet all on this device");
  await goTo(app, "Settings");
  await press(choices, "Pause");
  await reload(app);
  await app.evaluate(() => limpid.idle());
  expect(starts).toEqual([0, 0]);
  await expect(choices).toContainText("stopped at 59 MB of 145 MB");

  isHeld = false;
  await press(choices, "Resume");
  await expect(choices).toContainText("An answer takes about", SLOW);
  expect(starts.slice(2)).toEqual([7 * 2 ** 23 - 4096]);
  // The browser sends this when it is to keep no copy of its own.
  expect([...cacheRules]).toEqual(["no-cache"]);
  hub.close();
});

test("a copy from disk that a reload broke off goes on once the file is chosen again", async ({
  app,
}) => {
  const choices = await showChoices(app);
  await app.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value, key) {
      if (value instanceof Blob && key.endsWith("2")) location.reload();
      return put.call(this, value, key);
    };
  });
  await chooseFiles(app, "Choose a GGUF file", installed("PAGE_MODEL"));
  await Promise.all([app.waitForEvent("load"), press(choices, "Use")]);
  await expect(choices).toContainText("Choose the file again", SLOW);
  await expect(choices.getByRole("button", { name: "Try again" })).toBeHidden();
  await chooseFiles(app, "Choose a GGUF file", installed("PAGE_MODEL"));
  await press(choices, "Use");
  await expect(choices).toContainText("An answer takes about", SLOW);
});

test("a damaged file gets its cause, and the documents are quoted", async ({ app, site }) => {
  const whole = gguf();
  const changed = (old, text) => {
    const copy = Buffer.from(whole);
    copy.write(text, copy.indexOf(old));
    return copy;
  };
  let bytes;
  host(site, () => bytes);
  const cases = [
    ["<!doctype html>Sign in", "damaged", "not a GGUF file"],
    [whole.subarray(0, 20e6), "damaged", "cut short"],
    [changed("token_embd", "token_gone"), "damaged", "token_embd"],
    [changed("llama", "alien"), "invalid_input", "this kind of model"],
  ];
  for (const [file, code, cause] of cases) {
    bytes = file;
    expect(await choose(app)).toMatch(new RegExp(`^${code}: .*${cause}`));
    const fetched = site.requests.filter((url) => url.endsWith(".gguf")).length;
    await reload(app);
    await expectQuotedBecause(app, cause);
    expect(site.requests.filter((url) => url.endsWith(".gguf"))).toHaveLength(fetched);
  }
  await expect(app.locator(".byline").last()).toContainText("Not written by the model");

  const built = await command(
    ...["build", inProject("public/sample/travel"), "--out", outputPath("site")],
    ...["--chat-model", inProject("README.md")],
  );
  expect([built.code, built.stderr]).toEqual([2, expect.stringContaining("not a GGUF file")]);
});

test.describe("in a simulated browser", () => {
  test.use({ serviceWorkers: "block" });

  test("a full disk, too little memory, a missing feature and a stall each get their cause", async ({
    page,
    site,
  }) => {
    // The engine's own worker throws as it dies, which the usual page would count as ours.
    const app = await open(page, site.url);
    host(site, gguf);
    await app.evaluate(() => {
      const { put } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.put = function (value, key) {
        if (value instanceof Blob && key.endsWith("2"))
          throw new DOMException("Full", "QuotaExceededError");
        return put.call(this, value, key);
      };
    });
    expect(await choose(app)).toMatch(/^storage_full/);
    await expectQuotedBecause(app, "no room left for the model");

    const faults = {
      "too little memory": `{ const { grow } = WebAssembly.Memory.prototype;
        WebAssembly.Memory.prototype.grow = function (pages) {
          if (this.buffer.byteLength + Number(pages) * 65536 > 150e6) throw new RangeError("Maximum memory size exceeded");
          return grow.call(this, pages);
        } }`,
      "This browser cannot": `WebAssembly.instantiate = WebAssembly.instantiateStreaming = async () => {
        throw new WebAssembly.CompileError("invalid opcode") };`,
    };
    for (const [cause, code] of Object.entries(faults)) {
      inWorker(site, inEngine(code));
      await reload(app);
      expect(await choose(app)).toContain(cause);
      await expectQuotedBecause(app, cause);
    }

    inWorker(site, STALL);
    await reload(app);
    await expectQuotedBecause(app, "engine did not start");
  });

  test("a file from disk runs on the engine for Safari", async ({ app, site }) => {
    inWorker(
      site,
      `delete WebAssembly.Suspending; WebAssembly.Memory = function () { throw new TypeError("i64"); }`,
    );
    const choices = await showChoices(app);
    await chooseFiles(app, "Choose a GGUF file", installed("PAGE_MODEL"));
    await press(choices, "Use");
    await expect(choices).toContainText("An answer takes about", SLOW);
    expect(site.requests.filter((url) => url.endsWith(".bin")).join()).toMatch(/^[^,]*compat.bin$/);
  });
});

test("a model whose template has tools calls one", async ({ app, site }) => {
  // A comment pads the template, so that the weights stay aligned.
  const whole = gguf();
  const at = whole.indexOf("tokenizer.chat_template") + "tokenizer.chat_template".length + 4;
  const old = Number(whole.readBigUInt64LE(at));
  let template = `${readFileSync(inProject("tests/browser/support/tool-calls.jinja"), "utf8").trimEnd()}{#`;
  while ((Buffer.byteLength(template) + 2 - old) % 32) template += " ";
  const text = Buffer.from(`${template}#}`);
  const length = Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer);
  host(site, () =>
    Buffer.concat([whole.subarray(0, at), length, text, whole.subarray(at + 8 + old)]),
  );
  expect(await choose(app)).toBeUndefined();
  await app.evaluate(registerWeatherTools);
  const run = await app.evaluate(() =>
    limpid.ask("What is the weather in Oslo?", { strategy: "react", tools: ["get_weather"] }),
  );
  expect(await app.evaluate(() => window.handled)).toEqual([
    { name: "get_weather", arguments: { city: "Oslo" } },
  ]);
  expect(run.answer).toContain("4 degrees");
});

test("in Firefox it answers on several threads, and a PDF is still read", async ({ site }) => {
  host(site, gguf);
  const pdf = [...readFileSync(inProject("tests/documents/greenhouse-ligatures.pdf"))];
  const { answer, shown, stored, added } = await inFirefox(site, pdf, async (pdf) => {
    if (!crossOriginIsolated) {
      await limpid.configure({ pageModel: { url: "tiny.gguf" } });
      await limpid.idle();
      while ((await caches.keys()).length < 2) await new Promise((go) => setTimeout(go, 100));
      // Threads are then kept however slow they are.
      const key = Object.keys(localStorage).find((key) => key.endsWith(":page-models"));
      localStorage[key] = localStorage[key].replace(/"writing":[^,}]+/, `"writing":0.01`);
      return new Promise(() => location.reload());
    }
    const { answer } = await limpid.ask("How long does the airport bus in Tromsø take?");
    const added = await limpid.addFiles([new File([Uint8Array.from(pdf)], "a.pdf")]);
    const shown = document.querySelector(".turn").textContent;
    return { answer, shown, added, stored: Object.values(localStorage).join() };
  });
  expect(answer).toMatch(/^[^>]*(fifteen|15) minutes/i);
  expect(shown).toContain("makes mistakes");
  expect(shown).toMatch(/(fifteen|15) minutes/i);
  expect(stored).toMatch(/"threads":[2-8]/);
  expect(added).toMatchObject([{ status: "added" }]);
});
