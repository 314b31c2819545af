import { useApi } from "../api/queries";
import type { Component, Instance, QueuedAction, Wait } from "../api/types";
import { clock, countOf, sentence } from "../format";
import { Badge, toneOf } from "../parts/Badge";
import { Icon } from "../parts/Icon";
import { DeviceNames } from "../parts/Link";
import { Loaded, Notice } from "../parts/Notices";
import { Panel } from "../parts/Page";
import { Some } from "../parts/Some";
import { WaitRow } from "./WaitRow";

function ComponentRow({ component, wait }: { component: Component; wait?: Wait }) {
  return (
    <div className="row component" role="group" aria-label={component.name}>
      <div>
        <b>{component.name}</b>{" "}
        {component.type !== component.name && <span className="dim">{component.type}</span>}{" "}
        {component.back_track && (
          <Badge state="back-tracking">← backtracking{component.goal && ` to ${component.goal}`}</Badge>
        )}
      </div>
      <ol className="states">
        {component.states.map(({ name, status, when, post_action_status }) => {
          const awaited = wait?.state === name && status !== "failed";
          return (
            <li
              key={name}
              className={awaited ? "wait" : toneOf(status)}
              title={when && `Reached at ${clock(when)}`}
            >
              <span className="stop" role="img" aria-label={status}>
                {status === "reached" && <Icon name="tick" />}
                {status === "failed" && <Icon name="cross" />}
              </span>
              {name}
              <small className="dim">{post_action_status?.replaceAll("-", " ")}</small>
            </li>
          );
        })}
      </ol>
    </div>
  );
}

function Actions({ actions }: { actions: QueuedAction[] }) {
  if (actions.length === 0) return null;
  return (
    <Panel title="Queued actions" count={actions.length}>
      <Some of={actions}>
        {({ id, action, status, attempts, error }) => (
          <div key={id} className="row wrap">
            <b className="mono">{action}</b>
            {error}
            <span className="dim end">{countOf(attempts, "attempt")}</span>
            <Badge state={status} />
          </div>
        )}
      </Some>
    </Panel>
  );
}

/** One instance: where each component stands, and what it waits on. */
export function ServicePlan({ path }: { path: string }) {
  const live = { follows: "inventory" } as const;
  const plan = useApi<Instance & { components: Component[] }>("/services/plan", { path }, live);
  const why = useApi<{ waits: Wait[]; actions: QueuedAction[] }>("/services/why", { path }, live).data;
  const written = useApi<{ devices: Record<string, unknown> }>(
    "/services/modifications",
    { path },
    live,
  ).data;
  const devices = Object.keys(written?.devices ?? {});
  // That `self` waits for the others goes without saying, unless nothing else waits.
  const waits = why?.waits.filter(({ on }) => on !== "components" || why.waits.length === 1) ?? [];

  return (
    <Loaded query={plan}>
      {({ status, zombie, error, components }) => (
        <>
          <Panel title={path} actions={<Badge state={status} />}>
            {zombie && (
              <Notice tone="drain" title="It has been deleted, and is a zombie until its components are gone">
                <span>
                  <code>interlock service resurrect</code> brings it back, and <code>force-back-track</code>{" "}
                  takes its output off without waiting.
                </span>
              </Notice>
            )}
            {error && (
              <Notice tone="bad" title="Its last stage failed">
                {sentence(error)}
              </Notice>
            )}
            <Some of={components}>
              {(component) => (
                <ComponentRow
                  key={`${component.type} ${component.name}`}
                  component={component}
                  wait={waits.find((wait) => wait.component === component.name)}
                />
              )}
            </Some>
            {components.length === 0 && (
              <p className="row dim">It has no plan: it is applied whole, in one task.</p>
            )}
            {devices.length > 0 && (
              <p className="row">
                <span className="dim">Configures</span> <DeviceNames names={devices} most={12} />
              </p>
            )}
          </Panel>
          {waits.length > 0 && (
            <Panel title="What it waits on">
              <Some of={waits}>{(wait, index) => <WaitRow key={index} wait={wait} />}</Some>
            </Panel>
          )}
          <Actions actions={why?.actions ?? []} />
        </>
      )}
    </Loaded>
  );
}
