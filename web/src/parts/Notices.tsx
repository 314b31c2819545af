import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { ApiError } from "../api/http";
import { sentence } from "../format";
import type { Tone } from "./Badge";

export function Notice({ tone, title, children }: { tone: Tone; title?: string; children?: ReactNode }) {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {title && <b>{title}</b>}
      {children}
    </div>
  );
}

/** The server's message. One of several lines has a caret, which must line up. */
export function Problem({ error }: { error: Error | null }) {
  if (!error) return null;
  return (
    <Notice tone="bad">
      {error.message.includes("\n") ? <pre>{error.message}</pre> : sentence(error.message)}
    </Notice>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <b>{title}</b>
      {children && <p>{children}</p>}
    </div>
  );
}

export const Loading = () => (
  <div className="empty loading" aria-busy="true">
    Loading…
  </div>
);

/** A query's answer, once there is one. The last answer stays in view while the server is out of reach. */
export function Loaded<T>({
  query,
  children,
}: {
  query: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}) {
  const offline = query.error instanceof ApiError && query.error.kind === "offline";
  if (query.data !== undefined && (!query.error || offline)) return children(query.data);
  if (query.error instanceof ApiError && query.error.kind === "forbidden") {
    return <Empty title="Not for this token">{sentence(query.error.message)}</Empty>;
  }
  return query.error ? <Problem error={query.error} /> : <Loading />;
}
