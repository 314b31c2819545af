// Small pieces that say the same of a task wherever it is listed.

import { taskAddress } from "../address";
import type { Claim, Task } from "../api/types";
import { number } from "../format";
import { Badge } from "../parts/Badge";
import { DeviceNames, Link, TaskLink } from "../parts/Link";

export function TaskTitle({ task }: { task: Pick<Task, "id" | "name"> & { arguments?: string[] } }) {
  const words = task.arguments?.slice(0, 8).join(" ");
  return (
    <Link to={taskAddress(task.id)} className="task-title clip" title={words} data-row>
      <span className="dim">#{task.id}</span> <b>{task.name}</b> <code className="dim">{words}</code>
    </Link>
  );
}

/** A dry run that went through ends as aborted, which would read as a failure. */
export function TaskBadge({ task }: { task: Task }) {
  if (task.state === "held" && task.progress) return <Badge state="running">rolling back</Badge>;
  return <Badge state={task.dry_run && task.state === "aborted" && !task.failure ? "dry run" : task.state} />;
}

export function Region({ claim }: { claim: Claim }) {
  if (claim.pattern !== undefined) return <code>{claim.pattern}</code>;
  return <DeviceNames names={claim.names ?? []} total={claim.count} most={3} />;
}

export function WaitsFor({ task }: { task: Task }) {
  const others = task.waits_for ?? [];
  return (
    <span>
      Waits
      {task.rule && (
        <>
          {" "}
          on the rule <code>{task.rule}</code>
        </>
      )}
      {others.length > 0 ? " for " : task.rule ? "" : " for its turn"}
      {others.slice(0, 3).map((other, index) => (
        <span key={other.id}>
          {index > 0 && ", "}
          <TaskLink id={other.id} /> {others.length === 1 && other.name} <Badge state={other.state} />
        </span>
      ))}
      {others.length > 3 && ` and ${number(others.length - 3)} more`}
    </span>
  );
}

export function Progress({ task: { progress } }: { task: Task }) {
  if (!progress) return <span>Its script is running</span>;
  return (
    <span className="line">
      <progress value={progress.done} max={progress.total} aria-label={progress.op} />
      <span>
        <code>{progress.op}</code> {number(progress.done)} of {number(progress.total)}
      </span>
    </span>
  );
}
