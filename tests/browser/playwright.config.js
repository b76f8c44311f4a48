import { defineConfig } from "@playwright/test";
import { LAUNCH } from "../../.dev/chromium.mjs";

export default defineConfig({
  outputDir: "../../test-results",
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: "dot",
  use: {
    launchOptions: LAUNCH,
    locale: "en-GB",
    viewport: { width: 1280, height: 800 },
    actionTimeout: 15_000,
  },
});
