import { confirm, expect, heading, panel, test } from "./support/fixtures";

test("a task fails, its plan is read, and it is rolled back", async ({ page, workspace, open }) => {
  workspace.addFatTree(4);
  await open("/");
  await expect(heading(page)).toHaveText("No task is running or held");

  const { id } = workspace.holdUpgrade("dc1\\.pod3\\..*", "dc1.pod3.tor1");
  workspace.start("run", "set_mtu.py", "dc1\\.pod3\\.agg0", "9000");
  await expect(heading(page)).toHaveText("1 task needs a person");
  const card = page.getByRole("article", { name: `Held task ${id}` });
  await expect(card).toContainText(/optic_test.*dc1\.pod3\.tor1.*undrain.*1 waiting task/);
  await expect(panel(page, "Waiting")).toContainText(`Waits for #${id}`);

  await page.getByRole("link", { name: "Tasks", exact: true }).click();
  await expect(panel(page, "Who blocks whom")).toContainText(/upgrade\.py.*held.*set_mtu\.py.*waiting/);
  await expect(panel(page, "Region tree")).toContainText(
    new RegExp(`locked by#${id}.*agg0.*wanted by#${id + 1}`),
  );
  await panel(page, "Timeline").getByRole("link", { name: "upgrade.py" }).click();

  const plan = page.getByRole("list", { name: "Rollback plan" }).getByRole("listitem");
  await expect(plan).toContainText(["dealloc_ip", "restore", "restore", "push", "undrain"]);
  await expect(panel(page, "Steps")).toContainText(/optic_test.*1 failed/);
  await page.getByLabel("Filter by device").fill("agg1");
  await expect(panel(page, "Steps")).toContainText('+ firmware: "9.2"');
  await expect(panel(page, "Steps")).not.toContainText("tor0");

  await page.getByRole("button", { name: "Roll back…" }).click();
  await page.keyboard.press("Enter"); // The way out has the focus.
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.getByRole("button", { name: "Roll back…" }).click();
  await page.getByText("Options").click();
  await page.getByLabel("Only the devices").fill("dc1\\.pod3\\.tor1");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toContainText(/undrain1 device/);
  await page.keyboard.press("Escape");
  expect(workspace.device("dc1.pod3.tor1").drained).toBe(true);

  await confirm(page, "Roll back…", "Roll back");
  await expect(heading(page)).toContainText("rolled back");
  const device = workspace.device("dc1.pod3.tor1");
  expect([device.drained, device.attributes.firmware]).toEqual([false, undefined]);
});

test("by keyboard alone, a held task is found and released", async ({ page, workspace, open }) => {
  workspace.addDevices(["r1", "r2"]);
  workspace.holdUpgrade("r1", "r1");
  await open("/");
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  await press("g", "t");
  await expect(panel(page, "Timeline")).toContainText("upgrade.py");
  await press("j", "Enter");
  await expect(page.getByRole("button", { name: "Release…" })).toBeEnabled();
  await press("Tab", "Tab", "Enter");
  await expect(page.getByRole("dialog")).toContainText("without rolling back");
  await press("Tab", "Enter");
  await expect(heading(page)).toContainText("released");
  expect(workspace.device("r1").drained).toBe(true);
});

test("a confined token is told of a held task that it cannot see", async ({ page, workspace, open }) => {
  workspace.addDevices(["east1", "west1"]);
  workspace.holdUpgrade(".*", "west1");
  await open("/", workspace.token("east", "--role", "operator", "--region", "east.*"));
  await expect(heading(page)).toHaveText("A held task has locked 1 device");
  await expect(page.getByRole("main")).not.toContainText("west1");
});

test("home shows broken rules and drift", async ({ page, workspace, open }) => {
  workspace.addDevices(["spine1", "spine2"]);
  workspace.write(
    "rules/spines.sfp",
    'constraint global three_spines { count (d in devices "spine.*") >= 3 }',
  );
  workspace.run("sim", "edit", "spine2", "mtu=1400");
  await open("/");
  await expect(heading(page)).toHaveText("1 rule is broken");
  await expect(panel(page, "Rules")).toContainText(/three_spines.*broken.*count is 2/);

  await confirm(page, "Check now…", "Check");
  await panel(page, "Drift").getByRole("link", { name: "spine2" }).click();
  await expect(page.getByRole("status")).toContainText(/differed from the store.*mtu/);
});
