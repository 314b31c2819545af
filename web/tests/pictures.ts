// Photographs each view, empty and busy, light and dark, on a laptop and a phone, into build/pictures.
// docs/dashboard.png is busy-home-light-laptop.png.

import { join } from "node:path";

import type { Page } from "@playwright/test";

import { confirm, expect, heading, test } from "./support/fixtures";
import { root, type Workspace } from "./support/workspace";

const screens = { laptop: { width: 1366, height: 800 }, phone: { width: 390, height: 844 } };

async function photograph(page: Page, name: string): Promise<void> {
  await expect(page.locator("[aria-busy]")).toHaveCount(0);
  for (const [screen, size] of Object.entries(screens).reverse()) {
    await page.setViewportSize(size);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(250);
      await page.screenshot({
        path: join(root, `build/pictures/${name}-${colorScheme}-${screen}.png`),
        fullPage: true,
      });
    }
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(size.width);
  }
}

async function tour(page: Page, mood: string, views: Record<string, string>): Promise<void> {
  for (const [name, path] of Object.entries(views)) {
    await page.goto(new URL(path, page.url()).href);
    await expect(heading(page)).toBeVisible();
    await photograph(page, `${mood}-${name}`);
  }
}

async function makeBusy(workspace: Workspace): Promise<number> {
  const [upgrade, setMtu] = ["upgrade.py", "set_mtu.py"];
  workspace.addFatTree(6);
  workspace.run("device", "sync-to", ".*");
  workspace.addServices();
  for (const file of ["vpn", "circuit-north"]) workspace.run("config", "merge", `${file}.json`);
  workspace.run("config", "set", "/circuit[name='c1']/route[name='north']/verified", "true");
  workspace.run("config", "replace", "circuit-south.json");
  workspace.run("run", upgrade, "dc1\\.pod0\\..*", "9.2");
  workspace.run(
    "run",
    workspace.write("drain.occam", "Network(args).apply(f_drain)"),
    "dc1.core7",
    "dc1.core8",
  );
  workspace.write(
    "rules/core.sfp",
    `constraint global eight_cores_serve { count (d in devices "dc1\\.core.*" where $d.drained false) >= 8 }
    constraint global pods_have_switches { count (d in devices "dc1\\.pod.*") >= 6 }`,
  );
  for (const device of ["dc1.pod5.tor2", "dc1.pod4.agg0"]) workspace.run("sim", "edit", device, "mtu=1400");
  workspace.expectStatus(1, "device", "check", "dc1\\.pod[45]\\..*");
  const { id } = workspace.holdUpgrade("dc1\\.pod3\\..*", "dc1.pod3.tor1");
  workspace.run("sim", "delay", "dc1.pod1.tor0", "push", "240");
  workspace.start("run", upgrade, "dc1\\.pod1\\..*", "9.2");
  await workspace.untilTasks("running", 1);
  workspace.start("run", setMtu, "dc1\\.pod3\\.agg.*", "9000");
  await workspace.untilTasks("waiting", 1);
  workspace.start("run", setMtu, "dc1\\.pod[13]\\.tor0", "9000");
  await workspace.untilTasks("waiting", 2);
  return id;
}

test("empty", async ({ page, open }) => {
  await open("/");
  await tour(page, "empty", {
    home: "/",
    tasks: "/tasks",
    network: "/network",
    services: "/services",
    plans: "/plans",
    p4: "/p4",
  });
  await page.getByRole("button", { name: "Sign out" }).click();
  await photograph(page, "empty-sign-in");
});

test("busy", async ({ page, workspace, open }) => {
  const id = await makeBusy(workspace);
  await open("/");
  const device = "/network/device?name=pe1";
  const network = "/network?from=dc1.pod0.tor0&to=dc1.pod5.tor2";
  await tour(page, "busy", {
    home: "/",
    tasks: "/tasks",
    network,
    device,
    services: "/services",
    task: `/tasks/${id}`,
  });
  await page.getByRole("button", { name: "Roll back…" }).click();
  await photograph(page, "busy-dialog");

  await page.goto(new URL("/p4", page.url()).href);
  await page.getByRole("button", { name: "Example" }).click();
  await expect(page.getByText("Worst path", { exact: true })).toBeVisible();
  await photograph(page, "busy-p4");
  workspace.kill();
});

test("plans and fabrics", async ({ page, workspace, open }) => {
  workspace.addFabric(4);
  await open("/");
  await tour(page, "busy", { layers: "/network?from=r00&to=r49&layer=2" });
  workspace.addFatTree(12);
  workspace.addDevices(["spine1", "spine2", "spine3", "spine4"]);
  await tour(page, "busy", { groups: "/network?at=dc1.core0&depth=1", plans: "/plans" });
  await page.getByRole("button", { name: "Example" }).click();
  await page.getByRole("textbox", { name: "Goal and constraints" }).press("}");
  await expect(page.getByRole("button", { name: /^Line/ })).toBeVisible();
  await photograph(page, "busy-plans");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Control+Enter");
  workspace.run("sim", "delay", "spine4", "upgrade", "15");
  await confirm(page, "Approve…", "Approve and run");
  await expect(page.getByText(/Running: [1-9]/)).toBeVisible();
  await photograph(page, "busy-plan");
});
