// Where the user is. All that a view shows follows from its address, so any of it can be sent as a link.

import { Cell, useCell } from "./cell";

export type Parameters = Record<string, string | number | readonly string[] | null | undefined>;

const current = new Cell(new URL(location.href));
addEventListener("popstate", () => current.set(new URL(location.href)));

/** `path` with a query. Parameters that are empty are left out. */
export function address(path: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, given] of Object.entries(parameters)) {
    for (const value of [given ?? []].flat()) if (value !== "") query.append(name, String(value));
  }
  return query.toString() ? `${path}?${query.toString()}` : path;
}

export function go(to: string, how: "push" | "replace" = "push"): void {
  history[`${how}State`](null, "", to);
  current.set(new URL(location.href));
}

/** The present address with some parameters changed. */
export function amended(changes: Parameters): string {
  const { pathname, searchParams } = current.get();
  return address(pathname, { ...Object.fromEntries(searchParams), ...changes });
}

export function usePath(): string {
  return useCell(current).pathname;
}

/** Empty if it is absent. */
export function useParameter(name: string): string {
  return useCell(current).searchParams.get(name) ?? "";
}

// Names go in the query, where no slash or dot in them has a meaning.
export const taskAddress = (id: number) => `/tasks/${id}`;
export const deviceAddress = (name: string) => address("/network/device", { name });
export const serviceAddress = (path: string) => address("/services", { path });
