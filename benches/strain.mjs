// The page under strain, against a simulated model server and a simulated MCP server.
import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { round } from "./support.mjs";

const chunk = (/** @type {object} */ delta, /** @type {string | null} */ finish_reason = null) =>
  `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;

/** Searches, then answers in as many tokens as the model's name says. @type {import("node:http").RequestListener} */
async function model(request, response) {
  const { model: tokens, messages } = /** @type {{model: string, messages: {role: string}[]}} */ (
    await json(request)
  );
  if (messages.at(-1)?.role === "user") {
    return void response.end(
      chunk(
        {
          tool_calls: [
            { function: { name: "search_knowledge", arguments: '{"query": "tram tickets"}' } },
          ],
        },
        "tool_calls",
      ),
    );
  }
  for (let token = 1; token <= Number(tokens); token++) {
    response.write(chunk({ content: token % 60 ? "word " : "**end** [1].\n\n" }));
    if (token % 20 === 0) await setImmediate();
  }
  response.end(chunk({}, "stop"));
}

/** @type {import("node:http").RequestListener} */
async function mcp(request, response) {
  const { id, method } = /** @type {{id?: number, method: string}} */ (await json(request));
  const inputSchema = {
    type: "object",
    properties: { item: { type: "string", description: "The item's code" } },
  };
  const tools = Array.from({ length: 100 }, (_, at) => ({
    name: `depot_${at}_stock`,
    description: `Counts shelf ${at * 7} of depot d${at} in zone z${at * 3}.`,
    inputSchema,
  }));
  /** @type {Record<string, object>} */
  const results = {
    "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
    "tools/list": { tools },
  };
  response
    .writeHead(200, { "content-type": "application/json" })
    .end(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] }));
}

/** @param {import("./support.mjs").Bench} bench */
export function strain(bench) {
  bench.routes.set("v1", model).set("mcp", mcp);
  return bench.inPage("/site/", async (page) => {
    await page.locator(".suggestion").first().waitFor();
    const session = await page.context().newCDPSession(page);
    /** @type {object[]} */
    const rows = [];
    /** @param {string} name @param {() => Promise<unknown>} work */
    async function measure(name, work) {
      const watch = await page.evaluateHandle(() => {
        const watch = { longest: 0, last: performance.now(), start: performance.now(), ticker: 0 };
        return Object.assign(watch, {
          ticker: setInterval(
            () =>
              Object.assign(watch, {
                longest: Math.max(watch.longest, performance.now() - watch.last),
                last: performance.now(),
              }),
            1,
          ),
        });
      });
      await work();
      const { longest, last, start } = await watch.evaluate(
        (watch) =>
          new Promise((drawn) => setTimeout(() => (clearInterval(watch.ticker), drawn(watch)), 50)),
      );
      await session.send("HeapProfiler.collectGarbage");
      const wasm = await page.evaluate(
        async () =>
          (await (await import(`${document.documentElement.dataset.assets}app.js`)).default())
            .memory.buffer.byteLength,
      );
      const megabytes = round(
        (wasm + (await session.send("Runtime.getHeapUsage")).usedSize) / 1e6,
        0,
      );
      rows.push({
        strain: name,
        seconds: round((last - start) / 1000, 1),
        "longest pause, ms": round(longest, 0),
        "page's memory after, MB": megabytes,
      });
    }
    const converse = (/** @type {number} */ turns, /** @type {number} */ tokens) =>
      page.evaluate(
        async ({ turns, tokens }) => {
          await limpid.configure({
            endpoint: { baseUrl: `${location.origin}/v1`, model: String(tokens) },
          });
          for (
            let [turn, conversation] = [0, /** @type {string | undefined} */ (undefined)];
            turn < turns;
            turn++
          ) {
            const run = await limpid.ask(`Question ${turn}`, { conversation });
            if (run.status !== "answered") throw new Error(run.error?.message);
            conversation = run.conversation;
          }
        },
        { turns, tokens },
      );

    await converse(1, 60);
    await measure("a conversation of 200 turns", () => converse(200, 60));
    await measure("a second one", () => converse(200, 60));
    await measure("opening the first again", async () => {
      await page.locator(".history li a").nth(1).click();
      await page.locator(".history li a").nth(1).and(page.locator("[aria-current]")).waitFor();
      await page.getByText("Question 199", { exact: true }).first().waitFor();
    });
    await measure("a reply of 50,000 tokens", () => converse(1, 50_000));
    await measure("100 MCP tools: connect, ask, list", async () => {
      await page.evaluate(() =>
        limpid.connectMcp({ name: "depots", url: `${location.origin}/mcp` }),
      );
      await converse(1, 60);
      await page.locator('.tabs a[href="#/tools"]').click();
      await page.getByText("depot_99_stock", { exact: true }).waitFor();
    });
    return rows;
  });
}
