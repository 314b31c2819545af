import { type ReactNode, useState } from "react";

import { useParameter } from "../address";
import { useApi } from "../api/queries";
import type { Attempt, CountedStep, Outcome, Step, Task } from "../api/types";
import { countOf, number, plain } from "../format";
import { AddressInput } from "../parts/AddressInput";
import { Badge } from "../parts/Badge";
import { Icon } from "../parts/Icon";
import { DeviceLink } from "../parts/Link";
import { Empty, Loaded } from "../parts/Notices";
import { Panel } from "../parts/Page";
import { Pager } from "../parts/Pager";
import { Clock } from "../parts/Time";
import { ChangeDiff, TextDiff } from "./Diff";

const byWeight: Outcome[] = ["failed", "unknown", "changed", "unchanged", "not-attempted"];

function AttemptRow({ attempt }: { attempt: Attempt }) {
  return (
    <div className="attempt">
      <DeviceLink name={attempt.name} />
      <div>
        <Badge state={attempt.outcome} />
      </div>
      <div>
        {attempt.message && <p>{attempt.message}</p>}
        {attempt.commands && <TextDiff text={attempt.commands} />}
        {attempt.output && <TextDiff text={attempt.output} />}
      </div>
    </div>
  );
}

/** What a step did to each device: its edits to the store, or its commands and their outcome. */
export function StepDetail({ step }: { step: Step }) {
  const edited = new Set(step.changes.map(({ device }) => device));
  const says = (attempt: Attempt) => attempt.commands ?? attempt.message ?? attempt.output;
  const attempts = step.devices.filter((attempt) => says(attempt) ?? !edited.has(attempt.name));
  return (
    <>
      {attempts.map((attempt) => (
        <AttemptRow key={attempt.name} attempt={attempt} />
      ))}
      {step.changes.map((change, index) => (
        <div key={index} className="attempt">
          {change.device ? (
            <DeviceLink name={change.device} />
          ) : (
            <code>{change.link ?? change.resource}</code>
          )}
          <span className="dim">
            {{ add: "added", update: "in the store", remove: "removed" }[change.change]}
          </span>
          <ChangeDiff change={change} />
        </div>
      ))}
    </>
  );
}

export function StepName({ step }: { step: Step }) {
  const given = Object.entries(step.arguments).map(([name, value]) => `${name}=${plain(value)}`);
  const words = step.op === "set" && given.length === 0 ? Object.keys(step.changes[0]?.after ?? {}) : given;
  return (
    <span className="clip">
      <b className="mono">{step.op}</b> <code className="dim">{words.join(" ")}</code>{" "}
      <span className="dim">
        {step.undoes !== undefined && `undoes step ${step.undoes} `}
        {step.by && `by ${step.by}`}
      </span>
    </span>
  );
}

/** A row that unfolds. Its content is rendered only while it is open. */
export function Fold({
  summary,
  open,
  children,
}: {
  summary: ReactNode;
  open: boolean;
  children: ReactNode;
}) {
  const [chosen, setChosen] = useState<boolean>();
  const unfolded = chosen ?? open;
  return (
    <details className="fold" open={unfolded}>
      <summary
        className="row"
        data-row
        onClick={(event) => {
          if (event.target instanceof Element && event.target.closest("a")) return;
          event.preventDefault();
          setChosen(!unfolded);
        }}
      >
        <Icon name="next" />
        {summary}
      </summary>
      {unfolded && <div className="unfolded">{children}</div>}
    </details>
  );
}

function StepRow({ step, open }: { step: CountedStep; open: boolean }) {
  const left = Math.max(step.device_count - step.devices.length, step.change_count - step.changes.length);
  const outcomes = step.role === "settle" ? [] : byWeight.filter((outcome) => step.outcomes[outcome]);
  const summary = (
    <>
      <span className="ordinal">{step.step}</span>
      <StepName step={step} />
      <span className="line end">
        {outcomes.map((outcome) => (
          <Badge key={outcome} state={outcome}>
            {number(step.outcomes[outcome] ?? 0)} {outcome.replace("-", " ")}
          </Badge>
        ))}
        {outcomes.length === 0 && (
          <span className="dim">
            {step.change_count > 0
              ? countOf(step.change_count, "change")
              : countOf(step.device_count, "device")}
          </span>
        )}
      </span>
      <span className="dim wide-only">
        <Clock at={step.at} />
      </span>
    </>
  );
  return (
    <Fold summary={summary} open={open || step.outcomes.failed !== undefined}>
      <StepDetail step={step} />
      {left > 0 && <p className="dim">And {number(left)} more. Filter by device to see any of them.</p>}
    </Fold>
  );
}

export function TaskSteps({ task }: { task: Task }) {
  const device = useParameter("device");
  // An ended task never changes, and a large one's journal is dear to read.
  const steps = useApi<{ steps: CountedStep[]; next?: number }>(
    `/tasks/${task.id}/steps`,
    { containing: device, from: useParameter("from") },
    { smooth: true, follows: task.ended ? "nothing" : "tasks" },
  );
  return (
    <Panel title="Steps" actions={<AddressInput parameter="device" label="Filter by device" resets="from" />}>
      <Loaded query={steps}>
        {({ steps, next }) => (
          <>
            {steps.map((step) => (
              <StepRow key={step.step} step={step} open={device !== ""} />
            ))}
            {steps.length === 0 && (
              <Empty title={device ? "No step concerns such a device" : "It has taken no step"} />
            )}
            <Pager parameter="from" next={next} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
