// The API's answers, as far as the dashboard reads them. share/openapi.yaml describes them whole.

export type Json = string | number | boolean | null | Json[] | { [name: string]: Json };
export type Attributes = Record<string, Json>;

export interface Principal {
  name: string;
  role: "viewer" | "operator" | "admin";
  region?: string;
}

export interface Diagnostic {
  file?: string;
  line: number;
  column: number;
  message: string;
}

export type TaskState = "waiting" | "running" | "held" | "committed" | "aborted" | "rolled-back" | "released";
export type Outcome = "failed" | "unknown" | "changed" | "unchanged" | "not-attempted";

export interface Undo {
  op: string;
  devices: string[];
  step: number;
}

export interface Claim {
  mode: "shared" | "exclusive";
  pattern?: string;
  names?: string[];
  count?: number;
}

export interface Task {
  id: number;
  state: TaskState;
  name: string;
  arguments: string[];
  user: string;
  dry_run: boolean;
  urgent: boolean;
  created: string;
  locked?: string;
  ended?: string;
  failure?: { kind: string; message: string };
  failures: { device: string; op: string; outcome: Outcome; message: string }[];
  setback?: string;
  locks: Claim[];
  rollback: Undo[];
  irreversible: Undo[];
  waits_for?: { id: number; name: string; user: string; state: TaskState }[];
  rule?: string;
  progress?: { op: string; done: number; total: number };
  retry_of?: number;
  takes_over?: number;
  override_rules?: string;
  tolerated?: string[];
}

export interface Change {
  device?: string;
  link?: string;
  resource?: string;
  change: "add" | "update" | "remove";
  before: Attributes;
  after: Attributes;
  config_before?: Json;
  config_after?: Json;
}

export interface Attempt {
  name: string;
  outcome: Outcome;
  commands?: string;
  message?: string;
  output?: string;
}

export interface Step {
  step: number;
  role: "work" | "undo" | "settle" | "borrow";
  op: string;
  at: string;
  arguments: Attributes;
  by?: string;
  undoes?: number;
  devices: Attempt[];
  changes: Change[];
}

export interface CountedStep extends Step {
  outcomes: Partial<Record<Outcome, number>>;
  device_count: number;
  change_count: number;
}

export interface RegionNode {
  region: string;
  holders: { task: number; mode: Claim["mode"] }[];
  waiters: { task: number; mode: Claim["mode"] }[];
  overlaps: string[];
  children: RegionNode[];
}

export interface Rule {
  name: string;
  at: string;
  text: string;
  holds: boolean;
  breach_count: number;
  breaches: string[];
  warnings: string[];
}

export const marks = ["held", "locked", "drained", "drifted"] as const;
export type Mark = (typeof marks)[number];
export type Tally = Record<Mark | "devices", number>;

export interface Drift {
  state: "drifted" | "out-of-sync" | "unknown";
  checked?: string;
  difference?: string;
}

export interface Overview extends Tally {
  workspace: string;

  drift: (Drift & { name: string })[];
  checked: number;
  drift_checked?: string;
}

export interface MapNode extends Tally {
  label: string;
  first: string;
  group: boolean;
  matches?: number;
}

export interface Topology {
  trail: { label: string; first: string }[];
  nodes: MapNode[];
  edges: { a: number; z: number; links: number; in_layer?: boolean }[];
  layers: number;
  located: (number | null)[];
}

export interface Paths {
  paths: { layer?: number; hops: { device: string; port?: string }[]; problem?: string }[];
}

export interface Matches {
  count: number;
  devices: { name: string; marks: Mark[] }[];
  next?: string;
}

export interface Device {
  name: string;
  attributes: Attributes;
  marks: Mark[];
  drift?: Drift;
  unresolved?: Record<string, string>;
  config?: Json;
  pushed?: string[];
  locks: { task: number; mode: Claim["mode"]; held: boolean }[];
  link_count: number;
  links: { port: string; peer: string; peer_port: string; attributes: Attributes }[];
}

export interface Instance {
  path: string;
  status: string;
  zombie: boolean;
  error?: string;
}

export interface Instances {
  services: Instance[];
  counts: Record<string, number>;
  total: number;
}

export interface Component {
  name: string;
  type: string;
  back_track: boolean;
  goal?: string;
  states: { name: string; status: string; when?: string; post_action_status?: string }[];
}

export interface Wait {
  component: string;
  state: string;
  back_track: boolean;
  on: "stage" | "components" | "post-action" | "pre-condition";
  conditions?: { monitor: string; trigger?: string; where: string; holds: boolean; values: Attributes }[];
}

export interface QueuedAction {
  id: string;
  action: string;
  node: string;
  status: string;
  attempts: number;
  error: string;
}

export interface PlanSummary {
  id: string;
  name: string;
  state: "solved" | "unsolvable" | "unknown" | "running" | "reached" | "stopped";
  author: string;
  created: string;
  approver?: string;
  step_count: number;
  steps_done: number;
  waves: number;
}

export interface PlanStep {
  id: number;
  action: string;
  text: string;
  after: number[];
  wave: number;
  device?: string;
  calls?: { function: string; arguments: Attributes }[];
  sets?: Attributes;
  task?: number;
  state?: TaskState;
}

export interface Culprit {
  name: string;
  at: string;
  text: string;
}

export interface Plan extends PlanSummary {
  source: string;
  calls: Record<string, number>;
  steps: PlanStep[];
  next?: number;
  reason?: string;
  obstacle?: string;
  blame?: { goals: Culprit[]; constraints: Culprit[]; objects: string[] };
}

export interface CostPart {
  name: string;
  best: number;
  worst: number;
  average: number;
  on_worst_path: number;
  stage?: string;
}

export interface Cost {
  architecture: string;
  target: string;
  best: number;
  worst: number;
  average: number;
  budget?: number;
  verdict?: "within-budget" | "over-budget";
  judged_by?: string;
  share_over_budget?: number;
  stages: CostPart[];
  tables: CostPart[];
  worst_path: { file: string; line: number; stage: string | null; cycles: number; steps: string[] }[];
}
