// What the views read, cached and kept fresh.

import { keepPreviousData, QueryClient, useMutation, useQuery } from "@tanstack/react-query";

import { address, type Parameters } from "../address";
import { ask } from "./http";
import { token } from "./session";
import type { Overview, Principal, Task } from "./types";

/** The events after which an answer is stale: any, only commits to the inventory, or none. */
export type Follows = "tasks" | "inventory" | "nothing";

// The event stream says when to ask again, and when the server is back. The browser's idea of being online
// says nothing about a server on loopback.
export const cache = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: "always", refetchOnWindowFocus: false, gcTime: 60_000 },
    mutations: { networkMode: "always" },
  },
});
token.subscribe(() => cache.clear());

interface Options {
  follows?: Follows;
  enabled?: boolean;
  /** Milliseconds between requests, for what changes with no event. */
  every?: number | false;
  /** Goes on showing the last answer while that to other parameters loads. */
  smooth?: boolean;
}

export function useApi<T>(path: string, parameters: Parameters = {}, options: Options = {}) {
  const target = address(path, parameters);
  return useQuery({
    queryKey: [options.follows ?? "tasks", target],
    queryFn: ({ signal }) => ask<T>(target, { signal }),
    enabled: options.enabled,
    refetchInterval: options.every,
    placeholderData: options.smooth ? keepPreviousData : undefined,
  });
}

/** A POST that the user asks for. All that is shown is loaded again after it. */
export function useAction<T>(path: string) {
  return useMutation({
    mutationFn: (body: object) => ask<T>(path, { body }),
    onSettled: () => void cache.invalidateQueries(),
  });
}

export const usePrincipal = () => useApi<Principal>("/whoami", {}, { follows: "nothing" }).data;

export function useMayOperate(): boolean {
  const role = usePrincipal()?.role;
  return role === "operator" || role === "admin";
}

export const useOverview = () => useApi<Overview>("/overview", {}, { every: 15_000 });

export const useOpenTasks = () => useApi<{ tasks: Task[] }>("/tasks", { open: "true" });
