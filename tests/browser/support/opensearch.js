// A real OpenSearch on loopback, with its data in a temporary folder. ./dev installs it and names it in the environment.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort, installed, start } from "./process.js";

const NOBODY = 65534;

/** OpenSearch will not run as root, and no other user may read root's cache. So that user gets a copy. */
function copyForNobody(source, target) {
  try {
    execFileSync("cp", ["-alL", source, target], { stdio: "ignore" });
  } catch {
    // Hard links do not cross file systems.
    rmSync(target, { recursive: true, force: true });
    cpSync(source, target, { recursive: true, dereference: true });
  }
  return target;
}

export async function openSearchServer({ heap = "512m" } = {}) {
  let [home, java] = [installed("OPENSEARCH_HOME"), process.env.OPENSEARCH_JAVA_HOME];
  const folder = mkdtempSync(join(tmpdir(), "limpid-opensearch-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  const port = await freePort();
  const settings = {
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "http.port": port,
    "transport.port": await freePort(),
    "path.data": join(folder, "data"),
    "path.logs": join(folder, "logs"),
    "cluster.routing.allocation.disk.threshold_enabled": false,
    "http.cors.enabled": true,
    // The site's own origin is allowed and localhost is not, so a test can be refused too.
    "http.cors.allow-origin": "/http://127\\.0\\.0\\.1:[0-9]+/",
    "http.cors.allow-headers": "Authorization,Content-Type",
  };
  cpSync(join(home, "config"), join(folder, "config"), { recursive: true });
  writeFileSync(
    join(folder, "config/opensearch.yml"),
    Object.entries(settings)
      .map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`)
      .join(""),
  );
  // The stock options write logs into the installation, which may not be writable.
  const options = join(folder, "config/jvm.options");
  writeFileSync(
    options,
    readFileSync(options, "utf8")
      .replace(/^.*logs\/.*$/gm, "")
      .replace(/^(-Xm[sx]).*$/gm, `$1${heap}`),
  );
  ["data", "logs", "tmp"].forEach((name) => mkdirSync(join(folder, name)));

  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) {
    execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, folder]);
    [home, java] = [
      copyForNobody(home, join(folder, "home")),
      java && copyForNobody(java, join(folder, "java")),
    ];
  }
  const env = {
    PATH: "/usr/bin:/bin",
    OPENSEARCH_PATH_CONF: join(folder, "config"),
    OPENSEARCH_TMPDIR: join(folder, "tmp"),
    ...(java && { OPENSEARCH_JAVA_HOME: java }),
  };
  const url = `http://127.0.0.1:${port}`;
  const isReady = async () =>
    (await fetch(`${url}/_cluster/health?wait_for_status=yellow&timeout=1s`)).ok;
  const stop = await start(
    join(home, "bin/opensearch"),
    [],
    { env, cwd: folder, ...user },
    isReady,
    240,
  ).catch((error) => {
    remove();
    throw error;
  });

  /** Calls the REST API, for a test to set an index up or look at it. */
  async function call(method, path, body) {
    const response = await fetch(`${url}/${path}`, {
      method,
      headers: { "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.json();
  }
  return { url, call, close: () => stop().then(remove) };
}
