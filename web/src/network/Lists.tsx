// What the map shows, as lists that also work by keyboard.

import type { UseQueryResult } from "@tanstack/react-query";

import { deviceAddress } from "../address";
import { marks, type Matches, type Topology } from "../api/types";
import { number } from "../format";
import { Badge } from "../parts/Badge";
import { Link } from "../parts/Link";
import { Empty, Loaded } from "../parts/Notices";
import { Panel } from "../parts/Page";
import { Pager } from "../parts/Pager";
import { nodeAddress } from "./NetworkMap";

export function NodeList({ topology }: { topology: Topology }) {
  const { nodes } = topology;
  if (nodes.length === 0) return null;
  const weight = (node: Topology["nodes"][number]) =>
    marks.findIndex((mark) => node[mark] > 0) + 1 || marks.length + 1;
  return (
    <Panel title={nodes.some(({ group }) => group) ? "Groups" : "Devices"} count={nodes.length}>
      <div className="scroll long">
        {nodes
          .toSorted((a, b) => weight(a) - weight(b))
          .map((node) => (
            <Link key={node.first} to={nodeAddress(node, topology)} className="row wrap" data-row>
              <code className="clip">{node.label}</code>
              {node.group && <span className="dim">{number(node.devices)}</span>}
              <span className="line end">
                {marks.map(
                  (mark) =>
                    node[mark] > 0 && (
                      <Badge key={mark} state={mark}>
                        {node.group && number(node[mark])} {mark}
                      </Badge>
                    ),
                )}
              </span>
            </Link>
          ))}
      </div>
    </Panel>
  );
}

export function MatchList({ query }: { query: UseQueryResult<Matches> }) {
  return (
    <Panel title="Matches" count={query.error ? undefined : query.data?.count}>
      <Loaded query={query}>
        {({ count, devices, next }) => (
          <div className="scroll long">
            {count === 0 && (
              <Empty title="No device matches">A pattern is a regular expression for the whole name.</Empty>
            )}
            {devices.map((device) => (
              <Link key={device.name} to={deviceAddress(device.name)} className="row wrap" data-row>
                <code className="clip">{device.name}</code>
                <span className="line end">
                  {device.marks.map((mark) => (
                    <Badge key={mark} state={mark} />
                  ))}
                </span>
              </Link>
            ))}
            <Pager parameter="after" next={next} />
          </div>
        )}
      </Loaded>
    </Panel>
  );
}
