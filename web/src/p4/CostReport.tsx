import type { Cost, CostPart } from "../api/types";
import { number } from "../format";
import { Badge, toneOf } from "../parts/Badge";
import { Notice } from "../parts/Notices";
import { Panel } from "../parts/Page";
import { Some } from "../parts/Some";

const percent = (part: number, whole: number) => `${whole > 0 ? (100 * part) / whole : 0}%`;

function Totals({ cost }: { cost: Cost }) {
  const { budget, verdict, judged_by } = cost;
  const widest = Math.max(cost.worst, budget ?? 0);
  const judged = judged_by === "worst" ? "worst" : "average";
  return (
    <Panel title="Cycles per packet" actions={verdict && <Badge state={verdict} />}>
      {(["best", "average", "worst"] as const).map((name) => (
        <div key={name} className="row meter">
          <span>{name === judged ? <b>{name}</b> : name}</span>
          <div className="lane">
            <i
              className={name === judged && verdict ? toneOf(verdict) : "plain"}
              style={{ width: percent(cost[name], widest) }}
            />
            {budget !== undefined && <hr style={{ left: percent(budget, widest) }} />}
          </div>
          <span className="figure">{number(cost[name])}</span>
        </div>
      ))}
      <p className="row dim">
        {budget !== undefined &&
          `The line is the budget of ${number(budget)} cycles, which judges the ${judged}. `}
        {cost.share_over_budget !== undefined &&
          `${number(100 * cost.share_over_budget)}% of packets exceed it. `}
        For {cost.architecture} on the target {cost.target}.
      </p>
    </Panel>
  );
}

function Parts({ title, parts, cost }: { title: string; parts: CostPart[]; cost: Cost }) {
  if (parts.length === 0) return null;
  return (
    <Panel title={title} actions={<span className="dim">average / on the worst path</span>}>
      <Some of={parts} first={10}>
        {({ name, average, on_worst_path }, index) => (
          <div key={index} className="row meter">
            <span className="clip" title={name}>
              {name}
            </span>
            <div className="lane">
              <i className="busy pale" style={{ width: percent(on_worst_path, cost.worst) }} />
              <i className="busy" style={{ width: percent(average, cost.worst) }} />
            </div>
            <span className="figure">
              {number(average)} <span className="dim">/ {number(on_worst_path)}</span>
            </span>
          </div>
        )}
      </Some>
    </Panel>
  );
}

function WorstPath({ cost, files }: { cost: Cost; files: Record<string, string> }) {
  const lines = new Map(Object.entries(files).map(([name, text]) => [name, text.split("\n")]));
  const dearest = cost.worst_path.reduce((most, { cycles }) => Math.max(most, cycles), 0);
  return (
    <Panel title="Worst path">
      <Some of={cost.worst_path} first={40}>
        {({ file, line, cycles, steps }, index) => (
          <div key={index} className="row hop" style={{ backgroundSize: `${percent(cycles, dearest)} 100%` }}>
            <code className="dim clip">
              {file.split("/").at(-1)}:{line}
            </code>
            <div>
              <code className="clip">{lines.get(file)?.[line - 1]?.trim()}</code>
              <small className="dim clip" title={steps.join(", ")}>
                {steps.join(", ")}
              </small>
            </div>
            <span className="figure">{cycles > 0 && number(cycles)}</span>
          </div>
        )}
      </Some>
    </Panel>
  );
}

/** `files` are as they were costed, and `stale` says that the question has changed since. */
export function CostReport({
  cost,
  files,
  stale,
}: {
  cost: Cost;
  files: Record<string, string>;
  stale: boolean;
}) {
  return (
    <>
      {stale && (
        <Notice tone="wait">The program, target or budget has changed since this was worked out.</Notice>
      )}
      <Totals cost={cost} />
      <Parts title="By stage" parts={cost.stages} cost={cost} />
      <Parts
        title="By table"
        parts={cost.tables.toSorted((a, b) => b.on_worst_path - a.on_worst_path)}
        cost={cost}
      />
      <WorstPath cost={cost} files={files} />
    </>
  );
}
