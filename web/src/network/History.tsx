import { useEffect, useRef } from "react";

import { ApiError } from "../api/http";
import { useApi } from "../api/queries";
import type { Device, Step, TaskState } from "../api/types";
import { Badge } from "../parts/Badge";
import { Empty, Loaded } from "../parts/Notices";
import { Panel } from "../parts/Page";
import { Some } from "../parts/Some";
import { Clock } from "../parts/Time";
import { Fold, StepDetail, StepName } from "../tasks/Steps";
import { TaskTitle } from "../tasks/TaskParts";

interface Entry {
  task: number;
  name: string;
  user: string;
  state: TaskState;
  created: string;
  steps: Step[];
}

function EntryRow({ entry, open }: { entry: Entry; open: boolean }) {
  const summary = (
    <>
      <TaskTitle task={{ id: entry.task, name: entry.name }} />
      <span className="dim end wide-only">
        {entry.user} · <Clock at={entry.created} />
      </span>
      <span className="state">
        <Badge state={entry.state} />
      </span>
    </>
  );
  return (
    <Fold summary={summary} open={open}>
      {entry.steps.map((step) => (
        <div key={step.step} className="episode">
          <StepName step={step} />
          <div>{step.role !== "settle" && <StepDetail step={step} />}</div>
        </div>
      ))}
    </Fold>
  );
}

/** The tasks that wrote to a device, newest first. A device that has been removed still has them. */
export function History({ name, device }: { name: string; device?: Device }) {
  // It is dear to work out in a large fleet, so it follows this device rather than every task.
  const query = useApi<{ history: Entry[] }>(
    `/devices/${encodeURIComponent(name)}/history`,
    {},
    { follows: "nothing", every: 20_000 },
  );
  const { refetch } = query;
  const last = useRef(device);
  useEffect(() => {
    if (last.current && last.current !== device) void refetch();
    last.current = device;
  }, [device, refetch]);

  if (query.error instanceof ApiError && query.error.kind === "not-found") return null;
  return (
    <Panel title="History" count={query.data?.history.length}>
      <Loaded query={query}>
        {({ history }) => (
          <>
            <Some of={history.toReversed()}>
              {(entry, index) => <EntryRow key={entry.task} entry={entry} open={index === 0} />}
            </Some>
            {history.length === 0 && <Empty title="No task has written to it" />}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
