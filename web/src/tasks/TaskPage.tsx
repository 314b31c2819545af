import { useApi, useOpenTasks } from "../api/queries";
import type { Task } from "../api/types";
import { countOf, duration, sentence } from "../format";
import { DeviceNames, Link, TaskLink } from "../parts/Link";
import { Loaded, Notice } from "../parts/Notices";
import { Facts, Page, Panel } from "../parts/Page";
import { Some } from "../parts/Some";
import { Clock, Since } from "../parts/Time";
import { CancelButton } from "./CancelButton";
import { stuckBehind, waitersOf } from "./queue";
import { TaskSteps } from "./Steps";
import { Progress, Region, TaskBadge, TaskTitle, WaitsFor } from "./TaskParts";
import { WayBack } from "./WayBack";

function Situation({ task }: { task: Task }) {
  return (
    <>
      {task.failure && (
        <Notice tone={task.state === "held" ? "bad" : "plain"} title={sentence(task.failure.message)}>
          {task.state === "held" && "It keeps its locks until somebody rolls it back or releases it."}
          {task.state === "aborted" && "It changed nothing."}
          {task.state === "rolled-back" && "Its devices are back as they were."}
        </Notice>
      )}
      {task.setback && (
        <Notice tone="bad" title="Its last rollback stopped">
          {sentence(task.setback)}
        </Notice>
      )}
      {task.waits_for && (
        <Notice tone="wait">
          <WaitsFor task={task} />
        </Notice>
      )}
      {task.progress && (
        <Notice tone="busy">
          <Progress task={task} />
        </Notice>
      )}
    </>
  );
}

function About({ task }: { task: Task }) {
  const { created, locked, ended } = task;
  return (
    <Panel title="About">
      <Facts
        of={[
          ["By", task.user],
          ["Arguments", task.arguments.length > 0 && <code>{task.arguments.slice(0, 20).join(" ")}</code>],
          ["Began", <Clock at={created} />],
          ["Waited", locked && duration(Date.parse(locked) - Date.parse(created))],
          ended ? ["Ended", <Clock at={ended} />] : ["Open for", <Since at={created} />],
          ["Dry run", task.dry_run && "yes"],
          ["Urgent", task.urgent && "yes"],
          ["Overrides rules", task.override_rules],
          ["Retry of", task.retry_of && <TaskLink id={task.retry_of} />],
          ["Takes over from", task.takes_over && <TaskLink id={task.takes_over} />],
          ["Gave up on", task.tolerated && <DeviceNames names={task.tolerated} />],
        ]}
      />
    </Panel>
  );
}

function Locks({ task }: { task: Task }) {
  if (task.locks.length === 0) return null;
  return (
    <Panel title="Locks">
      <Some of={task.locks} first={8}>
        {(claim, index) => (
          <div key={index} className="row">
            <Region claim={claim} />
            <span className="dim end">{claim.mode === "shared" ? "read" : "write"}</span>
          </div>
        )}
      </Some>
    </Panel>
  );
}

function Blocked({ id }: { id: number }) {
  const stuck = stuckBehind(id, waitersOf(useOpenTasks().data?.tasks ?? []));
  if (stuck.length === 0) return null;
  return (
    <Panel title={`Blocks ${countOf(stuck.length, "task")}`}>
      <Some of={stuck} first={8}>
        {(task) => (
          <div key={task.id} className="row">
            <TaskTitle task={task} />
            <span className="dim end">{task.user}</span>
          </div>
        )}
      </Some>
    </Panel>
  );
}

export function TaskPage({ id }: { id: number }) {
  return (
    <Loaded query={useApi<Task>(`/tasks/${id}`)}>
      {(task) => (
        <Page
          title={`#${id} ${task.name}`}
          above={<Link to="/tasks">Tasks</Link>}
          heading={
            <>
              <span className="dim">#{id}</span> {task.name} <TaskBadge task={task} />
            </>
          }
          actions={<CancelButton task={task} />}
        >
          <div className="columns">
            <div className="stack">
              <Situation task={task} />
              {task.state === "held" && <WayBack task={task} />}
              <TaskSteps task={task} />
            </div>
            <div className="stack">
              <About task={task} />
              <Blocked id={id} />
              <Locks task={task} />
            </div>
          </div>
        </Page>
      )}
    </Loaded>
  );
}
