// The status item that shows for as long as a recording is open.
import { type Disposable, StatusBarAlignment, ThemeColor, window } from "vscode";
import { asText, execute } from "../editor";
import { onStudyState, studyState } from "./state";

export function showStatus(): Disposable[] {
  // First in the bar, so that a narrow window does not push it out.
  const item = window.createStatusBarItem("recording", StatusBarAlignment.Left, Number.MAX_SAFE_INTEGER);
  item.name = "RepoSketch Recording";
  item.command = "reposketch.study.menu";
  const following = onStudyState(({ phase, participant, project, condition }) => {
    const isOn = phase === "recording";
    item.text = `${isOn ? "$(record) Recording" : "$(debug-pause) Recording paused"}: ${asText(participant)}`;
    item.tooltip = `${project}, ${condition}. Click to ${isOn ? "pause" : "resume"}, end or see the dashboard.`;
    item.backgroundColor = new ThemeColor(`statusBarItem.${isOn ? "error" : "warning"}Background`);
    if (phase === "off") item.hide();
    else item.show();
  });
  return [item, following];
}

export async function showMenu(): Promise<void> {
  const chosen = await window.showQuickPick([
    studyState().phase === "paused"
      ? { label: "$(record) Resume Recording", command: "resume" }
      : { label: "$(debug-pause) Pause Recording", command: "pause" },
    { label: "$(graph) Show Dashboard", command: "dashboard" },
    { label: "$(debug-stop) End Recording…", command: "end" },
  ]);
  if (chosen) await execute(`study.${chosen.command}`);
}
