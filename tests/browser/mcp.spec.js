import { expect, test } from "./support/fixtures.js";
import { everythingServer, pythonServer } from "./support/mcp.js";
import { calls, says } from "./support/scripted.js";
import { KEY, standIn } from "./support/stand-ins.js";

test.describe.configure({ mode: "serial", timeout: 180_000 });
let everything, python;
test.beforeAll(async () => {
  everything = await everythingServer();
  python = await pythonServer();
});
test.afterAll(() => Promise.all([everything?.close(), python?.close()]));

const connect = (app, server) => app.evaluate((server) => limpid.connectMcp(server), server);
const call = (app, name, args) =>
  app.evaluate(([name, args]) => limpid.callTool(name, args), [name, args]);

test("the reference server's tools are listed and called after a handshake", async ({ app }) => {
  expect(await connect(app, { name: "everything", url: everything.url })).toEqual(
    expect.arrayContaining(["echo", "get-sum"]),
  );
  const echo = (await app.evaluate(() => limpid.listTools())).find((tool) => tool.name === "echo");
  expect(echo).toMatchObject({
    approval: "always_require",
    parameters: { type: "object", required: ["message"] },
  });

  expect(await call(app, "echo", { message: "极光" })).toEqual({
    status: "ok",
    value: "Echo: 极光",
    findings: [],
  });
  expect((await call(app, "get-structured-content", { location: "Chicago" })).value).toHaveProperty(
    "temperature",
  );
  expect(await call(app, "get-sum", { a: "one", b: 2 })).toMatchObject({
    status: "error",
    findings: [{ code: "bad_arguments" }],
  });
});

test("a stateless server's tools are listed and called", async ({ app }) => {
  expect(await connect(app, { name: "forecasts", url: python.url })).toEqual([
    "get_weather",
    "tides_next",
  ]);
  expect((await call(app, "get_weather", { city: "北京" })).value).toEqual({
    city: "北京",
    sky: "clear",
  });
  expect(await call(app, "tides_next", {})).toMatchObject({
    status: "error",
    findings: [{ code: "tool_failed" }],
  });
});

test("a call waits for approval, and the trace has its raw messages but not the token", async ({
  app,
  model,
}) => {
  await connect(app, {
    name: "forecasts",
    url: python.url,
    headers: { Authorization: `Bearer ${KEY}` },
  });
  const asking = () => calls(["get_weather", { city: "Oslo" }]);
  const server = await model([asking(), says("I may not look."), asking(), says("It is clear.")]);

  const refused = await app.evaluate(() => limpid.ask("How is Oslo?", { approve: () => false }));
  expect(refused.findings.map((finding) => finding.code)).toContain("approval_denied");
  expect(JSON.stringify(refused.events)).not.toContain("tools/call");

  const allowed = await app.evaluate(() => limpid.ask("How is Oslo?", { approve: () => true }));
  expect(JSON.parse(server.requests[3].body.messages.at(-1).content)).toEqual({
    city: "Oslo",
    sky: "clear",
  });
  expect(JSON.stringify(allowed.events)).toMatch(/tools\/call.*2026-07-28/);
  expect(JSON.stringify(allowed)).not.toContain(KEY);
});

test("a server that has restarted is connected to again", async ({ app }) => {
  await connect(app, { name: "everything", url: everything.url });
  await everything.close();
  expect(await call(app, "echo", { message: "a" })).toMatchObject({
    status: "error",
    findings: [{ code: "unreachable" }],
  });
  everything = await everythingServer(everything.port);
  expect((await call(app, "echo", { message: "b" })).value).toBe("Echo: b");
});

test("a connection that fails rejects with its cause", async ({ app }) => {
  const guarded = await standIn(() => [401, { error: "invalid_token" }]);
  const code = () =>
    app.evaluate(
      (url) => limpid.connectMcp({ name: "guarded", url }).catch((error) => error.code),
      `${guarded.origin}/mcp`,
    );
  expect(await code()).toBe("auth_failed");
  guarded.cors = false;
  expect(await code()).toBe("unreachable");
  guarded.close();
});
