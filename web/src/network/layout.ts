// Where the map's nodes go.

import type { LayoutOptions, Position } from "cytoscape";

import type { Topology } from "../api/types";

export interface Placing {
  positions: Position[];
  /** For a graph with no evident shape: lets it settle from those positions. */
  settle?: LayoutOptions;
}

const upperTiers = [
  "super",
  "border",
  "core",
  "spine",
  "agg",
  "dist",
  "pod",
  "leaf",
  "tor",
  "edge",
  "access",
];

const springs: LayoutOptions = {
  name: "cose",
  animate: false,
  initialTemp: 200,
  coolingFactor: 0.98,
  nodeRepulsion: () => 20_000,
  idealEdgeLength: () => 40,
  nodeDimensionsIncludeLabels: true,
};

/** A name's last word without its numbers, such as "tor" of dc1.pod3.tor7. */
const kindOf = (label: string) =>
  label
    .toLowerCase()
    .match(/[a-z]+/g)
    ?.at(-1) ?? "";

// Rows of a data centre's network, top first, if nodes of a few kinds are linked only to other kinds.
function tiersOf({ nodes, edges }: Topology): number[][] | undefined {
  const kinds = nodes.map(({ label }) => kindOf(label));
  const across = edges.filter(({ a, z }) => kinds[a] !== kinds[z]);
  const rank = (kind: string) =>
    upperTiers.findIndex((word) => kind.includes(word)) + 1 || upperTiers.length + 1;
  const distinct = [...new Set(kinds)].sort((a, b) => rank(a) - rank(b));
  if (distinct.length > 6 || across.length === 0 || across.length < 0.7 * edges.length) return undefined;

  const order = new Set<string | undefined>([distinct[0]]);
  for (const kind of order) {
    for (const { a, z } of across)
      if (kinds[a] === kind || kinds[z] === kind) order.add(kinds[a]).add(kinds[z]);
  }
  return [...new Set([...order, ...distinct])].map((kind) =>
    [...kinds.keys()].filter((node) => kinds[node] === kind),
  );
}

// Where names tell nothing: a few nodes that nearly all links meet, above the rest.
function hubsOf({ nodes, edges }: Topology): number[][] | undefined {
  const ends = edges.flatMap(({ a, z }) => [a, z]);
  const busy = nodes.map(
    (_, node) => ends.filter((end) => end === node).length > (2 * ends.length) / nodes.length,
  );
  if (edges.filter(({ a, z }) => busy[a] || busy[z]).length <= 0.9 * edges.length) return undefined;
  return [true, false].map((hub) => [...nodes.keys()].filter((node) => busy[node] === hub));
}

const rowHeight = 72;
const aspect = 1.7;

// Wraps long tiers at the width that lets the whole be drawn largest, and spreads them over the height.
function inRows(tiers: number[][], widths: number[]): Position[] {
  const cells = tiers.map((tier) => Math.max(...tier.map((node) => widths[node] ?? 0)));
  const spans = tiers.map((tier, index) => tier.length * (cells[index] ?? 0));
  const area = spans.reduce((sum, span) => sum + span, 0) * rowHeight;
  const roomy =
    tiers.length > 1
      ? Math.max(1100, 1.3 * Math.sqrt(aspect * area))
      : Math.max(600, Math.sqrt(aspect * area));
  const rows = spans.map((span) => Math.ceil(span / roomy));
  const width = Math.max(...spans.map((span, index) => span / (rows[index] ?? 1)));
  const spare = width / aspect - rows.reduce((sum, count) => sum + count, 0) * rowHeight;
  const gap = Math.max(rowHeight / 2, Math.min(160, spare / tiers.length));

  const positions: Position[] = [];
  let top = 0;
  tiers.forEach((tier, level) => {
    const columns = Math.ceil(tier.length / (rows[level] ?? 1));
    const pitch = Math.max(cells[level] ?? 0, Math.min(150, width / columns));
    tier.forEach((node, index) => {
      positions[node] = {
        x: ((index % columns) - (columns - 1) / 2) * pitch,
        y: top + Math.floor(index / columns) * rowHeight,
      };
    });
    top += (rows[level] ?? 1) * rowHeight + gap;
  });
  return positions;
}

/** `widths` is the room that each node needs with its label. */
export function place(topology: Topology, widths: number[]): Placing {
  const { nodes, edges } = topology;
  const tiers = tiersOf(topology) ?? hubsOf(topology);
  if (tiers) return { positions: inRows(tiers, widths) };
  // A ring of many wide nodes would be too large to read.
  const around = widths.reduce((sum, width) => sum + width, 0);
  const sparse = edges.length < 2 * nodes.length && nodes.length > 8;
  const crowded = around > 3600 && (!sparse || nodes.some(({ group }) => group));
  if (edges.length < nodes.length / 2 || crowded) return { positions: inRows([[...nodes.keys()]], widths) };

  const radius = Math.max(90, around / 6);
  const positions = nodes.map((_, index) => {
    const angle = (2 * Math.PI * index) / nodes.length;
    return { x: 1.4 * radius * Math.sin(angle), y: -radius * Math.cos(angle) };
  });
  return { positions, settle: sparse && !nodes.some(({ group }) => group) ? springs : undefined };
}
