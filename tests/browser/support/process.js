// Starts a real server on a free loopback port, and waits until it answers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../../../.dev/serve.mjs";

/** A path that ./dev installed. A test without its server fails; it never skips. */
export function installed(name) {
  if (!process.env[name])
    throw new Error(`${name} is not set. Run this through ./dev test, which installs the server.`);
  return process.env[name];
}

export async function freePort() {
  const { origin, close } = await listen(() => {});
  close();
  return Number(new URL(origin).port);
}

/** Resolves to a function that stops the server, once `isReady` resolves to something true. */
export async function start(command, args, options, isReady, seconds = 60) {
  const server = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  let log = "";
  server.on("error", (error) => (log += error));
  [server.stdout, server.stderr].forEach((output) =>
    output.on("data", (data) => (log = (log + data).slice(-10_000))),
  );
  const isRunning = () =>
    server.pid !== undefined && server.exitCode === null && server.signalCode === null;
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);
  const stop = async () => {
    process.off("exit", kill);
    if (isRunning()) await Promise.all([once(server, "exit"), kill()]);
  };
  for (
    const deadline = Date.now() + seconds * 1000;
    Date.now() < deadline && isRunning();
    await sleep(200)
  ) {
    if (await isReady().catch(() => false)) return stop;
  }
  await stop();
  throw new Error(`${command} did not start:\n${log}`);
}
