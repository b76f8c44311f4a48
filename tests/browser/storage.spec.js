import {
  addFiles,
  askInPage,
  chooseFiles,
  expect,
  goTo,
  open,
  reload,
  sampleFile,
  savedBy,
  search,
  test,
} from "./support/fixtures.js";

const stats = (page) => page.evaluate(() => limpid.stats());
const workspaces = (page) => page.getByRole("button", { name: /^Workspace:/ }).click();
const manual = (number) => [
  `${number}.md`,
  Array.from(
    { length: 30 },
    (_, part) => `## Part ${part}\n\nManual m${number} says ${"turn the valve ".repeat(40)}`,
  ).join("\n\n"),
];

test("closing the tab in mid-import leaves each document whole or absent", async ({
  app,
  site,
  context,
}) => {
  await app.evaluate(() => limpid.clear());
  const importing = await open(await context.newPage(), site.url);
  const files = Array.from({ length: 900 }, (_, number) => manual(number));
  addFiles(importing, files).catch(() => {});
  await expect
    .poll(async () => (await stats(app)).documents, { intervals: [20], timeout: 60_000 })
    .toBeGreaterThan(0);
  await importing.close();
  await reload(app);
  const { documents, passages } = await stats(app);
  expect([documents < 900, passages]).toEqual([true, documents * 30]);
  expect((await addFiles(app, files)).filter(({ status }) => status === "unchanged")).toHaveLength(
    documents,
  );
});

test("two tabs write at once, and each sees the other's changes", async ({
  app,
  site,
  context,
}) => {
  await app.evaluate(() => limpid.clear());
  const other = await open(await context.newPage(), site.url);
  await goTo(other, "Library");
  const write = (page, name) =>
    page.evaluate(async (name) => {
      for (let number = 0; number < 20; number++)
        await limpid.addDocuments([{ id: name + number, text: `${name} ${number}` }]);
    }, name);
  await Promise.all([write(app, "left"), write(other, "right")]);
  await expect(other.getByText("40 documents, 40 passages")).toBeVisible();
  await expect.poll(async () => (await search(app, "right", { limit: 50 })).hits.length).toBe(20);
});

test("a full disk is named, and what was there stays", async ({ app, site, context }) => {
  const [before, session] = [await stats(app), await context.newCDPSession(app)];
  const { usage } = await app.evaluate(() => navigator.storage.estimate());
  await app.goto("about:blank");
  await session.send("Storage.overrideQuotaForOrigin", {
    origin: site.origin,
    quotaSize: usage + 100_000,
  });
  // Chromium asks for more room only when it has used what it was last granted, or after half a minute.
  await app.waitForTimeout(31_000);
  await open(app, site.url);
  const noise = Array.from({ length: 300_000 }, (_, index) =>
    (Math.imul(index, 2654435761) >>> 0).toString(36),
  ).join(" ");
  expect(await addFiles(app, [["noise.txt", noise]])).toMatchObject([
    { status: "refused", findings: [{ code: "storage_full" }] },
  ]);
  await reload(app);
  expect([await stats(app), (await search(app, "tram")).status]).toEqual([before, "hits"]);
});

test("where IndexedDB is blocked it says so and works from memory", async ({ page, site }) => {
  await page.addInitScript(
    () =>
      (IDBFactory.prototype.open = () => {
        throw new DOMException("Denied", "SecurityError");
      }),
  );
  await open(page, site.url);
  await expect(page.locator(".banner")).toContainText("nothing will be kept");
  await askInPage(page, "When can I see the northern lights?");
  await expect(page.locator(".answer")).toContainText("late September");
});

test("a worker that dies fails its call with the cause, and the next call starts another", async ({
  app,
}) => {
  await app
    .workers()[0]
    .evaluate(() => (self.onmessage = () => Promise.reject(new Error("out of memory"))));
  expect(
    await app.evaluate(() => limpid.search("tram").catch(({ code, message }) => [code, message])),
  ).toEqual(["worker_failed", expect.stringContaining("out of memory")]);
  expect((await search(app, "tram")).status).toBe("hits");
});

test("data from a newer version is left untouched", async ({ app }) => {
  const setVersion = (from, to) =>
    app.evaluate(
      async ([from, to]) => {
        const done = (request) =>
          new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
        const entries = (await done(indexedDB.open((await indexedDB.databases())[0].name)))
          .transaction("entries", "readwrite")
          .objectStore("entries");
        const manifest = new TextDecoder().decode(
          await done(entries.get("in/sample/library/manifest")),
        );
        await done(
          entries.put(
            new TextEncoder().encode(manifest.replace(`"version":${from}`, `"version":${to}`)),
            "in/sample/library/manifest",
          ),
        );
      },
      [from, to],
    );
  await setVersion(1, 99);
  await reload(app);
  await expect(app.locator(".notice")).toContainText("newer version of Limpid");
  expect(await app.evaluate(() => limpid.clear().catch((error) => error.code))).toBe(
    "newer_version",
  );
  await setVersion(99, 1);
  await reload(app);
  expect((await search(app, "tram")).status).toBe("hits");
});

test("workspaces are made, switched, renamed and deleted, and keep their own documents", async ({
  app,
}) => {
  await workspaces(app);
  await app.getByRole("button", { name: "New workspace" }).click();
  await app.getByLabel("Name").fill("Boats");
  await app.keyboard.press("Enter");
  await expect(app.getByText("The library is empty")).toBeVisible();
  await addFiles(app, [["keel.txt", "Keel bolts"]]);
  await workspaces(app);
  await app.getByRole("button", { name: "Rename “Boats”" }).click();
  await app.getByLabel("Name", { exact: true }).fill("Ships");
  await app.keyboard.press("Enter");
  await expect(app.locator(".switcher")).toContainText("Ships");
  await reload(app);
  expect((await search(app, "keel tram")).hits.map((hit) => hit.documentId)).toEqual(["keel.txt"]);
  await workspaces(app);
  app.on("dialog", (dialog) => dialog.accept());
  await app.getByRole("button", { name: "Delete “Ships”" }).click();
  await expect(app.locator(".switcher")).toContainText("Sample");
  expect((await search(app, "keel tram")).hits.map((hit) => hit.documentId)).toEqual([
    "travel/lisbon.md",
  ]);
});

test("a pack carried to a fresh profile ranks the same, holds no key and nothing deleted, and a damaged one changes nothing", async ({
  app,
  browser,
  site,
}) => {
  test.slow();
  await addFiles(app, [
    sampleFile("greenhouse-ligatures.pdf"),
    ["private.txt", "confidential-remark"],
    sampleFile("parts-semicolon.csv"),
  ]);
  await app.evaluate(async () => {
    await limpid.removeDocuments(["private.txt"]);
    await limpid.ask("When can I see the northern lights?");
    await limpid.configure({
      instructions: "Be brief.",
      weights: { keyword: 0.9 },
      embedder: { kind: "local" },
      web: { search: "tavily", apiKey: "secret-web-key" },
      endpoint: { baseUrl: `${location.origin}/v1`, model: "m", apiKey: "secret-model-key" },
    });
    await limpid.idle();
  });
  await workspaces(app);
  await app.getByRole("button", { name: "Export this workspace" }).click();
  await app.getByLabel("Include conversations").check();
  const file = await savedBy(app, "Save the pack");
  const pack = file.buffer;
  expect(pack.toString("latin1")).not.toMatch(/secret-|confidential/);

  const context = await browser.newContext();
  const fresh = await open(await context.newPage(), site.url);
  const flipped = (at) => pack.map((byte, index) => (index === at ? byte ^ 1 : byte));
  for (const damaged of [flipped(40), flipped(pack.length >> 1), pack.subarray(0, -1)]) {
    const code = await fresh.evaluate(
      (bytes) =>
        limpid
          .importPack(new Blob([Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0))]))
          .catch((error) => error.code),
      damaged.toString("base64"),
    );
    expect(code).toBe("damaged");
  }
  await workspaces(fresh);
  await expect(fresh.locator("dialog .rows li")).toHaveCount(1);
  await chooseFiles(fresh, "Open a pack", file);
  await expect(fresh.getByRole("link", { name: /northern lights/ })).toBeVisible();
  expect(await stats(fresh)).toMatchObject({
    ...(await stats(app)),
    indexBytes: expect.any(Number),
  });
  expect((await fresh.evaluate(() => limpid.listTools())).map(({ name }) => name)).not.toContain(
    "web_search",
  );
  await fresh.evaluate(() => limpid.configure({ embedder: { kind: "local" } }).then(limpid.idle));
  for (const query of ["cauliflower", "Teleskopschiene", "极光", "how to get around the city"])
    expect(await search(fresh, query)).toEqual(await search(app, query));
  await context.close();
});
