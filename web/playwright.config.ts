import { execSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

const quiet = ["gpu", "quic", "background-networking", "component-update", "sync"].map(
  (part) => `--disable-${part}`,
);

export default defineConfig({
  testDir: "tests",
  outputDir: "../build/web-tests",
  reporter: "list",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1366, height: 800 },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
      args: [...quiet, "--no-first-run"],
    },
  },
  projects: [
    { name: "test", testMatch: "*.test.ts" },
    { name: "bench", testMatch: "bench.ts" },
    { name: "pictures", testMatch: "pictures.ts", timeout: 600_000 },
  ],
});
