import { Cell, useCell } from "../cell";
import { clock, duration } from "../format";

const now = new Cell(Date.now());
setInterval(() => now.set(Date.now()), 1000);

/** The time, which renders the caller again each second. */
export function useNow(): number {
  return useCell(now);
}

export const Clock = ({ at }: { at: string }) => (
  <time dateTime={at} title={at}>
    {clock(at)}
  </time>
);

export function Since({ at }: { at: string }) {
  const elapsed = useNow() - Date.parse(at);
  return (
    <time dateTime={at} title={`Since ${clock(at)}`}>
      {elapsed < 1000 ? "0 s" : duration(elapsed)}
    </time>
  );
}
