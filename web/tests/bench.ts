// Run by bench/dashboard_bench.py, on the workspace that it has filled.

import { test } from "@playwright/test";

const loads = 5;
const { SIGN_IN_LINK = "", HELD_TASK = "" } = process.env;

// Each view's address, and what must all be on the page for it to count as usable.
const views: [name: string, path: string, ...selectors: string[]][] = [
  ["Home", "/", "article.held", ".figure-tile.plain", ".row.lamp.good"],
  ["Tasks", "/tasks", ".timeline .lane i", ".branch .task-title", ".branch .badge.busy"],
  ["A held task on 8,832 devices", `/tasks/${HELD_TASK}`, ".undos .row", ".attempt"],
  ["The import of the whole fleet", "/tasks/1", ".fold"],
  ["Network", "/network", "canvas", "a.row"],
  ["Network, inside a data centre", "/network?at=dc1.pod0.sw0&depth=1", "canvas", "a.row"],
  ["Network, inside a pod", "/network?at=dc1.pod0.sw0", "canvas", "a.row"],
  ["Network, with a pattern", "/network?pattern=.*sw7", "canvas", "a.row"],
  ["Network, by an attribute", "/network?by=mtu", "canvas", "a.row"],
  ["A device", "/network/device?name=dc1.pod3.sw7", ".facts", ".fold"],
  ["Services", "/services", ".states", ".condition"],
  ["Plans", "/plans", ".cm-editor"],
  ["P4", "/p4", ".cm-editor"],
];

test("the time from asking for a view to its being painted", async ({ page }) => {
  // The sign-in happens on a page that asks nothing about the fleet but its counts.
  await page.goto(SIGN_IN_LINK.replace("/#", "/nowhere#"));
  await page.getByText("Not found").waitFor();

  for (const [name, path, ...selectors] of views) {
    const times: number[] = [];
    for (let load = 0; load < loads; ++load) {
      await page.goto(new URL(path, SIGN_IN_LINK).href, { waitUntil: "commit" });
      const shown = (wanted: string[]) =>
        wanted.every((selector) => document.querySelector(selector))
          ? new Promise<number>((painted) => requestAnimationFrame(() => painted(performance.now())))
          : 0;
      times.push(Math.round(await (await page.waitForFunction(shown, selectors)).jsonValue()));
    }
    const median = times.toSorted((a, b) => a - b)[loads >> 1] ?? 0;
    console.log(`  ${name}: ${times[0] ?? 0} ms the first time, median ${median} ms of ${loads} page loads`);
  }
});
