import { amended, useParameter } from "../address";
import { useApi } from "../api/queries";
import type { Instances } from "../api/types";
import { number } from "../format";
import { AddressInput } from "../parts/AddressInput";
import { toneOf, wordsOf } from "../parts/Badge";
import { Link } from "../parts/Link";
import { Empty, Loaded } from "../parts/Notices";
import { Page, Panel } from "../parts/Page";
import { Pager } from "../parts/Pager";
import { InstanceRow } from "./InstanceRow";
import { ServicePlan } from "./ServicePlan";

const pageSize = 100;

function StatusFilter({ counts, chosen }: { counts: Instances["counts"]; chosen: string }) {
  return (
    <nav className="row wrap" aria-label="Statuses">
      {Object.entries(counts)
        .filter(([status, count]) => count > 0 || status === chosen)
        .map(([status, count]) => (
          <Link
            key={status}
            to={amended({ status: status === chosen ? null : status, offset: null })}
            className={`badge filter ${toneOf(status)}`}
            aria-current={status === chosen}
          >
            {number(count)} {wordsOf(status)}
          </Link>
        ))}
    </nav>
  );
}

export function Services() {
  const path = useParameter("path");
  const status = useParameter("status");
  const match = useParameter("match");
  const offset = Number(useParameter("offset"));
  const asked = { status, match, offset, limit: pageSize };
  const instances = useApi<Instances>("/services/instances", asked, { follows: "inventory", smooth: true });

  return (
    <Page
      title="Services"
      actions={<AddressInput parameter="match" label="Filter by path" resets="offset" />}
    >
      <Loaded query={instances}>
        {({ services, counts, total }) => {
          const shown = path || services[0]?.path;
          if (total === 0 && !status && !match) {
            return (
              <div className="panel">
                <Empty title="No services yet">
                  Load a package with <code>interlock package load DIR</code>, and make an instance with{" "}
                  <code>interlock config merge FILE</code>.
                </Empty>
              </div>
            );
          }
          return (
            <div className="columns list-first">
              <Panel title="Instances" count={total}>
                <StatusFilter counts={counts} chosen={status} />
                <div className="scroll long">
                  {services.map((each) => (
                    <InstanceRow
                      key={each.path}
                      instance={each}
                      to={amended({ path: each.path })}
                      chosen={each.path === shown}
                    />
                  ))}
                  {services.length === 0 && <Empty title="No instance matches" />}
                </div>
                <Pager parameter="offset" next={offset + pageSize < total ? offset + pageSize : null} />
              </Panel>
              <div className="stack">{shown && <ServicePlan key={shown} path={shown} />}</div>
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
