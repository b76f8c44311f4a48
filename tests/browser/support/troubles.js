// Runs that meet every kind of event and ending, against a simulated model server.
import { calls, event, json, says, scriptedServer, stream } from "./scripted.js";

const saysJson = (value) => says(JSON.stringify(value));
const searches = (query) => calls(["search_knowledge", { query }]);
const books = () => calls(["book_trip", { destination: "Kyoto", month: "May" }]);
const SCHEMA = { type: "object", properties: { yen: { type: "number" } }, required: ["yen"] };

/** Each is asked as the first question of a conversation. `verdict` is what `approve` answers. */
export const TROUBLES = {
  findings: {
    question: "Who is the captain?",
    replies: [
      searches("Ingrid Holm"),
      calls(["absent_tool", {}], ["calculate", { expression: 7 }]),
      says("Nobody [9]."),
    ],
  },
  allowed: { question: "Book Kyoto in May", verdict: true, replies: [books(), says("Booked.")] },
  refused: { question: "Book it twice", verdict: false, replies: [books(), says("Left alone.")] },
  failed: {
    question: "Is anyone there?",
    replies: [
      json({ error: { message: "Unknown member stream_options" } }, 400),
      {
        ...json({ error: { message: "Slow down" } }, 429),
        headers: { "retry-after": "0.01", "access-control-expose-headers": "retry-after" },
      },
      json({ error: { message: "Wrong key" } }, 401),
    ],
  },
  cancelled: {
    question: "Tell a long story",
    stops: true,
    replies: [
      {
        ...stream(event({ reasoning_content: "A story." }), event({ content: "Once upon" })),
        hang: true,
      },
    ],
  },
  mcp: {
    question: "What is served on Friday?",
    verdict: true,
    replies: [calls(["canteen_menu", { day: "Friday" }], ["recall", {}]), says("Pizza.")],
  },
  plan: {
    question: "When are the lights seen?",
    options: { strategy: "plan" },
    replies: [
      json({ error: "Busy" }, 503),
      saysJson({
        steps: [
          {
            goal: "Find the season",
            tool: "search_knowledge",
            arguments: { query: "northern lights" },
          },
        ],
      }),
      says("I cannot judge."),
      says("From late September [1]."),
    ],
  },
  check: {
    question: "What is the fare?",
    options: { strategy: "check", responseSchema: SCHEMA },
    replies: [
      says("1,200 yen."),
      saysJson({ claims: [{ claim: "A pass costs 1,200 yen", query: "Kyoto pass yen" }] }),
      saysJson({ verdicts: [{ claim: 1, verdict: "supported", cites: [1] }] }),
      says("Not JSON"),
      saysJson({ yen: 1200 }),
    ],
  },
};

/** Gives the page what the runs need, and returns the server. Its `play` gives the next replies. */
export async function prepare(page) {
  let replies = [];
  const server = await scriptedServer(() => replies.shift());
  await page.evaluate(async (baseUrl) => {
    await limpid.configure({
      endpoint: { baseUrl, model: "scripted", apiKey: "sample-chat-key", timeoutSeconds: 30 },
    });
    await limpid.addDocuments([{ id: "ferry", text: "It sails at noon.", captain: "Ingrid Holm" }]);
    // This server is simulated inside the page, so nothing is contacted.
    await limpid.connectMcp({
      name: "campus",
      url: "https://campus.invalid/mcp",
      token: "sample-mcp-token",
    });
  }, server.baseUrl);
  return { ...server, play: (next) => (replies = [...next]) };
}

/** The run, and what `onEvent` heard of it. */
export function ask(page, server, { replies, ...asked }) {
  server.play(replies);
  return page.evaluate(async ({ question, options, verdict, stops }) => {
    const heard = [];
    const approvals = [];
    const stop = new AbortController();
    const onEvent = (event) => {
      heard.push(event);
      if (stops && event.type === "text_delta") stop.abort();
    };
    const approve = (call) => (approvals.push(call), verdict);
    const run = await limpid.ask(question, { ...options, onEvent, approve, signal: stop.signal });
    return { run, heard, approvals };
  }, asked);
}
