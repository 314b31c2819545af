import { expect, heading, panel, test } from "./support/fixtures";

test("a fleet is grouped, searched and opened down to one device", async ({ page, workspace, open }) => {
  workspace.addFatTree(12);
  const { id } = workspace.holdUpgrade("dc1\\.pod3\\.tor.*", "dc1.pod3.tor1");
  await open("/network");
  await expect(page.getByRole("img", { name: "Map of 48 nodes and 432 connections" })).toBeVisible();

  await page.getByLabel("Pattern").fill("dc1\\.pod1[01]\\.agg(");
  await expect(panel(page, "Matches").getByRole("alert")).toContainText("^");
  await page.getByLabel("Pattern").fill("dc1\\.pod1[01]\\.agg[12]");
  await expect(panel(page, "Matches").getByRole("link")).toHaveText(
    ["pod10.agg1", "pod10.agg2", "pod11.agg1", "pod11.agg2"].map((name) => `dc1.${name}`),
  );
  await page.getByLabel("Pattern").clear();

  await panel(page, "Groups").getByRole("link", { name: "dc1.pod3 12 6 held" }).click();
  await page.reload();
  await expect(page.getByRole("img", { name: "Map of 12 nodes and 36 connections" })).toBeVisible();
  await panel(page, "Devices").getByRole("link", { name: "dc1.pod3.tor1" }).click();
  await expect(heading(page)).toHaveText("dc1.pod3.tor1 held");
  await expect(panel(page, "Attributes")).toContainText("linux");
  await expect(panel(page, "Links")).toContainText("dc1.pod3.agg5");
  await expect(panel(page, "History")).toContainText(/upgrade\.py.*firmware: "9\.2".*import/);

  workspace.run("task", "rollback", String(id));
  await expect(heading(page)).toHaveText("dc1.pod3.tor1");
  await expect(panel(page, "History")).toContainText("rolled back");
});

test("layers and paths are overlaid", async ({ page, workspace, open }) => {
  workspace.addFabric(3);
  await open("/network?from=r00&to=r49");

  await expect(panel(page, "Paths")).toContainText(/Layer 0.*Layer 1.*Layer 2.*r00 → .*r49$/);
  await panel(page, "Paths").getByRole("link", { name: "Layer 1" }).click();
  await expect(page.getByLabel("Routing layer")).toHaveValue("1");
  await expect(
    page.getByRole("img", { name: "Map of 50 nodes and 175 connections, 105 in the layer" }),
  ).toBeVisible();
});
