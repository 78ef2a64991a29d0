// Whether this window is recording, as the server last said. Nothing in a workspace can change it.
import { EventEmitter } from "vscode";
import { setContext } from "../editor";
import type { StudyState } from "../protocol";

export const OFF: StudyState = {
  phase: "off",
  root: "",
  participant: "",
  project: "",
  condition: "",
  generation: true,
  model: "",
};
let current = OFF;
const changed = new EventEmitter<StudyState>();
export const onStudyState = changed.event;

export const studyState = (): StudyState => current;

export function setStudyState(state: StudyState): void {
  current = state;
  setContext("study", state.phase);
  changed.fire(state);
}

/** What a study's condition puts in place of the person's own model; empty if nothing. */
export const studyModel = (): string => (current.generation ? current.model : "Generation off");
