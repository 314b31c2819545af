import type { Task } from "../api/types";
import { clock, duration } from "../format";
import { toneOf } from "../parts/Badge";
import { Some } from "../parts/Some";
import { useNow } from "../parts/Time";
import { TaskBadge, TaskTitle } from "./TaskParts";

// Any less before its first lock is just a script starting.
const shortestWait = 1000;

/** When a task began, got its first lock and ended. The present stands in for what is still to come. */
function momentsOf(task: Task, now: number) {
  const start = Date.parse(task.created);
  const end = task.ended
    ? Date.parse(task.ended)
    : Math.max(now, start, Date.parse(task.locked ?? task.created));
  const unlocked = task.state === "waiting" || task.failure?.kind === "refused" ? end : start;
  return { start, locked: task.locked ? Date.parse(task.locked) : unlocked, end };
}

// Tasks last from milliseconds to days, so each gap between two moments is as wide as its logarithm. Order and
// overlap stay true. Gives each moment's place, in percent.
function scaleOf(moments: number[]): Map<number, number> {
  const sorted = [...new Set(moments)].sort((a, b) => a - b);
  let width = 0;
  const offsets = sorted.map(
    (moment, index) => (width += Math.log1p((moment - (sorted[index - 1] ?? moment)) / 200)),
  );
  return new Map(sorted.map((moment, index) => [moment, (100 * (offsets[index] ?? 0)) / (width || 1)]));
}

function Axis({ scale }: { scale: Map<number, number> }) {
  const ticks: [number, number][] = [];
  for (const [moment, place] of scale) {
    const [last, lastPlace] = ticks.at(-1) ?? [0, -Infinity];
    if (place >= lastPlace + 24 && place < 84 && clock(moment) !== clock(last)) ticks.push([moment, place]);
  }
  return (
    <div className="lane axis">
      {ticks.map(([moment, place]) => (
        <span key={moment} style={{ left: `${place}%` }}>
          {clock(moment)}
        </span>
      ))}
    </div>
  );
}

export function Timeline({ tasks }: { tasks: Task[] }) {
  const now = useNow();
  const rows = tasks.map((task) => ({ task, ...momentsOf(task, now) }));
  const scale = scaleOf(rows.flatMap(({ start, locked, end }) => [start, locked, end]));
  const span = (from: number, to: number) => ({
    left: `${scale.get(from) ?? 0}%`,
    width: `${(scale.get(to) ?? 0) - (scale.get(from) ?? 0)}%`,
  });

  return (
    <div className="timeline">
      <div className="row head">
        <span>Task</span>
        <span>State</span>
        <span className="wide-only">By</span>
        <Axis scale={scale} />
        <span className="figure">Waited</span>
        <span className="figure">Held locks</span>
      </div>
      <Some of={rows} first={100}>
        {({ task, start, locked, end }) => (
          <div key={task.id} className="row">
            <TaskTitle task={task} />
            <TaskBadge task={task} />
            <span className="dim clip wide-only">{task.user}</span>
            <div className="lane" title={`${clock(start)} to ${task.ended ? clock(end) : "now"}`}>
              <i
                className={task.state === "waiting" || locked - start >= shortestWait ? "waited" : "lead"}
                style={span(start, locked)}
              />
              {(task.locked || locked === start) && (
                <i className={toneOf(task.state)} style={span(locked, end)} />
              )}
            </div>
            <span className="figure dim">{locked - start >= shortestWait && duration(locked - start)}</span>
            <span className="figure dim">{task.locked && duration(end - locked)}</span>
          </div>
        )}
      </Some>
      <footer className="legend">
        <span>
          <i className="waited" /> waiting for a lock
        </span>
        <span>
          <i className="plain" /> holding locks, coloured by state
        </span>
        <span>Long stretches of time are compressed.</span>
      </footer>
    </div>
  );
}
