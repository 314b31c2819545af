import { amended, go, taskAddress, useParameter } from "../address";
import { useApi, useOpenTasks } from "../api/queries";
import type { Task } from "../api/types";
import { Empty, Loaded } from "../parts/Notices";
import { Page, Panel } from "../parts/Page";
import { Pager } from "../parts/Pager";
import { Blocking } from "./Blocking";
import { RegionTree } from "./RegionTree";
import { Timeline } from "./Timeline";

const pageSize = 50;

function GoToTask() {
  return (
    <form action={(fields) => go(taskAddress(Number((fields.get("id") as string).replace("#", ""))))}>
      <input
        type="search"
        name="id"
        aria-label="Go to task"
        placeholder="Go to task #"
        required
        pattern="#?\d{1,15}"
        size={12}
      />
    </form>
  );
}

export function Tasks() {
  const before = useParameter("before");
  const openOnly = useParameter("show") === "open";
  const open = useOpenTasks();
  const page = useApi<{ tasks: Task[]; next?: number | null }>(
    "/tasks",
    { limit: pageSize, before },
    { smooth: true },
  );

  // A task that is still open is never pushed off the first page by newer ones.
  const listed = (tasks: Task[]) => {
    const oldest = openOnly ? Infinity : (tasks[0]?.id ?? 0);
    const older = before && !openOnly ? [] : (open.data?.tasks.filter(({ id }) => id < oldest) ?? []);
    return [...older, ...(openOnly ? [] : tasks)].reverse();
  };

  return (
    <Page title="Tasks" actions={<GoToTask />}>
      <div className="columns even">
        <Panel title="Who blocks whom">
          <Loaded query={open}>{({ tasks }) => <Blocking tasks={tasks} />}</Loaded>
        </Panel>
        <RegionTree />
      </div>
      <Panel
        title="Timeline"
        actions={
          <label className="check">
            <input
              type="checkbox"
              checked={openOnly}
              onChange={() => go(amended({ show: openOnly ? null : "open" }))}
            />
            Only open tasks
          </label>
        }
      >
        <Loaded query={page}>
          {({ tasks, next }) =>
            listed(tasks).length === 0 ? (
              <Empty title={openOnly ? "No task is open" : "No tasks yet"}>
                Each change is a task. Start one with <code>interlock run SCRIPT</code>.
              </Empty>
            ) : (
              <>
                <Timeline tasks={listed(tasks)} />
                {!openOnly && <Pager parameter="before" next={next} labels={["Newest", "Older"]} />}
              </>
            )
          }
        </Loaded>
      </Panel>
    </Page>
  );
}
