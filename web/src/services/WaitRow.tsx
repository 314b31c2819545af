import type { Wait } from "../api/types";
import { plain } from "../format";
import { Badge } from "../parts/Badge";
import { Facts } from "../parts/Page";

function reasonOf({ on, state, back_track }: Wait): string {
  if (on === "stage") return "can go on, once its next stage commits";
  if (on === "components") return `waits for the other components to ${back_track ? "go" : "be ready"}`;
  if (on === "post-action") return `waits for the post-action of ${state}`;
  return `waits for a pre-condition to ${back_track ? "leave" : "reach"} ${state}`;
}

export function WaitRow({ wait }: { wait: Wait }) {
  return (
    <div className="row tall">
      <p>
        <b>{wait.component}</b> {reasonOf(wait)}
      </p>
      {wait.conditions?.map(({ monitor, trigger, where, holds, values }, index) => {
        const seen = Object.entries(values).map(([path, value]) => (
          <p key={path}>
            <code>
              {path} = <b>{plain(value)}</b>
            </code>
          </p>
        ));
        return (
          <div key={index} className="condition">
            <Facts
              of={[
                ["Condition", <Badge state={holds ? "holds" : "waiting"}>{holds ? "true" : "false"}</Badge>],
                ["Monitors", <code>{monitor}</code>],
                ["Until", trigger && <code>{trigger}</code>],
                ["Sees", seen.length > 0 ? seen.slice(0, 20) : "no value"],
                ["Written at", <code className="dim">{where}</code>],
              ]}
            />
          </div>
        );
      })}
    </div>
  );
}
