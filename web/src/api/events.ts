// Follows the server's event stream: refreshes what is shown, and knows when the connection has dropped.

import { Cell } from "../cell";
import { send } from "./http";
import { cache, type Follows } from "./queries";
import type { Principal } from "./types";

const silenceLimit = 12_000; // The server sends a heartbeat every 5 s.
const retryDelay = 1500;
const shortestRest = 250;

/** When the connection dropped, or null while it is up. */
export const lostAt = new Cell<number | null>(null);

const pause = (milliseconds: number) => new Promise((resume) => setTimeout(resume, milliseconds));

const stale = new Set<Follows>();
let refreshing = false;

// Rests between rounds for longer than a round takes, so that open pages cannot crowd out a busy server's tasks.
async function refresh(...kinds: Follows[]): Promise<void> {
  for (const kind of kinds) stale.add(kind);
  if (refreshing) return;
  refreshing = true;
  while (stale.size > 0) {
    const due = new Set<unknown>(stale);
    stale.clear();
    const start = performance.now();
    // A request that is under way may have been answered before the event, so it is asked again.
    for (const query of cache.getQueryCache().findAll({ fetchStatus: "fetching" })) {
      if (due.has(query.queryKey[0])) stale.add(query.queryKey[0] as Follows);
    }
    await cache.invalidateQueries(
      { predicate: ({ queryKey }) => due.has(queryKey[0]) },
      { cancelRefetch: false },
    );
    await pause(Math.min(5000, Math.max(shortestRest, 3 * (performance.now() - start))));
  }
  refreshing = false;
}

// A browser opens only six connections to a server, so of the tabs that are hidden just one keeps its stream.
let keeper = false;
if ("locks" in navigator) {
  void navigator.locks.request("interlock.events", () => new Promise(() => (keeper = true)));
}
const wanted = () => keeper || !document.hidden;

async function listen(stop: AbortSignal): Promise<void> {
  const connection = new AbortController();
  const drop = () => connection.abort();
  let watchdog = setTimeout(drop, silenceLimit);
  stop.addEventListener("abort", drop);
  try {
    const { body } = await send("/events", { signal: connection.signal });
    if (!body) return;
    void (lostAt.get() ? refresh("tasks", "inventory", "nothing") : refresh("tasks", "inventory"));
    lostAt.set(null);
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let read = await reader.read(); !read.done && wanted(); read = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(drop, silenceLimit);
      const lines = (rest + read.value).split("\n");
      rest = lines.pop() ?? "";
      const events = lines.filter((line) => line.startsWith("event:"));
      if (events.length > 0) void refresh("tasks");
      // A token that is confined to a region is told only of tasks.
      const confined = cache.getQueryData<Principal>(["nothing", "/whoami"])?.region !== undefined;
      if (events.some((line) => confined || line.endsWith("inventory"))) void refresh("inventory");
    }
  } finally {
    clearTimeout(watchdog);
    stop.removeEventListener("abort", drop);
    drop();
  }
}

/** Follows the stream, through reconnections, until the function that it returns is called. */
export function followEvents(): () => void {
  const stop = new AbortController();
  const stopped = () => stop.signal.aborted;
  void (async () => {
    while (!stopped()) {
      if (wanted()) {
        await listen(stop.signal).catch(() => undefined);
        if (wanted() && !stopped()) lostAt.set(lostAt.get() ?? Date.now());
      }
      await pause(retryDelay);
    }
  })();
  return () => stop.abort();
}
