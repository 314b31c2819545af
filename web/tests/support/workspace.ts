import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { expect } from "@playwright/test";

import type { Task } from "../../src/api/types";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
const program = process.env.INTERLOCK ?? join(root, "build/release/bin/interlock");
const env = { ...process.env, PATH: `/usr/bin:${process.env.PATH ?? ""}` };

/** A workspace of simulated devices that has the examples' files, driven through the real program. */
export class Workspace {
  private readonly parent = mkdtempSync(join(tmpdir(), "interlock-web-"));
  readonly folder = join(this.parent, "backbone");
  private readonly children: ChildProcess[] = [];

  constructor() {
    for (const examples of ["demo", "services"])
      cpSync(join(root, "examples", examples), this.folder, { recursive: true });
    this.run("init", ".", "--sim");
  }

  /** Runs a command that must exit with `status`, and gives its JSON. */
  expectStatus(status: number, ...words: string[]): unknown {
    const done = spawnSync(program, ["--json", ...words], { cwd: this.folder, env, encoding: "utf8" });
    expect(done.status, `interlock ${words.join(" ")}: ${done.stderr}`).toBe(status);
    return JSON.parse(done.stdout);
  }

  run(...words: string[]): unknown {
    return this.expectStatus(0, ...words);
  }

  /** Starts a command, and does not wait for it. */
  start(...words: string[]): void {
    this.children.push(spawn(program, words, { cwd: this.folder, env, stdio: "ignore" }));
  }

  write(name: string, text: string): string {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
    return name;
  }

  addDevices(names: string[]): void {
    this.run(
      "inventory",
      "import",
      this.write("devices.csv", `name\n${names.map((name) => `"${name}"`).join("\n")}`),
    );
  }

  /** dc1.core0, dc1.pod0.agg0, dc1.pod0.tor0 and so on, with their links. */
  addFatTree(k: number): void {
    const { stdout } = spawnSync("python3", [join(this.folder, "fat_tree.py"), String(k)], {
      env,
      encoding: "utf8",
    });
    this.run("inventory", "import", this.write("tree.clab.yml", stdout));
  }

  /** The 50 routers r00 to r49 of a Slim Fly, with that many layers deployed. */
  addFabric(layers: number): void {
    this.run("fabric", "generate", "slimfly", "--q", "5", "-o", "fabric.json");
    this.run("inventory", "import", "fabric.json");
    this.run("fabric", "route", "fabric.json", `--layers=${layers}`, "--rho=0.6", "-o", "routes.json");
    this.run("fabric", "deploy", "routes.json");
  }

  addServices(): void {
    this.run("inventory", "import", "inventory.csv");
    this.run("package", "load", "packages");
  }

  /** An upgrade of `pattern` whose optic test fails on `device`. */
  holdUpgrade(pattern: string, device: string): Task {
    this.run("sim", "fail", device, "optic_test");
    return this.expectStatus(4, "run", "upgrade.py", pattern, "9.2") as Task;
  }

  async untilTasks(state: string, count: number): Promise<void> {
    const open = () => (this.run("task", "list", "--open") as { tasks: Task[] }).tasks;
    await expect.poll(() => open().filter((task) => task.state === state).length).toBe(count);
  }

  /** What a simulated device itself shows. */
  device(name: string) {
    return this.run("sim", "show", name) as { drained: boolean; attributes: Record<string, unknown> };
  }

  signInLink(): string {
    return (this.run("ui", "--no-browser") as { url: string }).url;
  }

  token(name: string, ...options: string[]): string {
    return (this.run("token", "create", name, ...options) as { token: string }).token;
  }

  /** Ends the server at once, where `stop` would wait for the device calls that are running. */
  kill(): void {
    process.kill((this.run("status") as { pid: number }).pid, "SIGKILL");
  }

  close(): void {
    for (const child of this.children) child.kill("SIGKILL");
    spawnSync(program, ["stop"], { cwd: this.folder, env });
    rmSync(this.parent, { recursive: true, force: true });
  }
}
