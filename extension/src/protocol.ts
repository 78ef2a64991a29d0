// Generated from shared/reposketch_shared/protocol by `npm run protocol`. Do not edit.

export type State =
  "verified" | "tested" | "checked statically" | "not checked" | "failing" | "to do" | "stale" | "dropped";
export type Mark = "served" | "unserved" | "left out" | "heading";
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
export type Remedy = "none" | "choose model" | "set key" | "retry" | "show log";

export interface Protocol {
  notifications: Notifications;
  requests: Requests;
  results: Results;
}
export interface Notifications {
  "reposketch/configure": Settings;
  "reposketch/chatText": ChatText;
  "reposketch/project": ProjectView;
  "reposketch/projectClosed": Root;
  "reposketch/cancel": Nothing;
  "reposketch/activity": Activity;
  "reposketch/writing": Writing;
}
export interface Settings {
  model: string;
  endpoint: string;
  contextTokens: number | null;
  steer: boolean | null;
  runChecks: boolean;
  repairSeconds: number | null;
}
export interface ChatText {
  id: number;
  text: string;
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
export interface Nothing {}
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
export interface Results {
  "reposketch/key": Key;
  "reposketch/describeModel": EditorModelInfo;
  "reposketch/chat": ChatEnd;
  "reposketch/presets": Presets;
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
export interface Outcome {
  ending: Ending;
  message: string;
  remedy: Remedy;
  next: Offer | null;
  show: string;
  proposal: string;
}
