// Draws the import graph. Names only ever enter the page as text nodes.
import { Graph, layout } from "@dagrejs/dagre";
import type { FileView, State } from "../src/protocol";
import { LOOKS, tally } from "../src/states";

declare function acquireVsCodeApi(): { postMessage(message: { clicked?: string }): void };

type Point = { x: number; y: number };

const [WIDTH, HEIGHT] = [176, 50];
const SVG = "http://www.w3.org/2000/svg";
const editor = acquireVsCodeApi();
let placed = { shape: "", graph: new Graph() };

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...content: (Node | string)[]
) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

function coloured<Made extends HTMLElement>(made: Made, state: State): Made {
  made.style.setProperty("--state", `var(--vscode-${LOOKS[state].colour.replace(".", "-")})`);
  return made;
}

/** A file stands below those that it imports. States change often, and need no new layout. */
function layoutOf(files: FileView[]): Graph {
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

function box(file: FileView, number: number, { x, y }: Point): HTMLElement {
  const name = element("span", "name", file.path.split("/").at(-1) ?? "");
  const states = file.functions.map(({ state }) => state);
  const detail = element(
    "span",
    "detail",
    `${LOOKS[file.state].glyph} ${tally(states) || file.reason || file.state}`,
  );
  const button = element(
    "button",
    file.exists ? "file" : "file unwritten",
    element("span", "number", `${number}`),
    name,
    detail,
  );
  button.title = `${file.path}\n${detail.textContent}`;
  button.dataset.path = file.path;
  Object.assign(button.style, {
    left: `${x - WIDTH / 2}px`,
    top: `${y - HEIGHT / 2}px`,
    width: `${WIDTH}px`,
    height: `${HEIGHT}px`,
  });
  button.addEventListener("click", () => editor.postMessage({ clicked: file.path }));
  return coloured(button, file.state);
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

function draw(all: FileView[]): void {
  // An empty __init__.py says nothing about the design.
  const imported = new Set(all.flatMap((file) => file.imports));
  const isPlain = (file: FileView) =>
    file.path.endsWith("__init__.py") && !file.functions.length && !file.imports.length;
  const files = all.filter((file) => !isPlain(file) || imported.has(file.path));
  const graph = layoutOf(files);
  const caption = files.length
    ? "Files are numbered in the order of writing. An arrow leads to a file that imports it."
    : "There is no repository sketch yet.";
  const present = (Object.keys(LOOKS) as State[]).filter((state) =>
    files.some((file) => file.state === state),
  );
  const focused = document.activeElement instanceof HTMLElement && document.activeElement.dataset.path;
  const boxes = files.map((file, index) => box(file, index + 1, graph.node(file.path)));
  document.getElementById("caption")?.replaceChildren(caption);
  document
    .getElementById("legend")
    ?.replaceChildren(...present.map((state) => coloured(element("li", "", state), state)));
  document.getElementById("graph")?.replaceChildren(...(files.length ? [arrows(graph), ...boxes] : []));
  boxes.find((each) => each.dataset.path === focused)?.focus();
}

window.addEventListener("message", (event: MessageEvent<FileView[]>) => draw(event.data));
editor.postMessage({});
