import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import type { Task } from "../src/api/types";
import { expect, heading, panel, test } from "./support/fixtures";

test("sign-in and roles apply on loopback", async ({ page, workspace, open }) => {
  workspace.addDevices(["r1"]);
  const { id } = workspace.holdUpgrade("r1", "r1");
  await page.goto(new URL(workspace.signInLink()).origin);
  await page.getByLabel("Token").fill("guess");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("token");

  await open(`/tasks/${id}`, workspace.token("wallboard", "--role", "viewer"));
  await expect(page.getByText("wallboard viewer")).toBeVisible();
  await expect(page.getByRole("button", { name: "Roll back…" })).toBeDisabled();

  workspace.run("token", "revoke", "wallboard");
  workspace.run("task", "release", String(id));
  await expect(page.getByText("Your sign-in has ended.")).toBeVisible();
});

test("another site can neither read nor change anything", async ({ page, context, workspace, open }) => {
  workspace.addDevices(["r1"]);
  const { id } = workspace.holdUpgrade("r1", "r1");
  await open("/");
  const ours = new URL(page.url()).origin;
  const site = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(`<iframe src="${ours}"></iframe>`),
  );
  await once(site.listen(0, "127.0.0.1").unref(), "listening");

  const other = await context.newPage();
  await other.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
  const read = await other.evaluate(async (task) => {
    await fetch(`${task}/release`, { method: "POST", mode: "no-cors", credentials: "include" }).catch(
      () => undefined,
    );
    return fetch(task, { credentials: "include" }).then(
      (answer) => answer.text(),
      () => "refused",
    );
  }, `${ours}/api/v1/tasks/${id}`);
  expect(read).toBe("refused");
  const headers = {
    Authorization: `Bearer ${workspace.token("stolen", "--role", "admin")}`,
    Origin: new URL(other.url()).origin,
  };
  expect((await context.request.post(`${ours}/api/v1/tasks/${id}/release`, { headers })).status()).toBe(403);
  expect(other.frames()[1]?.url()).not.toContain(ours);
  expect((workspace.run("task", "show", String(id)) as Task).state).toBe("held");
  site.close();
});

test("a device named <script> shows as text", async ({ page, workspace, open }) => {
  const names = ["<script>", "<img/src=x/onerror=alert(1)>", "a&b%41#?"];
  workspace.addDevices(names);
  workspace.holdUpgrade(".*", "<script>");
  await open("/");
  await page.getByRole("article").getByRole("link", { name: "<script>", exact: true }).click();
  await expect(heading(page)).toHaveText("<script> held");
  for (const name of names) {
    await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: "Network" }).click();
    await panel(page, "Devices").getByRole("link", { name }).click();
    await expect(heading(page)).toHaveText(`${name} held`);
  }
  await expect(page.locator("main script, main img")).toHaveCount(0);
});

test("it says when the connection drops, and catches up after", async ({ page, workspace, open }) => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const listen = `127.0.0.1:${(probe.address() as AddressInfo).port}`;
  await new Promise((closed) => probe.close(closed));
  const serve = async () => {
    workspace.start("serve", "--listen", listen);
    await expect
      .poll(() =>
        fetch(`http://${listen}/healthz`).then(
          ({ ok }) => ok,
          () => false,
        ),
      )
      .toBe(true);
  };
  await serve();
  workspace.addDevices(["r1"]);
  await open("/network", workspace.token("watcher", "--role", "viewer"));
  await expect(panel(page, "Devices")).toContainText("r1");

  workspace.run("stop");
  await expect(page.getByRole("alert")).toContainText("The connection to the server was lost");
  await expect(panel(page, "Devices")).toContainText("r1");

  await serve();
  workspace.addDevices(["r1", "r2"]);
  await expect(panel(page, "Devices")).toContainText("r2");
  await expect(page.getByRole("alert")).toBeHidden();
});
