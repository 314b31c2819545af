import type { UseQueryResult } from "@tanstack/react-query";

import { amended } from "../address";
import type { Paths } from "../api/types";
import { countOf, sentence } from "../format";
import { AddressInput } from "../parts/AddressInput";
import { DeviceLink, Link } from "../parts/Link";
import { Loaded } from "../parts/Notices";
import { Panel } from "../parts/Page";

type Path = Paths["paths"][number];

function PathRow({ path: { layer, hops, problem }, chosen }: { path: Path; chosen: boolean }) {
  return (
    <div className="row tall" aria-current={chosen}>
      <div className="line spread">
        {layer === undefined ? (
          <b>Shortest over the links</b>
        ) : (
          <Link to={amended({ layer })}>
            <b>Layer {layer}</b>
          </Link>
        )}
        {!problem && <span className="dim">{countOf(hops.length - 1, "hop")}</span>}
      </div>
      <p>
        {hops.map(({ device, port }, index) => (
          <span key={index} title={port && `Leaves by ${port}`}>
            {index > 0 && <span className="dim"> → </span>}
            <DeviceLink name={device} />
          </span>
        ))}
      </p>
      {problem && <p className="lamp bad">{sentence(problem)}</p>}
    </div>
  );
}

/** The way from one router to another in each deployed layer. `shown` is the one on the map. */
export function PathPanel({ query, shown }: { query?: UseQueryResult<Paths>; shown?: Path }) {
  return (
    <Panel title="Paths">
      <div className="row ends">
        <AddressInput parameter="from" label="From router" className="mono" />
        <span className="dim">→</span>
        <AddressInput parameter="to" label="To router" className="mono" />
      </div>
      {query && (
        <Loaded query={query}>
          {({ paths }) =>
            paths.map((path, index) => <PathRow key={index} path={path} chosen={path === shown} />)
          }
        </Loaded>
      )}
    </Panel>
  );
}
