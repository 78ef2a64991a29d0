// A few files, with an arrow for each import.
import { Graph, layout } from "@dagrejs/dagre";
import type { Box } from "../../src/views/graph";
import { element } from "./element";

type Point = { x: number; y: number };

const [WIDTH, HEIGHT] = [176, 50];
const SVG = "http://www.w3.org/2000/svg";
let placed = { shape: "", graph: new Graph() };

export function drawing(files: Box[], button: (file: Box) => HTMLElement): HTMLElement {
  const graph = layoutOf(files);
  const buttons = files.map((file) => {
    const [made, { x, y }] = [button(file), graph.node(file.path)];
    Object.assign(made.style, {
      left: `${x - WIDTH / 2}px`,
      top: `${y - HEIGHT / 2}px`,
      width: `${WIDTH}px`,
      height: `${HEIGHT}px`,
    });
    return made;
  });
  return element("div", "drawing", arrows(graph), ...buttons);
}

/** A file stands below those that it imports. States change often, and need no new layout. */
function layoutOf(files: Box[]): Graph {
  const shape = JSON.stringify(files.map(({ path, imports }) => [path, imports]));
  if (shape === placed.shape) return placed.graph;
  const graph = new Graph().setGraph({ nodesep: 20, ranksep: 44, marginx: 4, marginy: 4 });
  for (const { path } of files) graph.setNode(path, { width: WIDTH, height: HEIGHT });
  for (const { path, imports } of files) {
    for (const imported of imports.filter((each) => graph.hasNode(each))) graph.setEdge(imported, path, {});
  }
  layout(graph);
  placed = { shape, graph };
  return graph;
}

function curve(points: Point[]): string {
  const middle = (a: Point, b: Point) => `${(a.x + b.x) / 2},${(a.y + b.y) / 2}`;
  const steps = points.map((point, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${point.x},${point.y}`;
    return next ? `Q${point.x},${point.y} ${middle(point, next)}` : `L${point.x},${point.y}`;
  });
  return steps.join(" ");
}

function arrows(graph: Graph): SVGElement {
  const svg = document.createElementNS(SVG, "svg");
  svg.innerHTML = `<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0,0 L8,4 L0,8 z"/></marker>`;
  svg.setAttribute("width", `${graph.graph().width}`);
  svg.setAttribute("height", `${graph.graph().height}`);
  for (const edge of graph.edges()) {
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("d", curve(graph.edge(edge).points));
    path.setAttribute("marker-end", "url(#head)");
    path.classList.add("edge");
  }
  return svg;
}
