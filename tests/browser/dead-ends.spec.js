// Places where a person was left waiting, or was told what was not so.
import { answered, press } from "./support/agent.js";
import {
  addFiles,
  askInPage,
  expect,
  goTo,
  open,
  reload,
  sampleFile,
  test,
} from "./support/fixtures.js";
import { calls, json, says } from "./support/scripted.js";
import { standIn } from "./support/stand-ins.js";

test("a pack's PDF opens with no network, and Settings says why the model is out of reach", async ({
  app,
  browser,
  site,
}) => {
  await addFiles(app, [sampleFile("greenhouse-ligatures.pdf")]);
  const pack = await app.evaluate(async () => [
    ...new Uint8Array(await new Blob([await limpid.exportPack()]).arrayBuffer()),
  ]);
  const page = await open(await browser.newPage(), site.url);
  await page.evaluate(
    (bytes) => limpid.importPack(new Blob([Uint8Array.from(bytes)])).then(limpid.idle),
    pack,
  );
  site.close();
  await reload(page);
  await askInPage(page, "Where is the cauliflower?");
  await page.locator(".answer .cite").first().click();
  await page.getByRole("link", { name: /Show page/ }).click();
  await expect(page.locator(".sheet-of-paper canvas")).toBeVisible();
  await goTo(page, "Settings");
  await expect(page.getByRole("region", { name: "Search by meaning" })).toContainText(
    "It needs a network",
  );
  await page.close();
});

/** A simulated MCP server with one tool. */
const payments = () =>
  standIn(({ body: { id, method } }) => {
    const result = {
      initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} } },
      ping: {},
      "tools/list": {
        tools: [{ name: "pay", description: "Pays.", inputSchema: { type: "object" } }],
      },
      "tools/call": { content: [{ type: "text", text: "Paid." }] },
    }[method];
    const answer = result ? { result } : { error: { code: -32601, message: "Unknown" } };
    return id === undefined ? [202, ""] : [200, { jsonrpc: "2.0", id, ...answer }];
  });

test("a call that needs no approval does not run unless its start is stored", async ({
  app,
  model,
}) => {
  const server = await payments();
  await model([calls(["pay", {}]), says("Done.")]);
  await app.evaluate((url) => limpid.connectMcp({ name: "bank", url }), server.origin);
  await goTo(app, "Tools");
  const approval = (page) =>
    page.locator(".tools > li", { hasText: "Pays." }).getByLabel("Needs approval");
  await approval(app).uncheck();
  // Another tab shows it only once it is stored.
  const other = await open(await app.context().newPage(), app.url());
  await expect(approval(other)).not.toBeChecked();
  await other.close();
  await reload(app);
  await expect(approval(app)).not.toBeChecked();
  const outcome = await app.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("Full", "QuotaExceededError");
    };
    return limpid.ask("Pay").catch((error) => error.code);
  });
  expect(outcome).toBe("storage_full");
  expect(server.requests.filter(({ body }) => body.method === "tools/call")).toEqual([]);
  server.close();
});

test("a server that has died is no longer shown as connected", async ({ app }) => {
  const server = await payments();
  await app.evaluate((url) => limpid.connectMcp({ name: "bank", url }), server.origin);
  await goTo(app, "Tools");
  const row = app.locator(".panel", { hasText: server.origin });
  await expect(row).toContainText("Connected");
  server.close();
  await goTo(app, "Library");
  await goTo(app, "Tools");
  await expect(row.locator(".finding code")).toHaveText("unreachable");
});

test("a refusal for the region asks for no key, and an embedding model is not filled in to chat with", async ({
  app,
  model,
}) => {
  await model(
    () => json({ error: { message: "Country, region, or territory not supported" } }, 403),
    {},
    () => json({ data: [{ id: "nomic-embed-text" }] }),
  );
  const { findings } = await app.evaluate(() => limpid.ask("Hello"));
  expect(findings[0].fix).toContain("no key will change that");
  await goTo(app, "Settings");
  await app.getByLabel("Model name").fill("");
  await press(app, "List the server’s models");
  await expect(app.getByText("The server has 1 model.")).toBeVisible();
  await expect(app.getByLabel("Model name")).toHaveValue("");
});

test("Pause holds the embedding model's download", async ({ app, site }) => {
  let goOn;
  const paused = new Promise((resolve) => (goOn = resolve));
  const serve = site.serve;
  site.serve = async (request, response) => {
    if (request.url.endsWith(".bin")) await paused;
    serve(request, response);
  };
  const parts = () => site.requests.filter((url) => url.endsWith(".bin")).length;
  await goTo(app, "Settings");
  await app.evaluate(() => limpid.configure({ embedder: { kind: "local" } }));
  await expect.poll(parts).toBe(1);
  await press(app, "Pause");
  goOn();
  await app.waitForTimeout(4000);
  expect(parts()).toBe(1);
  await press(app, "Resume");
  await expect.poll(parts).toBeGreaterThan(1);
});

test("an approval that was passed over says that its call never runs", async ({ app, model }) => {
  await model([calls(["book_trip", { destination: "Kyoto", month: "May" }]), says("Hello.")]);
  await askInPage(app, "Book Kyoto");
  await expect(app.locator(".approval")).toBeVisible();
  await reload(app);
  await answered(app, "Hello");
  await expect(app.locator(".approval")).toBeHidden();
  await expect(app.locator(".turn").first()).toContainText("it never runs");
});
