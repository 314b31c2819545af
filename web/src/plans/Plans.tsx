import { useApi } from "../api/queries";
import type { PlanSummary } from "../api/types";
import { countOf } from "../format";
import { Link } from "../parts/Link";
import { Empty, Loaded } from "../parts/Notices";
import { Page, Panel } from "../parts/Page";
import { Clock } from "../parts/Time";
import { GoalEditor } from "./GoalEditor";
import { PlanBadge, PlanPage } from "./PlanPage";

function PlanList() {
  const plans = useApi<{ plans: PlanSummary[] }>("/plans", {}, { every: 5000 });
  return (
    <Panel title="Recent plans">
      <Loaded query={plans}>
        {({ plans }) => (
          <>
            {plans.map((plan) => (
              <Link key={plan.id} to={`/plans/${plan.id}`} className="row tall" data-row>
                <span className="line spread">
                  <b className="clip">{plan.name}</b>
                  <PlanBadge plan={plan} />
                </span>
                <span className="dim">
                  {countOf(plan.step_count, "step")} · {plan.author} · <Clock at={plan.created} />
                </span>
              </Link>
            ))}
            {plans.length === 0 && (
              <Empty title="No plans yet">
                State a goal and what must hold meanwhile. Interlock finds a safe order of steps, and runs
                nothing until you approve it.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export default function Plans({ id }: { id?: string }) {
  if (id) return <PlanPage id={id} />;
  return (
    <Page title="Plans">
      <div className="columns">
        <GoalEditor />
        <PlanList />
      </div>
    </Page>
  );
}
