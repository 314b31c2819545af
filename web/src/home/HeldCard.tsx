import { taskAddress } from "../address";
import type { Task } from "../api/types";
import { countOf, sentence } from "../format";
import { DeviceNames, Link } from "../parts/Link";
import { Facts } from "../parts/Page";
import { Since } from "../parts/Time";
import { Progress, TaskBadge, TaskTitle } from "../tasks/TaskParts";

const mostUndos = 8;

function WayBackInBrief({ task }: { task: Task }) {
  if (task.progress) return <Progress task={task} />;
  const devices = new Set(task.rollback.flatMap((undo) => undo.devices)).size;
  const ops = task.rollback.slice(0, mostUndos).map(({ op }) => op);
  return (
    <>
      <code>{[...ops, ...(task.rollback.length > mostUndos ? ["…"] : [])].join(" → ")}</code>{" "}
      <span className="dim">
        {devices > 0 ? `on ${countOf(devices, "device")}` : "Nothing is left to undo"}
      </span>
    </>
  );
}

/** Which task is stuck, why, and what the way back is. */
export function HeldCard({ task, blocks }: { task: Task; blocks: number }) {
  const failed = [...new Set(task.failures.map(({ device }) => device))];
  return (
    <article className="panel held bad" aria-label={`Held task ${task.id}`}>
      <header>
        <TaskBadge task={task} />
        <TaskTitle task={task} />
        <span className="dim end">
          {task.user} · <Since at={task.created} />
        </span>
      </header>
      <div className="body">
        <Facts
          of={[
            ["Why", task.failure && sentence(task.failure.message)],
            ["Where", failed.length > 0 && <DeviceNames names={failed} />],
            ["Way back", <WayBackInBrief task={task} />],
            [
              "No way back",
              task.irreversible.length > 0 && <code>{task.irreversible.map(({ op }) => op).join(", ")}</code>,
            ],
            ["Last rollback", task.setback && sentence(task.setback)],
            ["Blocks", blocks > 0 && countOf(blocks, "waiting task")],
          ]}
        />
        <Link to={taskAddress(task.id)} className="button primary">
          Review
        </Link>
      </div>
    </article>
  );
}
