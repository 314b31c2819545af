import { test as base, expect, type Page } from "@playwright/test";

import { Workspace } from "./workspace";

export { expect };

interface Fixtures {
  workspace: Workspace;
  /** Signs in as `interlock ui` does, or else with a token, and lands on `path`. */
  open: (path: string, token?: string) => Promise<void>;
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern to learn what a fixture needs.
  workspace: async ({}, provide) => {
    const workspace = new Workspace();
    await provide(workspace);
    workspace.close();
  },

  // Any test also fails if the page throws, breaks its security policy or asks another server for anything.
  open: async ({ page, workspace }, provide) => {
    const faults: string[] = [];
    const origins = new Set<string>();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()),
    );
    page.on("request", (request) => origins.add(new URL(request.url()).origin));

    await provide(async (path, token) => {
      const link = new URL(workspace.signInLink());
      await page.goto(`${link.origin}${path}${token ? "" : link.hash}`);
      if (token) {
        await page.getByLabel("Token").fill(token);
        await page.keyboard.press("Enter");
      }
      await expect(page.getByRole("navigation", { name: "Views" })).toBeVisible();
    });
    expect(faults).toEqual([]);
    expect(origins.size).toBeLessThanOrEqual(1);
  },
});

export const panel = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

export const heading = (page: Page) => page.getByRole("heading", { level: 1 });

/** Presses a button that asks first, and then the dialog's own. */
export async function confirm(page: Page, button: string, answer: string): Promise<void> {
  await page.getByRole("button", { name: button }).click();
  await page.getByRole("dialog").getByRole("button", { name: answer, exact: true }).click();
}
