import { useApi } from "../api/queries";
import type { RegionNode } from "../api/types";
import { number } from "../format";
import { TaskLink } from "../parts/Link";
import { Empty, Loaded } from "../parts/Notices";
import { Panel } from "../parts/Page";
import { Some } from "../parts/Some";

const mostClaims = 4;

// Each task that rules must allow for also locks a token of its own, which is noise until another waits on it.
const matters = ({ region, waiters }: RegionNode) =>
  waiters.length > 0 || !region.startsWith("[<unfinished work");

function Claims({ label, tone, claims }: { label: string; tone: string; claims: RegionNode["holders"] }) {
  if (claims.length === 0) return null;
  return (
    <span className={`badge ${tone}`}>
      {label}
      {claims.slice(0, mostClaims).map(({ task, mode }) => (
        <span key={`${task} ${mode}`}>
          <TaskLink id={task} />
          {mode === "shared" && " (read)"}
        </span>
      ))}
      {claims.length > mostClaims && `+${number(claims.length - mostClaims)}`}
    </span>
  );
}

function Branches({ nodes, depth }: { nodes: RegionNode[]; depth: number }) {
  return (
    <Some of={nodes.filter(matters)}>
      {(node, index) => (
        <div key={index}>
          <div className="row branch wrap" style={{ paddingLeft: 14 + 20 * depth }}>
            {depth > 0 && <span className="elbow" role="img" aria-label="contains" />}
            <code>{node.region}</code>
            {node.overlaps.length > 0 && (
              <span className="dim" title={node.overlaps.join("\n")}>
                overlaps {node.overlaps.length === 1 ? <code>{node.overlaps[0]}</code> : node.overlaps.length}
              </span>
            )}
            <span className="line end">
              <Claims label="locked by" tone="busy" claims={node.holders} />
              <Claims label="wanted by" tone="wait" claims={node.waiters} />
            </span>
          </div>
          <Branches nodes={node.children} depth={depth + 1} />
        </div>
      )}
    </Some>
  );
}

export function RegionTree() {
  const locks = useApi<{ tree: RegionNode[] }>("/locks");
  return (
    <Panel title="Region tree">
      <Loaded query={locks}>
        {({ tree }) =>
          tree.length === 0 ? (
            <Empty title="Nothing is locked" />
          ) : (
            <div className="scroll">
              <Branches nodes={tree} depth={0} />
            </div>
          )
        }
      </Loaded>
    </Panel>
  );
}
