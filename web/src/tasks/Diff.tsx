import type { Change, Json } from "../api/types";
import { Some } from "../parts/Some";

const isObject = (value: Json | undefined): value is Record<string, Json> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

// Lacking the schema, a list's entry is named by the member that is most likely its key.
function entryName(entry: Record<string, Json>, index: number): string {
  const key = ["name", "id"].find((name) => name in entry);
  return key ? `${key}=${JSON.stringify(entry[key])}` : String(index + 1);
}

/** Each leaf of a config tree, as JSON, by its path. */
export function leavesOf(tree: Json | undefined, path = "", leaves = new Map<string, string>()) {
  if (isObject(tree)) {
    for (const [name, child] of Object.entries(tree)) leavesOf(child, `${path}/${name}`, leaves);
    if (path && Object.keys(tree).length === 0) leaves.set(path, "{}");
  } else if (Array.isArray(tree) && tree.length > 0 && tree.every(isObject)) {
    const names = tree.map(entryName);
    const distinct = new Set(names).size === names.length;
    tree.forEach((entry, index) =>
      leavesOf(entry, `${path}[${distinct ? (names[index] ?? "") : index + 1}]`, leaves),
    );
  } else if (tree !== undefined && path) {
    leaves.set(path, JSON.stringify(tree));
  }
  return leaves;
}

function linesOf({ before, after, config_before, config_after }: Change): string[] {
  const side = (attributes: Change["before"], config?: Json) => {
    const set = Object.entries(attributes).filter(([, value]) => value !== null);
    return leavesOf(config, "", new Map(set.map(([name, value]) => [name, JSON.stringify(value)])));
  };
  const [old, fresh] = [side(before, config_before), side(after, config_after)];
  return [...new Set([...old.keys(), ...fresh.keys()])].flatMap((name) => {
    const [was, is] = [old.get(name), fresh.get(name)];
    if (was === is) return [];
    return [...(was ? [`- ${name}: ${was}`] : []), ...(is ? [`+ ${name}: ${is}`] : [])];
  });
}

const tones: Record<string, string> = { "+ ": "good", "- ": "bad", "~ ": "wait" };

function Lines({ lines }: { lines: string[] }) {
  return (
    <div className="diff">
      <Some of={lines} first={30}>
        {(line, index) => (
          <div key={index} className={tones[line.slice(0, 2)]}>
            {line}
          </div>
        )}
      </Some>
    </div>
  );
}

export function ChangeDiff({ change }: { change: Change }) {
  const lines = linesOf(change);
  return lines.length > 0 ? <Lines lines={lines} /> : <span className="dim">No attribute differs</span>;
}

/** Commands or output, in which lines that begin with +, - or ~ are coloured. */
export const TextDiff = ({ text }: { text: string }) => <Lines lines={text.trimEnd().split("\n")} />;
