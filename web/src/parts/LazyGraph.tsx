import { lazy, Suspense } from "react";

import type { GraphProps } from "./Graph";

const Graph = lazy(() => import("./Graph"));

/** A Graph whose library loads after the rest of the view is usable. */
export function LazyGraph(props: GraphProps) {
  return (
    <Suspense fallback={<div className="graph" aria-busy="true" />}>
      <Graph {...props} />
    </Suspense>
  );
}
