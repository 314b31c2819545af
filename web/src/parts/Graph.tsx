import cytoscape from "cytoscape";
import { useEffect, useRef } from "react";

import { useCell } from "../cell";
import { theme } from "../shell/theme";

export interface GraphProps {
  /** What it shows, for those who cannot see it. A list beside it must offer the same by keyboard. */
  label: string;
  /** Each with an id, and nodes with a position. */
  elements: cytoscape.ElementDefinition[];
  style: () => cytoscape.StylesheetJson;
  /** Moves the nodes on from their given positions. */
  layout?: cytoscape.LayoutOptions;
  onOpen: (id: string) => void;
}

const margin = 20;

function fit(graph: cytoscape.Core): void {
  graph.resize().fit(undefined, margin);
  if (graph.zoom() > 1.15) graph.zoom(1.15).center();
}

/** A drawing that keeps its place and zoom through updates, for as long as its nodes are the same. */
export default function Graph({ label, elements, style, layout, onOpen }: GraphProps) {
  const container = useRef<HTMLDivElement>(null);
  const graph = useRef<cytoscape.Core>(undefined);
  const shade = useCell(theme);

  useEffect(() => {
    const element = container.current;
    if (!element) return undefined;
    const made = cytoscape({ container: element, minZoom: 0.05, maxZoom: 4, autounselectify: true });
    made.on("mouseover mouseout", "node", ({ type, target }: cytoscape.EventObjectNode) => {
      element.style.cursor = type === "mouseover" ? "pointer" : "";
      target.connectedEdges().toggleClass("near", type === "mouseover");
    });
    const observer = new ResizeObserver(() => fit(made));
    observer.observe(element);
    graph.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, []);

  useEffect(() => void graph.current?.style(style()), [style, shade]);

  useEffect(() => {
    const open = ({ target }: cytoscape.EventObjectNode) => onOpen(target.id());
    const drawn = graph.current?.on("tap", "node", open);
    return () => void drawn?.off("tap", "node", open);
  }, [onOpen]);

  useEffect(() => {
    const drawn = graph.current;
    if (!drawn) return;
    const same =
      drawn.elements().length === elements.length &&
      elements.every(({ data }) => drawn.hasElementWithId(data.id ?? ""));
    drawn.batch(() => {
      if (same) {
        for (const { data, classes } of elements)
          drawn
            .$id(data.id ?? "")
            .data(data)
            .classes(classes ?? []);
      } else {
        drawn.elements().remove();
        drawn.add(structuredClone(elements));
      }
    });
    if (same) return;
    if (layout) drawn.layout(layout).run();
    fit(drawn);
  }, [elements, layout]);

  const zoom = (factor: number) => {
    const drawn = graph.current;
    drawn?.zoom({
      level: drawn.zoom() * factor,
      renderedPosition: { x: drawn.width() / 2, y: drawn.height() / 2 },
    });
  };

  return (
    <div className="graph">
      <div ref={container} role="img" aria-label={label} />
      <div className="line">
        <button aria-label="Zoom in" onClick={() => zoom(1.4)}>
          +
        </button>
        <button aria-label="Zoom out" onClick={() => zoom(1 / 1.4)}>
          −
        </button>
        <button onClick={() => graph.current && fit(graph.current)}>Fit</button>
      </div>
    </div>
  );
}
