import type { ReactNode } from "react";

/** Each is a class that sets the colours --tone and --tint. */
export type Tone = "bad" | "wait" | "busy" | "good" | "drain" | "plain";

const words: Record<Tone, string[]> = {
  bad: ["held", "failed", "broken", "unsolvable", "stopped", "over-budget"],
  wait: ["waiting", "unknown", "drifted", "out-of-sync", "released", "back-tracking", "queued"],
  busy: ["running", "locked", "solved"],
  good: ["committed", "changed", "ready", "reached", "holds", "within-budget"],
  drain: ["drained", "zombie", "rolled-back"],
  plain: [],
};

/** The colour of a state, which is the same wherever it appears. */
export function toneOf(state: string): Tone {
  return (Object.keys(words) as Tone[]).find((tone) => words[tone].includes(state)) ?? "plain";
}

export const wordsOf = (state: string) => state.replace(/^(back|un)-/, "$1").replaceAll("-", " ");

export function Badge({ state, children }: { state: string; children?: ReactNode }) {
  return <span className={`badge ${toneOf(state)}`}>{children ?? wordsOf(state)}</span>;
}
