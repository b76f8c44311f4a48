import { listen } from "../../.dev/serve.mjs";
import { HARBOUR, bookPage, publish, searchInWidget, widgetBox } from "./support/book.js";
import { expect, inProject, open, test } from "./support/fixtures.js";
import { calls, says, scriptedServer } from "./support/scripted.js";

const answerIn = (page) => page.getByRole("region", { name: "Answer" });
const shoot = (page, name) =>
  page.screenshot({ path: inProject(`test-results/widget/${name}.png`) });

async function ask(page, question) {
  await searchInWidget(page, question);
  await page.getByRole("button", { name: "Ask", exact: true }).click();
  await expect(answerIn(page).getByRole("heading", { name: question })).toBeVisible();
  await expect(answerIn(page)).toHaveAttribute("aria-busy", "false", { timeout: 60_000 });
}

test("starter questions, a follow-up, a miss and a slip, each told to the owner and to nobody else", async ({
  page,
  site,
}, info) => {
  await publish(site, info.outputPath("docs"), {
    ...HARBOUR,
    "tram.html": bookPage("Tram", { Fares: "A ticket costs 25 kroner." }),
    "limpid.toml": 'questions = ["When does the ferry sail?"]',
  });
  const elsewhere = [];
  page.on(
    "request",
    (request) =>
      (request.url().startsWith(site.origin) && request.method() === "GET") ||
      elsewhere.push(request.url()),
  );
  await page.goto(site.url);
  await page.evaluate(() => {
    window.told = [];
    for (const name of ["search", "miss", "feedback"])
      document.addEventListener(`limpid:${name}`, ({ detail }) =>
        window.told.push({ name, ...detail }),
      );
  });
  const told = (name) =>
    page.evaluate((name) => window.told.filter((event) => event.name === name), name);

  await page.getByRole("button", { name: "Search or ask" }).click();
  await page.getByRole("button", { name: "When does the ferry sail?" }).waitFor();
  await shoot(page, "starters");
  await page.getByRole("button", { name: "When does the ferry sail?" }).click();
  const answer = answerIn(page);
  await expect(answer).toContainText(/sails at noon.*\[1\]/);
  await expect(answer.getByRole("link", { name: "[1]" })).toHaveAttribute(
    "href",
    `${site.url}boats/ferry.html#times`,
  );
  await answer.getByRole("button", { name: "This helped" }).click();
  expect(await told("feedback")).toMatchObject([
    { question: "When does the ferry sail?", helped: true },
  ]);

  await ask(page, "And what does a ticket cost?");
  await expect(answer).toContainText("40 kroner");
  await expect(answer).not.toContainText("25 kroner");

  await ask(page, "Who is the captain of the ferry?");
  await expect(answer).toHaveText(
    "Who is the captain of the ferry?These pages do not seem to answer that.",
  );
  await expect(page.getByRole("status")).toHaveText("Nearest pages");
  await expect(page.getByRole("listbox").getByRole("option").first()).toContainText("Ferry");
  await shoot(page, "declined");

  const options = await searchInWidget(page, "frery");
  await expect(page.getByRole("status")).toContainText("Showing results for “ferry”.");
  await expect(options.first()).toContainText("Ferry");
  await shoot(page, "respelled");
  await page.getByRole("button", { name: "Search for “frery” instead" }).click();
  await expect(page.getByRole("status")).toContainText("Nothing was found for “frery”.");
  await expect
    .poll(() => told("miss"))
    .toMatchObject([
      { query: "Who is the captain of the ferry?", kind: "answer" },
      { query: "frery", kind: "search" },
    ]);
  expect((await told("search")).at(-1)).toMatchObject({ query: "frery", pages: 0 });
  expect(elsewhere).toEqual([]);
});

test("more hits come on request, and the page's own language is chosen first", async ({
  page,
  site,
}, info) => {
  const pages = Array.from({ length: 14 }, (_, at) => [
    `v${at % 2}/${at}.html`,
    bookPage(`Knot ${at}`, { Use: "Rope is for mooring." }, { root: "../" }),
  ]);
  await publish(site, info.outputPath("docs"), {
    ...Object.fromEntries(pages),
    "zh.html": bookPage("绳结", { 用法: "Rope 就是绳子。" }, { lang: "zh-CN" }),
    "limpid.toml":
      '[[pages]]\nmatch = "v0"\nversion = "v0"\n[[pages]]\nmatch = "v1"\nversion = "v1"',
  });
  await page.goto(`${site.url}v0/0.html`);
  const options = await searchInWidget(page, "rope");
  await expect(options).toHaveCount(10);
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(options).toHaveCount(14);
  await page.getByRole("combobox", { name: "Version" }).selectOption("v1");
  await expect(options).toHaveCount(7);
  await expect(options.first()).toContainText("Knot 1 › Use v1");
  await ask(page, "What is rope for?");
  await expect(answerIn(page).getByRole("listitem").first()).toContainText("v1");
  await shoot(page, "versions");
  await page.goto(`${site.url}zh.html`);
  await expect(await searchInWidget(page, "rope")).toHaveText([/绳结/]);
  await widgetBox(page).fill("mooring");
  await page.getByRole("button", { name: "不加筛选再搜索" }).click();
  await expect(options).toHaveCount(10);
});

test("the owner's endpoint is asked only after a click that names it, and its answer is checked", async ({
  page,
  site,
}, info) => {
  const server = await scriptedServer([
    calls(["search_knowledge", { query: "ferry ticket" }]),
    says("A ticket costs 90 kroner [1]. <img src=x onerror=alert(1)>"),
  ]);
  await publish(site, info.outputPath("docs"), {
    ...HARBOUR,
    "limpid.toml": `[endpoint]\nbase_url = "${server.baseUrl}"\nmodel = "small"`,
  });
  await page.goto(site.url);
  await ask(page, "What does a ferry ticket cost?");
  const answer = answerIn(page);
  await expect(answer).toContainText(`will go to ${new URL(server.baseUrl).origin}`);
  expect(server.requests).toEqual([]);
  await answer.getByRole("button", { name: "Ask the model" }).click();
  await expect(answer.locator("mark")).toContainText(["90"]);
  await expect(answer).toContainText("<img src=x");
  await shoot(page, "endpoint");
  await answer.getByRole("button", { name: "Switch off" }).click();
  await expect(answer.getByRole("button", { name: "Ask the model" })).toBeVisible();
  expect(server.requests).toHaveLength(2);
  server.close();
});

test("the site's models are fetched after a click that names their size, and then the list uses them too", async ({
  page,
  site,
}, info) => {
  test.setTimeout(240_000);
  await publish(site, info.outputPath("docs"), HARBOUR, "--embed", "--rerank");
  await page.goto(site.url);
  await ask(page, "When does the ferry depart?");
  const answer = answerIn(page);
  await expect(answer).toContainText(
    /do not seem to answer.*download of \d+ MB.*download of \d+ MB/,
  );
  expect(site.requests.filter((url) => url.endsWith(".bin"))).toEqual([]);
  await shoot(page, "offers");
  await answer.getByRole("button", { name: "Read more closely" }).click();
  await expect(answer).toContainText(/sails at noon.*The reranker is on\./s, { timeout: 90_000 });
  await answer.getByRole("button", { name: "Search by meaning" }).click();
  await expect(answer).toContainText("Search by meaning is on.", { timeout: 90_000 });
  await page.reload();
  await expect((await searchInWidget(page, "boat departure")).first()).toContainText(
    "Ferry › Times",
    { timeout: 60_000 },
  );
});

test("a page of another origin gets answers, but nothing of what the visitor keeps in the app", async ({
  page,
  site,
}, info) => {
  await publish(site, info.outputPath("docs"), HARBOUR);
  const files = site.serve;
  site.serve = (request, response) =>
    files(request, response.setHeader("access-control-allow-origin", "*"));
  await open(page, `${site.url}limpid/`);
  await page.evaluate(() =>
    limpid.addDocuments([{ id: "mine", text: "My walrus is called Otto." }]),
  );
  const html = bookPage("Host", {}, { widget: `${site.url}limpid/widget.js` });
  const host = await listen((_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(html),
  );
  await page.goto(host.origin);
  await ask(page, "When does the ferry sail?");
  await expect(answerIn(page)).toContainText("sails at noon");
  await widgetBox(page).press("Escape");
  await ask(page, "What is my walrus called?");
  await expect(answerIn(page)).toContainText("do not seem to answer");
  host.close();
});

test("the app still opens bare in a frame, with the question in its address", async ({
  page,
  site,
}, info) => {
  await publish(site, info.outputPath("docs"), {
    ...HARBOUR,
    "frame.html":
      '<iframe src="limpid/?embed=dark#/ask?q=When+does+the+ferry+sail" width=700 height=600></iframe>Framed',
  });
  await page.goto(`${site.url}frame.html`);
  const frame = page.frameLocator("iframe");
  await expect(frame.getByRole("region", { name: "Conversation" })).toContainText(
    /sails at noon.*\[1\]/,
  );
  await expect(frame.getByRole("link", { name: "Settings" }).last()).toBeVisible();
  await expect(frame.getByRole("link", { name: "Library", exact: true })).toBeHidden();
});

test("a hit far down in its section, and folded away, is opened and scrolled to", async ({
  page,
  site,
}, info) => {
  const long = `${"Clay.<br>".repeat(100)}<details><summary>More</summary><p>Use a pyrometer.</p></details>`;
  await publish(site, info.outputPath("docs"), {
    ...HARBOUR,
    "kiln.html": bookPage("Kiln", { Heat: long }),
  });
  await page.goto(site.url);
  await (await searchInWidget(page, "pyrometer")).click();
  await expect(page.getByRole("main").getByText("Use a pyrometer.")).toBeInViewport();
});
