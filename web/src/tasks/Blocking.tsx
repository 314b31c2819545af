import type { Task } from "../api/types";
import { Empty } from "../parts/Notices";
import { Some } from "../parts/Some";
import { Since } from "../parts/Time";
import { waitersOf } from "./queue";
import { TaskBadge, TaskTitle } from "./TaskParts";

const deepest = 8;

interface Row {
  task: Task;
  depth: number;
}

// Each waiter goes once under each task that it waits for, but only its first row has its own waiters.
function rowsOf(tasks: Task[]): Row[] {
  const waiters = waitersOf(tasks);
  const roots = tasks.filter((task) => !task.waits_for?.length && (waiters.has(task.id) || task.waits_for));
  const pending = roots.map((task) => ({ task, depth: 0 })).reverse();
  const rows: Row[] = [];
  for (let row = pending.pop(); row; row = pending.pop()) {
    rows.push(row);
    for (const task of waiters.get(row.task.id)?.reverse() ?? [])
      pending.push({ task, depth: row.depth + 1 });
    waiters.delete(row.task.id);
  }
  return rows;
}

export function Blocking({ tasks }: { tasks: Task[] }) {
  const rows = rowsOf(tasks);
  if (rows.length === 0) return <Empty title="No task waits for another" />;
  return (
    <div className="scroll">
      <Some of={rows}>
        {({ task, depth }, index) => (
          <div key={index} className="row branch" style={{ paddingLeft: 14 + 20 * Math.min(depth, deepest) }}>
            {depth > 0 && <span className="elbow" role="img" aria-label="blocks" />}
            <TaskTitle task={task} />
            {task.rule && <code>{task.rule}</code>}
            <span className="dim end">
              <Since at={task.created} />
            </span>
            <TaskBadge task={task} />
          </div>
        )}
      </Some>
    </div>
  );
}
