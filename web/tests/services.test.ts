import { expect, panel, test } from "./support/fixtures";

test("a service shows what it waits on, backtracks, and owns configuration", async ({
  page,
  workspace,
  open,
}) => {
  const verify = (route: string) =>
    workspace.run("config", "set", `/circuit[name='c1']/route[name='${route}']/verified`, "true");
  workspace.addServices();
  workspace.run("config", "merge", "circuit-north.json");
  await open("/services");
  await expect(panel(page, "What it waits on")).toContainText(
    /north waits for a pre-condition.*false.*verified/,
  );

  verify("north");
  await expect(panel(page, "Instances").getByRole("link", { name: "c1" })).toContainText("ready");
  await expect(
    page.getByRole("group", { name: "north" }).getByRole("img", { name: "not-reached" }),
  ).toHaveCount(0);

  workspace.run("config", "replace", "circuit-south.json");
  await expect(page.getByRole("group", { name: "north" })).toContainText("backtracking");

  await page.getByRole("link", { name: "pe3" }).click();
  await expect(panel(page, "Configuration").getByRole("link").first()).toHaveText(
    "/circuit:circuit[name='c1']",
  );
});

test("a deleted service that cannot go yet is a zombie", async ({ page, workspace, open }) => {
  workspace.write(
    "lease/src/yang/lease.yang",
    `module lease {
      yang-version 1.1; namespace "urn:lease"; prefix l; import tailf-ncs { prefix ncs; }
      ncs:plan-outline outline {
        ncs:component-type "ncs:self" {
          ncs:state "ncs:init" { ncs:delete { ncs:pre-condition { ncs:monitor "$SERVICE" { ncs:trigger-expr "idle = 'true'"; } } } }
          ncs:state "ncs:ready";
        }
      }
      ncs:service-behavior-tree lease {
        ncs:plan-outline-ref outline;
        ncs:selector { ncs:create-component "'self'" { ncs:component-type-ref "ncs:self"; } }
      }
      list lease {
        key name; uses ncs:service-data; uses ncs:nano-plan-data; ncs:servicepoint lease;
        leaf name { type string; } leaf idle { type boolean; config false; }
      }
    }`,
  );
  workspace.run("package", "load", "lease");
  workspace.run("config", "merge", workspace.write("lease.json", '{"lease:lease": [{"name": "a"}]}'));
  workspace.run("config", "delete", "/lease[name='a']");
  await open("/");
  await panel(page, "Services in trouble").getByRole("link", { name: "zombie" }).click();
  await expect(page.getByRole("status")).toContainText("is a zombie");
  await expect(panel(page, "What it waits on")).toContainText(/to leave init.*idle = 'true'/);
});
