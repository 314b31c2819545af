import { type ReactNode, useId } from "react";

import { number } from "../format";

interface PageProps {
  /** For the browser's tab, and the heading unless there is another. */
  title: string;
  heading?: ReactNode;
  above?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, heading, above, actions, children }: PageProps) {
  return (
    <>
      <title>{`${title} · Interlock`}</title>
      <header className="page-head">
        <div>
          {above && <div className="above">{above}</div>}
          <h1>{heading ?? title}</h1>
        </div>
        {actions && <div className="line">{actions}</div>}
      </header>
      {children}
    </>
  );
}

interface PanelProps {
  title: string;
  count?: number;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Panel({ title, count, actions, children }: PanelProps) {
  const id = useId();
  return (
    <section className="panel" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {count !== undefined && <span className="dim">{number(count)}</span>}
        {actions && <div className="line">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

/** Names with values. Those with nothing to say are left out. */
export function Facts({ of }: { of: [string, ReactNode][] }) {
  return (
    <dl className="facts">
      {of
        .filter(([, value]) => value !== undefined && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
