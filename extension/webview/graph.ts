// The import graph's page. A large project is shown in levels, and a search narrows it to a drawing.
import type { State } from "../src/protocol";
import { LOOKS, statesOfFiles } from "../src/states";
import type { Box } from "../src/views/graph";
import { drawing } from "./graph/drawing";
import { element } from "./graph/element";
import { around, fitsADrawing, levels, search, sides } from "./graph/selection";

declare function acquireVsCodeApi(): {
  postMessage(message: { clicked?: string }): void;
  getState(): string | undefined;
  setState(searched: string): void;
};

const ORDER = "Files are numbered in the order of writing.";
const editor = acquireVsCodeApi();
const searchBox = document.getElementById("search") as HTMLInputElement;
let all: Box[] = [];

function coloured<Made extends HTMLElement>(made: Made, state: State): Made {
  made.style.setProperty("--state", `var(--vscode-${LOOKS[state].colour.replace(".", "-")})`);
  return made;
}

function button({ path, exists, state, number, detail }: Box, isFound: boolean): HTMLElement {
  const made = element(
    "button",
    "file",
    element("span", "number", `${number}`),
    element("span", "name", path.split("/").at(-1) ?? ""),
    element("span", "detail", detail),
  );
  made.classList.toggle("unwritten", !exists);
  made.classList.toggle("found", isFound);
  made.title = `${path}\n${detail}`;
  made.dataset.path = path;
  made.addEventListener("click", () => {
    editor.postMessage({ clicked: path });
    if (!searchBox.hidden) narrowTo(path);
  });
  return coloured(made, state);
}

/** The caption, and what stands under it. */
function picture(searched: string): [string, ...HTMLElement[]] {
  const found = search(all, searched);
  const files = searched ? around(all, found) : all;
  const show = (file: Box) => button(file, found.has(file.path));
  const group = ([title, inside]: [string, Box[]]) =>
    inside.length ? [element("h2", "", title), element("div", "level", ...inside.map(show))] : [];
  if (!files.length)
    return [searched ? "No file has that in its path." : "There is no repository sketch yet."];
  const only = found.size === 1 && files.find(({ path }) => found.has(path));
  if (only) return [`${ORDER} Clear the search to see them all.`, ...sides(files, only).flatMap(group)];
  if (fitsADrawing(files))
    return [`${ORDER} An arrow leads to a file that imports it.`, drawing(files, show)];
  return [
    `${ORDER} Each stands below those that it imports, cycles aside. Click one to see which they are.`,
    ...levels(files).flatMap((level, depth) => group([`Level ${depth + 1}`, level])),
  ];
}

function draw(): void {
  searchBox.hidden = fitsADrawing(all) && !searchBox.value;
  const focused = document.activeElement instanceof HTMLElement && document.activeElement.dataset.path;
  const [caption, ...parts] = picture(searchBox.value.trim());
  const legend = statesOfFiles(all).map((state) => coloured(element("li", "", state), state));
  document.getElementById("caption")?.replaceChildren(caption);
  document.getElementById("legend")?.replaceChildren(...legend);
  document.getElementById("graph")?.replaceChildren(...parts);
  const buttons = [...document.querySelectorAll<HTMLElement>(".file")];
  buttons.find((each) => each.dataset.path === focused)?.focus({ preventScroll: true });
}

function narrowTo(searched: string): void {
  searchBox.value = searched;
  editor.setState(searched); // A hidden tab loses its page.
  draw();
  window.scrollTo(0, 0);
}

searchBox.value = editor.getState() ?? "";
searchBox.addEventListener("input", () => narrowTo(searchBox.value));
window.addEventListener("message", (event: MessageEvent<Box[]>) => {
  all = event.data;
  draw();
});
editor.postMessage({});
