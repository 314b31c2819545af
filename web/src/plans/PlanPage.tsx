import { useState } from "react";

import { go, useParameter } from "../address";
import { useAction, useApi } from "../api/queries";
import type { Attributes, Plan, PlanSummary } from "../api/types";
import { countOf, number, plain, sentence } from "../format";
import { Badge } from "../parts/Badge";
import { ConfirmButton } from "../parts/ConfirmButton";
import { saveDraft } from "../parts/draft";
import { Link, TaskLink } from "../parts/Link";
import { Loaded, Notice, Problem } from "../parts/Notices";
import { Facts, Page, Panel } from "../parts/Page";
import { Pager } from "../parts/Pager";
import { Some } from "../parts/Some";
import { Clock } from "../parts/Time";
import { Workflow } from "./Workflow";

export function PlanBadge({ plan: { state, step_count } }: { plan: PlanSummary }) {
  const words: Partial<Record<typeof state, string>> = {
    solved: step_count > 0 ? "not yet approved" : "nothing to do",
    unknown: "no plan found",
    reached: "goal reached",
  };
  return <Badge state={state}>{words[state]}</Badge>;
}

function Standing({ plan }: { plan: Plan }) {
  const done = `${number(plan.steps_done)} of ${countOf(plan.step_count, "step")}`;
  const reason = sentence(plan.reason ?? "");
  const culprits = [...(plan.blame?.goals ?? []), ...(plan.blame?.constraints ?? [])];
  switch (plan.state) {
    case "solved":
      if (plan.step_count === 0) return <Notice tone="good" title="The goal holds already" />;
      return (
        plan.obstacle && (
          <Notice tone="wait" title="It can be read, but not run">
            {sentence(plan.obstacle)}
          </Notice>
        )
      );
    case "running":
      return (
        <Notice tone="busy" title={`Running: ${done} done`}>
          <progress value={plan.steps_done} max={plan.step_count} aria-label="Steps done" />
        </Notice>
      );
    case "reached":
      return <Notice tone="good" title={`The goal holds after ${countOf(plan.step_count, "step")}`} />;
    case "stopped":
      return (
        <Notice tone="bad" title={`Stopped after ${done}`}>
          <p>{reason}</p>
          {plan.steps_done > 0 && "The steps that were done stay, so devices may be left drained. "}
          Solve it again to go on from the present state.
        </Notice>
      );
    default:
      return (
        <Notice
          tone="bad"
          title={plan.state === "unknown" ? "No plan was found, though there may be one" : "There is no plan"}
        >
          <p>{reason}</p>
          {culprits.map(({ name, at, text }, index) => (
            <p key={index}>
              <b>{at.replace("goal.sfp:", "Line ") || "The rule"}</b> {name} <code>{text}</code>
            </p>
          ))}
        </Notice>
      );
  }
}

const assignments = (values: Attributes = {}) =>
  Object.entries(values)
    .map(([name, value]) => `${name}=${plain(value)}`)
    .join(", ");

function StepList({ plan }: { plan: Plan }) {
  return (
    <Panel title="Steps" count={plan.step_count}>
      <div>
        <Some of={plan.steps} first={100}>
          {({ id, text, wave, task, state, device, calls, sets }, index) => (
            <div key={id}>
              {wave !== plan.steps[index - 1]?.wave && <h3 className="row head">Wave {wave}</h3>}
              <div className="row">
                <div>
                  <code>{text}</code>
                  {calls && (
                    <p className="dim effects">
                      Runs{" "}
                      {calls.map((call) => `${call.function}(${assignments(call.arguments)})`).join(", ")} on{" "}
                      {device}
                      {assignments(sets) && `; sets ${assignments(sets)}`}
                    </p>
                  )}
                </div>
                <span className="end">{task && <TaskLink id={task} />}</span>
                {state && <Badge state={state} />}
              </div>
            </div>
          )}
        </Some>
      </div>
      <Pager parameter="from" next={plan.next} />
    </Panel>
  );
}

export function PlanPage({ id }: { id: string }) {
  // No task ends when the whole run does, so that takes asking.
  const [running, setRunning] = useState(false);
  const query = useApi<Plan>(`/plans/${id}`, { from: useParameter("from") }, { every: running ? 500 : 5000 });
  if (running !== (query.data?.state === "running")) setRunning(!running);
  const run = useAction(`/plans/${id}/run`);
  const stop = useAction(`/plans/${id}/stop`);

  const actions = (plan: Plan) => (
    <>
      <button
        onClick={() => {
          saveDraft("goal", { name: plan.name, source: plan.source });
          go("/plans");
        }}
      >
        Edit the goal
      </button>
      {plan.state === "solved" && plan.step_count > 0 && !plan.obstacle && (
        <ConfirmButton
          label="Approve…"
          question={`Run ${plan.name}?`}
          answer="Approve and run"
          primary
          disabled={run.isPending}
          onConfirm={() => run.mutate({})}
        >
          <p>
            Its {countOf(plan.step_count, "step")} will run in {countOf(plan.waves, "wave")}, in your name,
            and go on if you close this page.
          </p>
          <Facts
            of={Object.entries(plan.calls).map(([name, count]) => [name, `runs ${countOf(count, "time")}`])}
          />
          <p>
            Only these steps can run. If the network has changed since they were found, none will. If one
            fails, its task is rolled back and the plan stops.
          </p>
        </ConfirmButton>
      )}
      {plan.state === "running" && (
        <ConfirmButton
          label="Stop…"
          question={`Stop ${plan.name}?`}
          answer="Stop the plan"
          danger
          onConfirm={() => stop.mutate({})}
        >
          <p>
            The tasks that are running are rolled back. Earlier waves stay, so devices may be left drained.
          </p>
        </ConfirmButton>
      )}
    </>
  );

  return (
    <Loaded query={query}>
      {(plan) => (
        <Page
          title={plan.name}
          above={<Link to="/plans">Plans</Link>}
          heading={
            <>
              {plan.name} <PlanBadge plan={plan} />
            </>
          }
          actions={actions(plan)}
        >
          <p className="dim">
            Solved for {plan.author} at <Clock at={plan.created} />
            {plan.approver && `, and approved by ${plan.approver}`}.
          </p>
          <Problem error={run.error ?? stop.error} />
          <Standing plan={plan} />
          {plan.steps.length > 0 && (
            <div className="columns">
              <Workflow plan={plan} />
              <StepList plan={plan} />
            </div>
          )}
          <Panel title="Goal and constraints">
            <pre className="source">{plan.source}</pre>
          </Panel>
        </Page>
      )}
    </Loaded>
  );
}
