// Generated from shared/reposketch_shared/protocol by `npm run protocol`. Do not edit.

export type State =
  "verified" | "tested" | "checked statically" | "not checked" | "failing" | "to do" | "stale" | "dropped";
export type Mark = "served" | "unserved" | "left out" | "none";
export type Trial = "untried" | "passed" | "failed" | "skipped";
export type Action =
  | "tree"
  | "sketch"
  | "fill"
  | "build"
  | "resketch"
  | "regenerate"
  | "repair"
  | "fix"
  | "check"
  | "accept"
  | "reject"
  | "undo"
  | "adopt";
export type Ending = "done" | "wanting" | "cancelled" | "error";
export type Remedy = "none" | "choose model" | "set key" | "retry" | "restart" | "show log";

export interface Protocol {
  notifications: Notifications;
  requests: Requests;
  results: Results;
}
export interface Notifications {
  "reposketch/configure": Settings;
  "reposketch/chatText": ChatText;
  "reposketch/project": ProjectChange;
  "reposketch/projectClosed": Root;
  "reposketch/study/state": StudyState;
  "reposketch/study/observed": Observed;
  "reposketch/cancel": Nothing;
  "reposketch/activity": Activity;
  "reposketch/writing": Writing;
}
export interface Settings {
  model: string;
  endpoint: string;
  engine: "" | "embedded" | "transformers" | "vllm";
  engineArgs: string;
  contextTokens: number | null;
  steer: boolean | null;
  runChecks: boolean;
  repairSeconds: number | null;
}
export interface ChatText {
  id: number;
  text: string;
}
/**
 * A view without the files that are as they were in the one before.
 */
export interface ProjectChange {
  view: ProjectView;
  paths: string[];
}
export interface ProjectView {
  root: string;
  readme: string;
  hasSketch: boolean;
  error: string;
  files: FileView[];
  passages: PassageView[];
  examples: ExampleView[];
  problems: ProblemView[];
  proposals: ProposalView[];
  next: Offer | null;
  checkedAt: number;
}
export interface FileView {
  path: string;
  exists: boolean;
  state: State;
  reason: string;
  imports: string[];
  names: string[];
  serves: number[];
  functions: FunctionView[];
}
export interface FunctionView {
  name: string;
  state: State;
  reason: string;
  isUsers: boolean;
  serves: number[];
  runBy: number[];
}
export interface PassageView {
  line: number;
  mark: Mark;
  text: string;
  isNew: boolean;
}
export interface ExampleView {
  line: number;
  section: string;
  source: string;
  expected: string | null;
  trial: Trial;
  got: string;
  detail: string;
}
export interface ProblemView {
  path: string;
  line: number;
  lineText: string;
  kind: string;
  message: string;
  isError: boolean;
}
export interface ProposalView {
  kind: string;
  title: string;
  changes: ChangeView[];
}
export interface ChangeView {
  path: string;
  oldPath: string;
  old: string;
  new: string;
}
export interface Offer {
  title: string;
  work: Work;
}
export interface Work {
  root: string;
  action: Action;
  path: string;
  name: string;
  text: string;
  needsText: boolean;
  install: string[];
}
export interface Root {
  root: string;
}
export interface StudyState {
  phase: "off" | "recording" | "paused";
  root: string;
  participant: string;
  project: string;
  condition: string;
  generation: boolean;
  model: string;
}
export interface Observed {
  signals: StudySignal[];
  outputs: RunOutput[];
}
export interface StudySignal {
  kind: "edit" | "activity" | "focus" | "blur";
  ageMs: number;
}
/**
 * A piece of what one of the person's runs has shown. The server reads it and does not keep it.
 */
export interface RunOutput {
  run: string;
  place: "terminal" | "task" | "debug";
  command: string;
  text: string;
  stoppedAt: string;
  isOver: boolean;
}
export interface Nothing {
  [k: string]: never;
}
export interface Activity {
  isBusy: boolean;
  title: string;
  step: string;
  percent: number | null;
  model: string;
  promptTokens: number;
  outputTokens: number;
}
/**
 * A piece of a reply. Replies that overlap are sent one after the other.
 */
export interface Writing {
  place: Place;
  heading: string;
  text: string;
  isOver: boolean;
}
export interface Place {
  root: string;
  path: string;
  name: string;
  line: number;
}
export interface Requests {
  "reposketch/key": Endpoint;
  "reposketch/describeModel": ModelName;
  "reposketch/chat": Chat;
  "reposketch/presets": Nothing;
  "reposketch/study/read": StudyPath;
  "reposketch/study/start": StudyStart;
  "reposketch/study/reopen": Nothing;
  "reposketch/study/pause": StudyPause;
  "reposketch/study/end": StudyEnd;
  "reposketch/study/dashboard": Nothing;
  "reposketch/study/participants": Nothing;
  "reposketch/study/export": StudyExport;
  "reposketch/study/delete": Participant;
  "reposketch/run": Work;
}
export interface Endpoint {
  url: string;
}
export interface ModelName {
  model: string;
}
export interface Chat {
  id: number;
  model: string;
  turns: Turn[];
  temperature: number;
}
export interface Turn {
  role: "system" | "user" | "assistant";
  content: string;
}
export interface StudyPath {
  path: string;
}
export interface StudyStart {
  root: string;
  participant: string;
  project: string;
  studyFile: string;
  condition: string;
  consents: boolean;
  confirmedEndpoint: string;
}
export interface StudyPause {
  isPaused: boolean;
}
export interface StudyEnd {
  completed: boolean;
  survey: number | null;
}
export interface StudyExport {
  code: string;
  folder: string;
}
export interface Participant {
  code: string;
}
export interface Results {
  "reposketch/key": Key;
  "reposketch/describeModel": EditorModelInfo;
  "reposketch/chat": ChatEnd;
  "reposketch/presets": Presets;
  "reposketch/study/read": StudyView;
  "reposketch/study/start": Nothing;
  "reposketch/study/reopen": Nothing;
  "reposketch/study/pause": Nothing;
  "reposketch/study/end": Nothing;
  "reposketch/study/dashboard": StudyPage;
  "reposketch/study/participants": Participants;
  "reposketch/study/export": StudyPath;
  "reposketch/study/delete": Nothing;
  "reposketch/run": Outcome;
}
export interface Key {
  key: string;
}
export interface EditorModelInfo {
  name: string;
  contextTokens: number;
}
export interface ChatEnd {
  wasCutOff: boolean;
}
export interface Presets {
  presets: Preset[];
}
export interface Preset {
  name: string;
  repository: string;
  isDefault: boolean;
}
export interface StudyView {
  name: string;
  projects: string[];
  conditions: ConditionView[];
  assignments: AssignmentView[];
}
export interface ConditionView {
  name: string;
  description: string;
  endpoint: string;
}
export interface AssignmentView {
  participant: string;
  project: string;
  condition: string;
}
export interface StudyPage {
  html: string;
}
export interface Participants {
  codes: string[];
}
export interface Outcome {
  ending: Ending;
  message: string;
  remedy: Remedy;
  next: Offer | null;
  show: string;
  proposal: string;
}
