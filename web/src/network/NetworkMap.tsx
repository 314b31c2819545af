import type { ElementDefinition, StylesheetJson } from "cytoscape";
import { useCallback, useMemo } from "react";

import { amended, deviceAddress, go } from "../address";
import { type MapNode, marks, type Topology } from "../api/types";
import { countOf, number } from "../format";
import { toneOf } from "../parts/Badge";
import { LazyGraph } from "../parts/LazyGraph";
import { colour } from "../shell/theme";
import { place } from "./layout";

/** Where opening a node leads: into the group, or to the device. */
export function nodeAddress(node: MapNode, topology: Topology): string {
  return node.group
    ? amended({ at: node.first, depth: topology.trail.length + 1 })
    : deviceAddress(node.first);
}

/** Labels without the leading parts that they all share, which the trail shows. */
function shortLabels(nodes: MapNode[]): string[] {
  let shared = /^.*[.\-_/]/.exec(nodes[0]?.label.split(" … ")[0] ?? "")?.[0] ?? "";
  const fits = ({ label }: MapNode) => label.startsWith(shared) && label.length > shared.length;
  while (shared && !nodes.every(fits)) shared = /^.*[.\-_/]/.exec(shared.slice(0, -1))?.[0] ?? "";
  return nodes.map(({ label }) =>
    label
      .split(" … ")
      .map((end) => (end.startsWith(shared) ? end.slice(shared.length) : end))
      .join(" … "),
  );
}

// Drift and drain also change a device's shape and outline, so that they show beside a lock and without colour.
function style(): StylesheetJson {
  const toned = ["drifted", "drained", "locked", "held"].flatMap((mark) => [
    {
      selector: `node.${mark}`,
      style: { "background-color": colour(toneOf(mark)), "border-color": colour(toneOf(mark)) },
    },
    {
      selector: `node.group.${mark}`,
      style: { "background-color": colour(`${toneOf(mark)}-tint`), "border-width": 2 },
    },
  ]);
  return [
    {
      selector: "node",
      style: {
        label: "data(label)",
        width: 20,
        height: 20,
        color: colour("text"),
        "background-color": colour("node"),
        "font-family": "Inter, sans-serif",
        "font-size": 12,
        "text-wrap": "wrap",
        "text-valign": "bottom",
        "text-margin-y": 4,
        "text-outline-color": colour("panel"),
        "text-outline-width": 2,
      },
    },
    {
      selector: "node.group",
      style: {
        shape: "round-rectangle",
        width: "data(width)",
        height: 42,
        "background-color": colour("sunken"),
        "border-width": 1,
        "border-color": colour("edge"),
        "line-height": 1.3,
        "text-valign": "center",
        "text-margin-y": 0,
        "text-outline-width": 0,
      },
    },
    ...toned,
    { selector: "node.device.drifted", style: { shape: "diamond", width: 26, height: 26 } },
    { selector: "node.device.drained", style: { "background-color": colour("panel"), "border-width": 4 } },
    { selector: "node.faint", style: { opacity: 0.25 } },
    {
      selector: "node.chosen",
      style: { "outline-width": 2, "outline-offset": 3, "outline-color": colour("text") },
    },
    {
      selector: "edge",
      style: {
        width: "data(width)",
        "line-color": colour("edge"),
        "curve-style": "haystack",
        "haystack-radius": 0,
      },
    },
    { selector: "edge.faint", style: { opacity: 0.2 } },
    { selector: "edge.layer", style: { "line-color": colour("good"), opacity: 0.6 } },
    { selector: "edge.near", style: { "line-color": colour("dim"), opacity: 1, "z-index": 1 } },
    { selector: "edge.path", style: { width: 4, "line-color": colour("text"), opacity: 1, "z-index": 2 } },
  ];
}

function captionOf(node: MapNode): string {
  if (node.matches) return `${number(node.matches)} of ${number(node.devices)}`;
  const mark = marks.find((name) => node[name] > 0);
  return mark ? `${number(node[mark])} ${mark}` : countOf(node.devices, "device");
}

// A device's name is broken at its seams into up to three lines, so that its neighbours can stand closer.
function linesOf(node: MapNode, label: string): string[] {
  const text = label.length > 32 ? `${label.slice(0, 31)}…` : label;
  if (node.group) return [text, captionOf(node)];
  const parts = text.length > 7 ? text.split(/(?<=[._/-])/) : [text];
  const toALine = Math.ceil(parts.length / 3);
  return [0, 1, 2].map((line) => parts.slice(line * toALine, (line + 1) * toALine).join("")).filter(Boolean);
}

function drawingOf(topology: Topology, layered: boolean) {
  const { nodes, edges, located } = topology;
  const labels = shortLabels(nodes);
  const lines = nodes.map((node, index) => linesOf(node, labels[index] ?? ""));
  // Boxes leave room for any caption, since that changes while they stay in place.
  const widths = nodes.map(({ group }, index) => {
    const letters = lines[index]?.map((line) => line.length) ?? [];
    return group ? 6.4 * Math.max(13, letters[0] ?? 0) + 26 : 6.4 * Math.max(4, ...letters) + 10;
  });
  const { positions, settle } = place(topology, widths);
  const hops = new Set(located.slice(1).map((node, index) => [node, located[index]].sort().join()));
  const idOf = (node: number) => `${topology.trail.length} ${nodes[node]?.first ?? ""}`;

  const elements: ElementDefinition[] = [
    ...nodes.map((node, index) => ({
      data: { id: idOf(index), width: (widths[index] ?? 0) - 14, label: lines[index]?.join("\n") },
      position: positions[index],
      classes: [
        node.group ? "group" : "device",
        ...marks.filter((mark) => node[mark] > 0),
        ...(located.includes(index) ? ["chosen"] : node.matches === 0 ? ["faint"] : []),
      ],
    })),
    ...edges.map(({ a, z, links, in_layer }) => ({
      data: {
        id: JSON.stringify([idOf(a), idOf(z)]),
        source: idOf(a),
        target: idOf(z),
        width: Math.min(4, 1 + Math.log10(links)),
      },
      classes: hops.has([a, z].sort().join()) ? "path" : in_layer ? "layer" : layered ? "faint" : "",
    })),
  ];
  return { elements, settle, idOf };
}

export function NetworkMap({ topology, layered }: { topology: Topology; layered: boolean }) {
  const { elements, settle, idOf } = useMemo(() => drawingOf(topology, layered), [topology, layered]);
  const open = useCallback(
    (id: string) => {
      const node = topology.nodes.find((_, index) => idOf(index) === id);
      if (node) go(nodeAddress(node, topology));
    },
    [topology, idOf],
  );
  const lit = topology.edges.filter(({ in_layer }) => in_layer).length;
  const label = `Map of ${countOf(topology.nodes.length, "node")} and ${countOf(topology.edges.length, "connection")}`;
  return (
    <>
      <LazyGraph
        label={layered ? `${label}, ${lit} in the layer` : label}
        elements={elements}
        style={style}
        layout={settle}
        onOpen={open}
      />
      <footer className="legend">
        {marks.map((mark) => (
          <span key={mark}>
            <i className={`dot ${mark}-dot ${toneOf(mark)}`} />{" "}
            {mark === "held" ? "locked by a held task" : mark}
          </span>
        ))}
        {layered && (
          <span>
            <i className="stroke good" /> used by the layer
          </span>
        )}
      </footer>
    </>
  );
}
