import type { UseQueryResult } from "@tanstack/react-query";

import { address } from "../address";
import type { Overview } from "../api/types";
import { countOf, number } from "../format";
import { CheckDrift } from "../network/CheckDrift";
import { Badge } from "../parts/Badge";
import { DeviceLink, Link } from "../parts/Link";
import { Loaded } from "../parts/Notices";
import { Panel } from "../parts/Page";
import { Clock } from "../parts/Time";

const mostShown = 8;

export function DriftPanel({ query }: { query: UseQueryResult<Overview> }) {
  const devices = query.data?.devices ?? 0;
  return (
    <Panel title="Drift" actions={devices > 0 && <CheckDrift count={devices} />}>
      <Loaded query={query}>
        {({ drift, drifted, checked, drift_checked }) => (
          <>
            {drift.slice(0, mostShown).map(({ name, state }) => (
              <div key={name} className="row spread">
                <DeviceLink name={name} />
                <Badge state={state} />
              </div>
            ))}
            {drifted > mostShown && (
              <Link className="row" to={address("/network", { mark: "drifted" })}>
                All {number(drifted)}
              </Link>
            )}
            <p className="row dim">
              <span>
                {drifted === 0 && "No drift is known. "}
                {drift_checked ? (
                  <>
                    {number(checked)} of {countOf(devices, "device")} checked since{" "}
                    <Clock at={drift_checked} />.
                  </>
                ) : (
                  "No check has run yet."
                )}
              </span>
            </p>
          </>
        )}
      </Loaded>
    </Panel>
  );
}
