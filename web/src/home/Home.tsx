import { address } from "../address";
import { useApi, useOpenTasks, useOverview } from "../api/queries";
import type { Overview, Rule, Task } from "../api/types";
import { countOf, number } from "../format";
import { toneOf } from "../parts/Badge";
import { Link } from "../parts/Link";
import { Empty, Loaded } from "../parts/Notices";
import { Page, Panel } from "../parts/Page";
import { Some } from "../parts/Some";
import { Clock, Since } from "../parts/Time";
import { stuckBehind, waitersOf } from "../tasks/queue";
import { Progress, TaskBadge, TaskTitle, WaitsFor } from "../tasks/TaskParts";
import { DriftPanel } from "./DriftPanel";
import { HeldCard } from "./HeldCard";
import { RulesPanel } from "./RulesPanel";
import { TroubledServices } from "./TroubledServices";

function Figure({ label, state, value, to }: { label: string; state: string; value?: number; to: string }) {
  return (
    <Link to={to} className={`figure-tile ${value ? toneOf(state) : "nil"}`}>
      <b>{value === undefined ? "–" : number(value)}</b>
      {label}
    </Link>
  );
}

function Active({ title, tasks }: { title: string; tasks: Task[] }) {
  if (tasks.length === 0) return null;
  return (
    <Panel title={title} count={tasks.length}>
      <Some of={tasks} first={8}>
        {(task) => (
          <div key={task.id} className="row active">
            <TaskTitle task={task} />
            {task.waits_for ? <WaitsFor task={task} /> : <Progress task={task} />}
            <span className="dim figure">
              {task.user} · <Since at={task.created} />
            </span>
          </div>
        )}
      </Some>
    </Panel>
  );
}

function Recent() {
  const latest = useApi<{ tasks: Task[] }>("/tasks", { limit: 30 });
  const ended = latest.data?.tasks.filter((task) => task.ended).slice(-8) ?? [];
  if (latest.data?.tasks.length === 0) {
    return (
      <Panel title="Lately">
        <Empty title="No tasks yet">
          Bring in your devices with <code>interlock inventory import PATH</code>, and change them with{" "}
          <code>interlock run SCRIPT</code>.
        </Empty>
      </Panel>
    );
  }
  if (ended.length === 0) return null;
  return (
    <Panel title="Lately" actions={<Link to="/tasks">All tasks</Link>}>
      {ended.reverse().map((task) => (
        <div key={task.id} className="row">
          <TaskTitle task={task} />
          <span className="dim end wide-only">
            {task.user} · <Clock at={task.ended ?? task.created} />
          </span>
          <span className="state">
            <TaskBadge task={task} />
          </span>
        </div>
      ))}
    </Panel>
  );
}

function headline(held: number, broken: number, active: number, fleet?: Overview): string {
  if (held > 0) return `${countOf(held, "task")} ${held === 1 ? "needs" : "need"} a person`;
  // A token that is confined to a region does not see the tasks of those who are not.
  if (fleet?.held) return `A held task has locked ${countOf(fleet.held, "device")}`;
  if (broken > 0) return `${countOf(broken, "rule")} ${broken === 1 ? "is" : "are"} broken`;
  if (active === 0 && fleet?.locked) return `Running tasks have locked ${countOf(fleet.locked, "device")}`;
  return active > 0 ? `${countOf(active, "task")} under way, none held` : "No task is running or held";
}

export function Home() {
  const open = useOpenTasks();
  const overview = useOverview();
  const rules = useApi<{ rules: Rule[] }>("/rules", {}, { follows: "inventory", every: 60_000 });
  const broken = rules.data?.rules.filter((rule) => !rule.holds).length;

  return (
    <Loaded query={open}>
      {({ tasks }) => {
        const [held = [], waiting = [], running = []] = ["held", "waiting", "running"].map((state) =>
          tasks.filter((task) => task.state === state),
        );
        const waiters = waitersOf(tasks);
        const openTasks = address("/tasks", { show: "open" });
        const marked = (mark: string) => address("/network", { mark });
        return (
          <Page
            title={held.length > 0 ? `(${held.length}) Home` : "Home"}
            heading={headline(held.length, broken ?? 0, tasks.length, overview.data)}
          >
            <div className="figures">
              <Figure label="Held" state="held" value={held.length} to={openTasks} />
              <Figure label="Waiting" state="waiting" value={waiting.length} to={openTasks} />
              <Figure label="Running" state="running" value={running.length} to={openTasks} />
              <Figure label="Drifted" state="drifted" value={overview.data?.drifted} to={marked("drifted")} />
              <Figure label="Drained" state="drained" value={overview.data?.drained} to={marked("drained")} />
              <Figure label="Devices" state="" value={overview.data?.devices} to="/network" />
            </div>
            <div className={tasks.length > 0 ? "columns home" : "columns home quiet"}>
              <div className="stack">
                <Some of={held} first={10}>
                  {(task) => (
                    <HeldCard key={task.id} task={task} blocks={stuckBehind(task.id, waiters).length} />
                  )}
                </Some>
                <Active title="Waiting" tasks={waiting} />
                <Active title="Running" tasks={running} />
              </div>
              <div className="stack">
                <RulesPanel query={rules} />
                <DriftPanel query={overview} />
                <TroubledServices />
              </div>
              <Recent />
            </div>
          </Page>
        );
      }}
    </Loaded>
  );
}
