import type { UseQueryResult } from "@tanstack/react-query";

import type { Rule } from "../api/types";
import { countOf, number, sentence } from "../format";
import { Badge } from "../parts/Badge";
import { Empty, Loaded } from "../parts/Notices";
import { Panel } from "../parts/Page";
import { Some } from "../parts/Some";

const mostBreaches = 3;

function RuleRow({ rule }: { rule: Rule }) {
  return (
    <div className="row tall">
      <div className="line spread">
        <b className="mono clip" title={rule.text}>
          {rule.name || rule.at}
        </b>
        <Badge state={rule.holds ? "holds" : "broken"} />
      </div>
      {[...rule.breaches.slice(0, mostBreaches), ...rule.warnings].map((text, index) => (
        <p key={index}>{sentence(text)}</p>
      ))}
      {rule.breach_count > mostBreaches && (
        <p className="dim">And {number(rule.breach_count - mostBreaches)} more</p>
      )}
      <code className="dim">{rule.at}</code>
    </div>
  );
}

/** The rules that are broken or have a warning. The rest are only counted. */
export function RulesPanel({ query }: { query: UseQueryResult<{ rules: Rule[] }> }) {
  return (
    <Panel title="Rules">
      <Loaded query={query}>
        {({ rules }) => {
          const broken = rules.filter((rule) => !rule.holds);
          const doubtful = rules.filter((rule) => rule.holds && rule.warnings.length > 0);
          const sound = rules.length - broken.length;
          if (rules.length === 0) {
            return (
              <Empty title="No rules">
                Put what must always hold in <code>rules/*.sfp</code>.
              </Empty>
            );
          }
          return (
            <>
              <Some of={[...broken, ...doubtful]} first={5}>
                {(rule) => <RuleRow key={rule.at} rule={rule} />}
              </Some>
              {sound > 0 && (
                <p className="row lamp good">
                  {countOf(sound, "rule")} {sound === 1 ? "holds" : "hold"}
                </p>
              )}
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}
