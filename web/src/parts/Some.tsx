import { type ReactNode, useState } from "react";

import { number } from "../format";

interface Props<T> {
  of: readonly T[];
  first?: number;
  children: (item: T, index: number) => ReactNode;
}

/** The start of a list that may be very long, and a button for more. */
export function Some<T>({ of, first = 20, children }: Props<T>) {
  const [shown, setShown] = useState(first);
  return (
    <>
      {of.slice(0, shown).map(children)}
      {of.length > shown && (
        <button type="button" className="more" onClick={() => setShown(shown + Math.max(50, shown))}>
          Show more ({number(of.length - shown)} left)
        </button>
      )}
    </>
  );
}
