import type { Code } from "../platform/codes.ts";
import type { Stage, Tier } from "../platform/config.ts";
import type { Spend } from "../platform/context.ts";
import type { Refusal } from "../platform/errors.ts";
import type { Change } from "../platform/git.ts";
import type { Target } from "../platform/remote.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import type { Wording } from "./commit_state.ts";
import type { Survey } from "./content.ts";
import type { ConversationEvent } from "./conversation.ts";
import type { FeedbackEvent } from "./feedback_state.ts";
import type { LaneOpened } from "./lanes.ts";
import type { IntentFit, Panel, Trigger, Vote } from "./panel.ts";
import type { ProofEvent, ProofSummary } from "./proof_state.ts";
import type { Merge, PullEvent } from "./pull_state.ts";
import type { Route } from "./route.ts";
import type { ThreadEnd, ThreadStart } from "./threads.ts";

/** The files that judge a task, as text. They come from its base commit, never from its own work. */
export interface Rules {
  config: string | null;
  gates: string | null;
  policy: string | null;
  /** The base has no config yet, so these are the checkout's `init` files, which go in with the task. */
  fromCheckout: boolean;
  /** The other files that `init` wrote in, which then go in too. */
  carried?: string[];
  /** git ignores the checkout's config. Nothing of oah's is then committed or published. */
  isPrivate?: boolean;
}

/** Changed files whose exact content the user stands behind, and a tree that holds each. */
export type Kept = Record<string, { blob: string; tree: string }>;

export interface Origin {
  name: string;
  /** What the user asked for; null for a task made by hand. Empty where they had work adopted without a word. */
  request: string | null;
  /** Whether oah made the worktree. Only there does it delete or restore files unasked. */
  own: boolean;
  checkout: string;
  worktree: string;
  branch: string | null;
  target: Target;
  /** The last commit shared with the target. Everything after it is reviewed and lands. */
  base: string;
  /** The commit that the work starts from: the base, or the user's commits on top of it. */
  start: string;
  rules: Rules;
  /** The checkout's config, which says how work runs. */
  settings: string | null;
  kept: Kept;
  content: string;
  /** What the confirmation says about local work. */
  remarks: string[];
  /** The user named the target, so it is not taken for a default branch that was renamed. */
  isTargetNamed?: boolean;
}

/** What the user can move or rename under a task. */
export interface Places extends Pick<Origin, "checkout" | "worktree" | "branch" | "target"> {
  /** The folder that holds the worktrees of the task's steps, and what is set aside. */
  corner: string;
}

/** One worker's part of a plan. */
export interface PlanStep {
  id: string;
  instructions: string;
  /** Empty for a step that only reads. */
  scope: string[];
  after: string[];
  /** The planner's choice among `[team] engines`. */
  engine: string | null;
}

export interface Lease {
  task: string;
  agent: string | null;
  scope: string[];
  worktree: string;
  note: string | null;
  takenAt: number;
  expiresAt: number;
}

export interface Acceptance {
  revision: number;
  digest: string;
  title: string;
  /** The intent section and `added`, as every engine receives them. */
  intent: string;
  /** The section that `--evolve` has added to the packet. */
  added?: string;
  packet: string;
  packetScope: string[];
  /** The existing tests whose expectations the request changes. */
  changesTests?: string[];
  /** The user's words, as the packet has them. */
  said?: string[];
}

/** `timeout` and `unrunnable` mean "could not run", which is no verdict on the work. */
export type Outcome = "passed" | "failed" | "timeout" | "unrunnable";

export type Purpose =
  | { kind: "plan" | "build" | "review" | "resolve" | "commit" | "third-way" }
  /** `step` lets a mode know its own calls. */
  | { kind: "free"; step?: string }
  /** `failures` gives each gate's failure signature, `met` counts the gates that pass, and `isClean` says where they ran. */
  | { kind: "repair"; failures: Record<string, string>; met: number; isClean?: boolean; unstarted?: string[] }
  /** `also` is the clean room's part of the same correction. */
  | { kind: "fix"; findings: string[]; also?: Purpose };

/** A change of role and effort for a run that is stuck. */
export type Approach = "rethink" | "third-way";

/** `run` is any command that drives the loop. */
export type Command = "run" | "call" | "land" | "step";

export interface Limits {
  calls: number;
  minutes: number;
  usd: number;
}

/** What was checked out when a call or a command began. */
export type Before = Pick<Snapshot, "head" | "tree" | "untracked">;

/** What is on disk, but would be in no diff and no commit. */
export interface Unseen {
  /** Only in the user's own checkout. */
  ignored: string[];
  /** Tracked files that git has been told not to look at. */
  overlooked: string[];
  /** The digest of each file of oah's that git may ignore. */
  ownFiles?: Record<string, string | null>;
}

export interface OpenCommand {
  what: "check" | "setup" | "commit" | "plan" | "restart" | "join" | "rollback";
  before: Before;
  /** The base that a restart moves to. */
  onto?: string;
  /** What a commit is to say. */
  wording?: Wording;
}

export interface CallStart {
  number: number;
  stage: Stage;
  engine: string;
  purpose: Purpose;
  label: string;
  approach: Approach | null;
  route?: Route;
  content: string;
  /** For a call that only reads: what it is asked about, so that its answer can be used after a crash. */
  question: string | null;
  /** The token that a review must quote. */
  token: string | null;
  /** Why the stage went to another engine than the configured one. */
  override: string | null;
  /** What was checked out, for calls that may edit files. */
  before: (Before & { unseen: Unseen; repositories: string[] }) | null;
  /** Only for a call whose conversation may be taken up later. */
  shown?: ThreadStart;
  /** The model whose prices give the cost, for an engine that reports only tokens. */
  pricedAs?: string;
}

export interface Failure {
  kind:
    | "auth"
    /** The service turns the account or its network away, and signing in again would not help. */
    | "denied"
    | "billing"
    | "limit"
    | "overload"
    | "model"
    /** A weaker model than the review's floor allows gave the answer. */
    | "floor"
    /** The request itself is too long for the model, or was refused, so it would probably fail again. */
    | "request"
    | "timeout"
    | "idle"
    | "crash"
    | "answer"
    | "budget"
    | "interrupted";
  message: string;
  /** When a usage limit ends, if the engine said. */
  resetAt?: number;
  /** Where a usage limit binds only one model or family: the engine's name for it. */
  limited?: string;
  /** Claude Code ran in bare mode, which reads no subscription's sign-in. */
  isBare?: true;
}

export interface CallEnd {
  failure: Failure | null;
  reply: string;
  model: string | null;
  usd: number | null;
  /** oah worked `usd` out from the tokens. */
  isEstimate?: true;
  tokens: { input: number; output: number } | null;
  thread?: ThreadEnd;
  ms: number;
}

export interface Finding {
  id: string;
  severity: "P0" | "P1" | "P2" | "P3";
  title: string;
  detail: string;
  path: string | null;
  line: number | null;
  in_scope: boolean;
  fix_kind: "local" | "design" | "stored-format";
  repeats: string | null;
  /** oah made it, and its title, from another part of the reviewer's answer. */
  derivedFrom?: "condition" | "drift" | "gamed";
  /** A check that fails on the reviewed commit, and passes once the fault is mended. */
  repro?: { check: string; expect: string | null } | null;
}

/** One run of a finding's `repro`. */
export interface Trial {
  finding: string;
  /** The content that it ran on. */
  on: string;
  outcome: "passed" | "failed" | "unrunnable";
  why: string;
  output: string;
}

/** The receipt of one review. */
export interface Round {
  round: number;
  base: string;
  head: string;
  content: string;
  intent: string;
  engine: string;
  model: string | null;
  independent: "yes" | "no" | "unknown";
  authors: string[];
  summary: string;
  confidence: number;
  findings: Finding[];
  outcome: "converged" | "changes-requested" | "needs-decision";
  /** Why the user must decide, one line for each finding. */
  reasons: string[];
  /** The findings that those lines are about. */
  toDecide?: string[];
  touchedChecks: string[];
  /** The findings that an earlier correction removed and a later one brought back. */
  reversed: string[];
  /** The digest of what `--evolve` had added to the intent. */
  added?: string;
  assessment?: IntentFit;
  /** The follow-ups that the reviewer found mended: `R1-F2` of this task, or `TASK/R1-F2` of another. */
  mended?: string[];
  panel?: Panel;
  /** What the diff started from, and the call's tier. A round from another clone's receipt has none. */
  read?: { from: string; tier: Tier };
}

export interface Ballot extends Vote {
  findings: Omit<Finding, "id">[];
}

export interface Decision {
  text: string;
  /** `review` leaves it to the reviewer to read the text and withdraw or uphold the findings. */
  then: "fix" | "dismiss" | "review";
  /** Default: the serious findings of the last round. */
  findings?: string[];
}

/** Something that was settled during a task, in the words of whoever settled it. */
export interface Remark {
  verb: "Decided" | "Dismissed" | "Noted";
  by: string;
  text: string;
  about?: string;
}

export interface LandingLine {
  check: string;
  /** `unverified` is never `passed`, also where an exception lets the landing go on. */
  state: "passed" | "failed" | "pending" | "unverified" | "skipped";
  note: string;
}

/** One gate as it stood at a finish, so that the proof can be shown when the worktree is gone. */
export interface GateRecord {
  id: string;
  title: string;
  standing: boolean;
  covers: string[];
  check: string | null;
  expect: string | null;
  state: string;
  remark: string;
  on_base: Outcome | null;
  flaky: boolean;
  output: string;
  ms: number | null;
}

/** What a commit changes of its base, kept so that `status` need not ask git. */
export interface KnownDiff {
  base: string;
  changes: Change[];
}

export type Ending =
  | { how: "landed"; head: string; checks: LandingLine[]; merge?: Merge }
  | { how: "abandoned" | "released" };

/** What another clone had done, by its receipt. It adds to what this clone knows. */
interface Inheritance {
  /** Null where the branch came without a receipt. */
  from: string | null;
  rounds: Round[];
  findings: (Finding & { corrected: boolean; dismissed: boolean })[];
  open: string[];
  waivers: Record<string, { ref: string; reason: string; by: string }>;
  onBase: Record<string, Outcome>;
  remarks: Remark[];
  spend: Spend;
  implemented: boolean;
}

/** `content` is always the digest of the worktree's files, from `contentOf`. */
export type CoreEvent =
  | PullEvent
  | FeedbackEvent
  | ProofEvent
  | ConversationEvent
  | LaneOpened
  /** `usd` is what a call that starts may cost, and so what no other lane may spend meanwhile. */
  | { type: "in-lane"; lane: string; event: TaskEvent; usd?: number }
  | { type: "opened"; origin: Origin }
  | { type: "closed"; ending: Ending }
  | { type: "trusted" }
  | { type: "took-over"; pid: number; startedAt: number; command: Command }
  | { type: "let-go"; refusal: Refusal | null }
  /** `chore` names the work beside a call that started it. */
  | { type: "spawned"; pid: number; startedAt: number; what: "program" | "git"; chore?: string }
  /** `ok` is null for something that has begun. */
  | { type: "progress"; text: string; ok: boolean | null; spend?: Spend }
  | { type: "cancel-requested" }
  | { type: "noted"; text: string }
  | { type: "floored"; floor: Tier }
  | { type: "budgeted"; limits: Partial<Limits> }
  /** `isOver`: another engine is free to take the call. */
  | { type: "waited"; ms: number; isOver?: true }
  | { type: "command-started"; command: OpenCommand }
  | { type: "command-ended"; content: string }
  /** A set-up that goes on beside the planner. */
  | { type: "set-up-started"; before: Snapshot }
  | { type: "configured"; settings: string | null; rules: Rules; setupChanged: boolean }
  /** `implemented` is set where a finished build came along from another worktree. */
  | {
    type: "prepared";
    content: string;
    kept: Kept;
    implemented?: boolean;
    initFiles?: Kept;
    ignoresTasks?: boolean;
  }
  | { type: "worktree-lost" }
  /** `copiedFrom` is the worktree that stays with the repository which this one is a copy of. */
  | { type: "moved"; places: Places; copiedFrom?: string }
  | { type: "packages-changed" }
  | {
    type: "set-up";
    tree: string | null;
    content: string;
    installed: string[];
    ms: number;
    rewrites?: Rewrites;
  }
  | { type: "drafted"; packet: string; ledger: string; approach?: string; steps?: PlanStep[] }
  | { type: "draft-written" }
  | { type: "replanned" }
  | { type: "accepted"; acceptance: Acceptance }
  | { type: "ledger-approved"; ledger: string; gates: string[] }
  | { type: "scoped"; scope: string[] }
  | { type: "kept"; kept: Kept }
  | { type: "undone"; paths: string[]; from: string; content: string }
  | { type: "lease"; lease: Lease | null; reason: string }
  | { type: "call-started"; call: CallStart }
  | { type: "call-returned"; end: CallEnd }
  | { type: "call-finished"; end: CallEnd }
  | { type: "edited"; author: string; content: string; touched: string[] }
  | { type: "adopted"; author: string | null; content: string; commits: string[] }
  | { type: "baselined"; outcomes: Record<string, Outcome> }
  | { type: "green-seen"; gates: string[] }
  | { type: "red-adopted"; gates: string[] }
  /** `isClean` is set for a run in the clean room. */
  | { type: "gate-ran"; gate: string; ref: string; outcome: Outcome; ms: number; isClean?: boolean }
  /** The time of a probe, or of set-up in the clean room. */
  | { type: "room-used"; label: string; ms: number }
  | { type: "check-ended"; leftovers: string[] }
  | { type: "waived"; gate: string; ref: string; reason: string }
  | { type: "retried" }
  | { type: "remarked"; remark: Remark }
  /** oah is about to write this blob as the task's page in the wiki, or a commit hook has made it from that. */
  | { type: "recorded"; path: string; blob: string; digest: string; key: string }
  /** `clean` is null where a commit hook left changes behind. */
  | { type: "committed"; head: string; content: string; clean: Survey | null; diff?: KnownDiff }
  | { type: "commit-failed"; content: string; output: string[]; hasSecrets?: true }
  | { type: "commit-guided"; subject: string | null }
  | { type: "panel-called"; first: Round; triggers: Trigger[]; seats: number }
  | { type: "voted"; ballot: Ballot }
  /** Too few members could run. */
  | { type: "panel-adjourned"; failure: Failure }
  | { type: "reviewed"; round: Round }
  | { type: "reproduced"; trials: Trial[] }
  | { type: "decided"; decision: Decision }
  | { type: "extended"; what: "round" | "attempt" }
  | { type: "feedback"; text: string }
  | { type: "left-as-is" }
  | { type: "finished"; head: string; summary: string | null; gates: GateRecord[]; proof?: ProofSummary }
  /** `from` is the branch that is rebased, or the commit where there is no branch. */
  | { type: "sync-started"; onto: string; from: string; head: string }
  | { type: "sync-continued"; tree: string }
  | { type: "sync-conflicted"; paths: string[]; tree: string }
  | { type: "sync-dropped"; content: string }
  | { type: "based"; base: string; rules: Rules; kept: Kept; content: string; head?: string }
  | { type: "pushed"; head: string }
  | { type: "inherited" } & Inheritance
  | { type: "landing"; head: string; checks: LandingLine[] }
  | { type: "ci-excepted"; head: string; reason: string }
  | { type: "noticed"; code: Code; text: string };

/** Each mode adds its own events here. */
// deno-lint-ignore no-empty-interface
export interface ModeEvents {}

/** Tracked files that set-up found as in `head`, and left as in `tree`. */
export interface Rewrites {
  head: string;
  tree: string;
  paths: string[];
}

export type TaskEvent = CoreEvent | ModeEvents[keyof ModeEvents];
