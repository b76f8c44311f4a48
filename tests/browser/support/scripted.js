// A simulated model server that gives one scripted reply per request, in the format of tests/wire.
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../../../.dev/serve.mjs";

const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "authorization, content-type, x-team",
};

export const event = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;
export const stream = (...chunks) => ({
  status: 200,
  headers: { "content-type": "text/event-stream" },
  chunks,
});
export const json = (body, status = 200) => ({
  status,
  headers: { "content-type": "application/json" },
  chunks: [JSON.stringify(body)],
});

const USAGE = `data: ${JSON.stringify({ choices: [], usage: { prompt_tokens: 120, completion_tokens: 7 } })}\n\n`;
export const says = (content) =>
  stream(event({ content }), event({}, "stop"), USAGE, "data: [DONE]\n\n");

let lastCall = 0;
/** Each call is `[name, arguments]`. */
export function calls(...list) {
  const tool_calls = list.map(([name, args], index) => ({
    index,
    id: `c${++lastCall}`,
    function: { name, arguments: JSON.stringify(args) },
  }));
  return stream(event({ tool_calls }), event({}, "tool_calls"), USAGE, "data: [DONE]\n\n");
}

function cut(chunks, size) {
  const body = Buffer.from(chunks.join(""));
  return Array.from({ length: Math.ceil(body.length / size) }, (_, index) =>
    body.subarray(index * size, (index + 1) * size),
  );
}

/**
 * `replies` is a list, or a function of the request. A reply with `hang` never ends.
 * `listModels` is such a function for the list of models, which is otherwise not found.
 */
export async function scriptedServer(replies, listModels) {
  const requests = [];
  const server = await listen(async (request, response) => {
    if (request.method === "OPTIONS") return void response.writeHead(204, CORS).end();
    // What a server publishes of itself is asked for before a question, and is no part of the script.
    if (request.method === "GET") {
      const listed =
        request.url.endsWith("/v1/models") &&
        !request.url.includes("/api/") &&
        listModels?.(request);
      const { status, headers, chunks } = listed || json({}, 404);
      return void response.writeHead(status, { ...CORS, ...headers }).end(chunks.join(""));
    }
    const body = await text(request);
    const received = {
      method: request.method,
      url: request.url,
      headers: request.headers,
      body: body && JSON.parse(body),
      at: Date.now(),
      closed: false,
    };
    response.on("close", () => (received.closed = true));
    const index = requests.push(received) - 1;
    const reply =
      (Array.isArray(replies) ? replies[index] : await replies(received)) ??
      json({ error: "The script has run out." }, 400);
    response.writeHead(reply.status, { ...CORS, ...reply.headers }).flushHeaders();
    for (const chunk of reply.split_bytes ? cut(reply.chunks, reply.split_bytes) : reply.chunks) {
      response.write(chunk);
      await sleep(1);
    }
    if (reply.abort) response.destroy();
    else if (!reply.hang) response.end();
  });
  return { ...server, requests, baseUrl: `${server.origin}/v1` };
}

export function registerWeatherTools() {
  window.handled = [];
  const tool = (name, description, parameters, result) => {
    const run = (args) => (window.handled.push({ name, arguments: args }), result);
    return limpid.registerTool({ name, description, parameters, run });
  };
  const city = {
    type: "object",
    properties: { city: { type: "string", description: "The city" } },
    required: ["city"],
  };
  return Promise.all([
    tool("get_weather", "Gives the weather in a city.", city, { temp_c: 4 }),
    tool("list_cities", "Lists the known cities.", { type: "object" }, ["Oslo", "Lima"]),
  ]);
}
