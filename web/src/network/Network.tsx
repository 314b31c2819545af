import { amended, go, useParameter } from "../address";
import { useApi } from "../api/queries";
import { marks, type Matches, type Paths, type Topology } from "../api/types";
import { countOf } from "../format";
import { AddressInput } from "../parts/AddressInput";
import { Icon } from "../parts/Icon";
import { Link } from "../parts/Link";
import { Empty, Loaded } from "../parts/Notices";
import { Page } from "../parts/Page";
import { MatchList, NodeList } from "./Lists";
import { NetworkMap } from "./NetworkMap";
import { PathPanel } from "./PathPanel";

function Choice({
  parameter,
  label,
  options,
}: {
  parameter: string;
  label: string;
  options: [string, string][];
}) {
  return (
    <select
      aria-label={label}
      value={useParameter(parameter)}
      onChange={({ target }) => go(amended({ [parameter]: target.value }))}
    >
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

function Trail({ topology: { trail, nodes, layers } }: { topology: Topology }) {
  const choices = Array.from({ length: layers }, (_, layer): [string, string] => [
    String(layer),
    `Layer ${layer}`,
  ]);
  return (
    <header>
      <nav className="line trail" aria-label="Groups">
        <Link to={amended({ at: null, depth: null })}>All devices</Link>
        {trail.map(({ label, first }, index) => (
          <span key={index}>
            <Icon name="next" /> <Link to={amended({ at: first, depth: index + 1 })}>{label}</Link>
          </span>
        ))}
      </nav>
      <span className="dim">
        {countOf(
          nodes.reduce((sum, node) => sum + node.devices, 0),
          "device",
        )}
      </span>
      <div className="line">
        {layers > 0 && (
          <Choice parameter="layer" label="Routing layer" options={[["", "No routing layer"], ...choices]} />
        )}
      </div>
    </header>
  );
}

export function Network() {
  const pattern = useParameter("pattern");
  const mark = useParameter("mark");
  const layer = useParameter("layer");
  const ends = { from: useParameter("from").trim(), to: useParameter("to").trim() };
  const filtered = pattern !== "" || mark !== "";
  const routed = ends.from !== "" && ends.to !== "";

  const matches = useApi<Matches>(
    "/devices",
    { pattern, mark, after: useParameter("after") },
    { enabled: filtered, smooth: true },
  );
  const paths = useApi<Paths>("/paths", ends, { enabled: routed, follows: "inventory" });
  const path = paths.data?.paths.find((each) => String(each.layer) === layer) ?? paths.data?.paths[0];
  const topology = useApi<Topology>(
    "/topology",
    {
      at: useParameter("at"),
      depth: useParameter("depth"),
      by: useParameter("by"),
      layer,
      mark,
      // A half-typed pattern leaves the map in view, and the list says what is wrong with it.
      pattern: matches.isSuccess && !matches.isPlaceholderData ? pattern : "",
      locate: path?.hops.map(({ device }) => device) ?? ends.from,
    },
    { smooth: true, enabled: !pattern || !(matches.isPending || matches.isPlaceholderData) },
  );

  const filters = (
    <>
      <AddressInput
        parameter="pattern"
        label="Pattern"
        placeholder="Pattern, such as dc1\.pod3\..*"
        className="mono pattern"
        resets="after"
      />
      <Choice
        parameter="mark"
        label="State"
        options={[["", "Any state"], ...marks.map((each): [string, string] => [each, `Only ${each}`])]}
      />
      <AddressInput parameter="by" label="Group by attribute" resets="at" size={16} />
    </>
  );

  return (
    <Page title="Network" actions={filters}>
      <div className="columns">
        <section className="panel map" aria-label="Topology">
          <Loaded query={topology}>
            {(shown) =>
              shown.nodes.length === 0 ? (
                <Empty title="No devices yet">
                  Bring them in with <code>interlock inventory import PATH</code>, from Ansible, Nornir,
                  NetBox, containerlab or CSV.
                </Empty>
              ) : (
                <>
                  <Trail topology={shown} />
                  <NetworkMap topology={shown} layered={layer !== "" && shown.layers > 0} />
                </>
              )
            }
          </Loaded>
        </section>
        <div className={routed ? "stack reversed" : "stack"}>
          {filtered ? <MatchList query={matches} /> : topology.data && <NodeList topology={topology.data} />}
          <PathPanel query={routed ? paths : undefined} shown={path} />
        </div>
      </div>
    </Page>
  );
}
