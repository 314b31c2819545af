import { readFileSync } from "node:fs";
import { join } from "node:path";

import { confirm, expect, heading, panel, test } from "./support/fixtures";
import { root } from "./support/workspace";

const goal = readFileSync(join(root, "web/src/plans/example.sfp"), "utf8");

test("a goal is mended, solved, approved, and watched to its end", async ({ page, workspace, open }) => {
  workspace.addDevices(["spine1", "spine2"]);
  await open("/plans", workspace.token("night-shift", "--role", "operator"));
  const editor = page.getByRole("textbox", { name: "Goal and constraints" });

  await editor.fill(goal.replace("devices ", "devices devices ("));
  await expect(page.getByRole("button", { name: /^Line 21/ })).toBeVisible();
  await expect(editor.locator(".cm-lintRange-error")).toHaveCount(1);

  await editor.press("Control+a");
  await page.keyboard.insertText(goal);
  await editor.press("Control+Enter");
  await expect(page.getByRole("img", { name: "Workflow of 6 steps in 6 waves" })).toBeVisible();
  await expect(panel(page, "Steps")).toContainText("Runs upgrade() on spine1; sets firmware=2.0");
  expect(workspace.device("spine1").attributes.firmware).toBeUndefined();

  workspace.run("sim", "delay", "spine2", "upgrade", "1");
  await confirm(page, "Approve…", "Approve and run");
  await expect(heading(page)).toContainText("goal reached");
  await expect(panel(page, "Steps").getByText("committed")).toHaveCount(6);
  expect(workspace.device("spine2")).toMatchObject({ drained: false, attributes: { firmware: "2.0" } });

  await panel(page, "Steps").getByRole("link").last().click();
  await expect(panel(page, "About")).toContainText("night-shift");
});

test("a P4 program is costed against its budget", async ({ page, open }) => {
  await open("/p4?budget=100000");
  await page.getByRole("button", { name: "Example" }).click();
  await expect(panel(page, "Cycles per packet")).toContainText(/within budget.*judges the average/);
  await expect(panel(page, "By stage")).toContainText(/parser.*ingress.*deparser/);
  await expect(panel(page, "Worst path")).toContainText(/router\.p4:\d+hdr\.ipv4\.ttl = /);

  await page.getByLabel("Budget in cycles").fill("10");
  await expect(page.getByRole("status")).toContainText("has changed since");
  await page.keyboard.press("Enter");
  await expect(panel(page, "Cycles per packet")).toContainText("over budget");

  await page.getByRole("textbox", { name: "P4 program" }).press("Control+Home");
  await page.keyboard.insertText("\nconst bit<8> x = y;\n");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("button", { name: /^Line 2/ })).toBeVisible();
});
