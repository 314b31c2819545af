import type { ElementDefinition, StylesheetJson } from "cytoscape";
import { useCallback, useMemo } from "react";

import { go, taskAddress } from "../address";
import type { Plan, PlanStep } from "../api/types";
import { countOf } from "../format";
import { toneOf } from "../parts/Badge";
import { LazyGraph } from "../parts/LazyGraph";
import { Panel } from "../parts/Page";
import { colour } from "../shell/theme";

const widestWave = 6;
const mostWaves = 60;

function style(): StylesheetJson {
  return [
    {
      selector: "node",
      style: {
        label: "data(label)",
        shape: "round-rectangle",
        width: "data(width)",
        height: 30,
        color: colour("text"),
        "background-color": colour("sunken"),
        "border-color": colour("edge"),
        "border-width": 1.5,
        "font-family": "Inter, sans-serif",
        "font-size": 13,
        "text-valign": "center",
      },
    },
    ...["bad", "wait", "busy", "good", "drain"].map((tone) => ({
      selector: `node.${tone}`,
      style: { "background-color": colour(`${tone}-tint`), "border-color": colour(tone) },
    })),
    {
      selector: "edge",
      style: {
        width: 1.5,
        "curve-style": "straight",
        "line-color": colour("node"),
        "target-arrow-color": colour("node"),
        "target-arrow-shape": "triangle",
        "arrow-scale": 0.8,
      },
    },
  ];
}

function groupBy<T>(items: T[], keyOf: (item: T) => string | number): T[][] {
  const groups = new Map<string | number, T[]>();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item))?.push(item);
  }
  return [...groups.values()];
}

const verbOf = ({ action }: PlanStep) => action.slice(action.lastIndexOf(".") + 1);

// A row for each wave. In one that is too wide to read, the steps of each action share a box.
function elementsOf(steps: PlanStep[]): ElementDefinition[] {
  const width = 7 * Math.max(12, ...steps.map(({ text }) => text.length)) + 24;
  const boxOf = new Map<number, string>();
  const nodes = groupBy(steps, ({ wave }) => wave)
    .slice(0, mostWaves)
    .flatMap((wave, row) => {
      const boxes = groupBy(wave, wave.length > widestWave ? verbOf : ({ id }) => id);
      const labels = boxes.map(
        (box) => box.map((step) => (box.length > 1 ? `${verbOf(step)} × ${box.length}` : step.text))[0] ?? "",
      );

      return boxes.map((box, column) => {
        const id = String(box[0]?.id);
        for (const step of box) boxOf.set(step.id, id);
        const { state } = box.find((step) => step.state !== "committed") ?? { state: "committed" };
        return {
          data: { id, width, label: labels[column] },
          position: { x: (column - (boxes.length - 1) / 2) * (width + 24), y: row * 66 },
          classes: state === "aborted" ? "bad" : toneOf(state ?? ""),
        };
      });
    });
  const edges = new Map<string, ElementDefinition>();
  for (const step of steps) {
    for (const earlier of step.after) {
      const [source, target] = [boxOf.get(earlier), boxOf.get(step.id)];
      if (source && target)
        edges.set(`${source} ${target}`, { data: { id: `${source} ${target}`, source, target } });
    }
  }
  return [...nodes, ...edges.values()];
}

export function Workflow({ plan }: { plan: Plan }) {
  const { steps } = plan;
  const elements = useMemo(() => elementsOf(steps), [steps]);
  const open = useCallback(
    (id: string) => {
      const task = steps.find((step) => String(step.id) === id)?.task;
      if (task) go(taskAddress(task));
    },
    [steps],
  );
  const size = `${countOf(plan.step_count, "step")} in ${countOf(plan.waves, "wave")}`;
  const partial = steps.length < plan.step_count || plan.waves > mostWaves;
  return (
    <Panel title="Workflow" actions={<span className="dim">{partial ? `Part of ${size}` : size}</span>}>
      <LazyGraph label={`Workflow of ${size}`} elements={elements} style={style} onOpen={open} />
    </Panel>
  );
}
