import type { Snapshot } from "../platform/snapshot.ts";
import type { Code } from "../platform/codes.ts";
import type { Spend } from "../platform/context.ts";
import { cornerAround } from "../platform/layout.ts";
import type { Refusal } from "../platform/errors.ts";
import { type Attempts, noAttempts } from "./attempts.ts";
import { type CommitState, noCommits } from "./commit_state.ts";
import type { Survey } from "./content.ts";
import { type ControlState, idleControl } from "./control_state.ts";
import { type Conversation, noConversation } from "./conversation.ts";
import type {
  Acceptance,
  CallEnd,
  CallStart,
  Ending,
  GateRecord,
  KnownDiff,
  LandingLine,
  Lease,
  Limits,
  OpenCommand,
  Origin,
  Outcome,
  Places,
  Rewrites,
} from "./events.ts";
import type { FeedbackState } from "./feedback_state.ts";
import type { LanesOf } from "./lanes.ts";
import { noProof, type ProofState, type ProofSummary } from "./proof_state.ts";
import type { PullState } from "./pull_state.ts";
import { noRecord, type RecordState } from "./record_state.ts";
import { noReviews, type Reviews } from "./review_state.ts";
import { noRoutes, type PastRoutes } from "./route.ts";
import type { Thread } from "./threads.ts";

interface Sync {
  onto: string;
  from: string;
  /** The commit that the branch was at. */
  head: string;
  attempts: number;
  /** Where the rebase stopped: the files, and the tree as git left it. */
  conflict: { paths: string[]; tree: string } | null;
  /** When oah began a rebase command whose outcome is not on record. */
  startedAt: number | null;
  /** The tree that each conflicted tree was resolved to. */
  resolutions: Record<string, string>;
}

/** How a mode changes the ordinary steps. Its fold sets these, so that no code below the loop has to know it. */
interface Adjustments {
  /** The task's own gates pass on the base, and guard what works in place of proving the change. */
  gatesOnlyGuard?: boolean;
  /** Paths that no worker may change, and what the user is told that they are. */
  frozen?: { paths: string[]; what: string };
  /** Why each of these gates cannot be waived, by its `ref`. */
  unwaivable?: Record<string, Refusal>;
  /** A gate that must itself be seen to fail without the change, and the code of the stop where it is not. */
  mustProve?: { ref: string; code: Code };
  /** Follows the intent in a reviewer's brief. */
  forReviewer?: string;
  /** Much depends on the plan, so it gets a stronger model. */
  raisesPlanTier?: boolean;
  /** What is uncommitted may still be undone, so it is not to be published. */
  isOnTrial?: boolean;
  /** A build is one of many tries, which may change nothing or be undone. */
  buildsAreTrials?: boolean;
  /** The work exists before the plan does, so even a revision of the first plan is one more thing to do. */
  hasWorkAlready?: boolean;
  /** Edits by hand before the work do not take the place of the build. */
  alwaysBuilds?: boolean;
}

/** A fold over one task's events. Gates are named by their digests. */
export interface TaskState extends Origin, Places {
  lastEventAt: number;
  ending: Ending | null;
  /** The user passed `--yes`: what the planner drafts is accepted unasked. */
  trusted: boolean;
  prepared: boolean;
  /** git's record of the task's worktree is no newer than this. */
  preparedAt: number;
  /** In a copy of a repository, until the task has a worktree of its own: the original's. */
  copiedFrom?: string;
  /** The last commit that oah saw the task's branch at. */
  lastHead: string;
  /** The tree that `[worktree] setup` last ran on. */
  setUpAt: string | null;
  draft: { packet: string; ledger: string; approach?: string; written: boolean } | null;
  /** The planner was asked for better gates, which happens once. */
  replanned: boolean;
  accepted: Acceptance | null;
  ledger: { text: string; gates: string[] } | null;
  scope: string[];
  lease: Lease | null;
  /** The name under which the lease was last held. */
  agent: string | null;
  control: ControlState;
  /** `returned` is set once the engine has ended, until what came of that is recorded. */
  openCall: (CallStart & { startedAt: number; returned: CallEnd | null }) | null;
  lastCall: (CallStart & CallEnd & { startedAt: number }) | null;
  openCommand: (OpenCommand & { startedAt: number }) | null;
  /** A set-up that is running beside the planner. Until it ends, the files count as they were before it. */
  settingUp?: { before: Snapshot; startedAt: number };
  spend: Spend;
  /** Time spent in calls, checks, set-up and outages; not time spent waiting for the user. */
  workedMs: number;
  limits: Partial<Limits>;
  /** The last calls failed because the engine's service could not take them. */
  outage:
    | {
      engine: string;
      kind: "limit" | "overload";
      count: number;
      at: number;
      resetAt: number | null;
      isOver?: true;
    }
    | null;
  /** How many calls in a row were ended for silence. */
  silences: number;
  /** The request, and all that the user has said since, word for word. */
  said: string[];
  conversation: Conversation;
  /** The files in which an engine has resolved a conflict. */
  resolved: string[];
  /** The intents that a worker wrote, and the user only accepted. */
  workersIntents: string[];
  /** Someone has begun to edit files. */
  started: boolean;
  implemented: boolean;
  uncommittedAuthors: string[];
  authors: string[];
  handCommits: string[];
  /** oah's own files that a worker changed, until the user keeps or undoes that. */
  touched: string[];
  /** Untracked files that checks left behind, and those that set-up made. */
  leftovers: string[];
  installed: string[];
  rewrites?: Rewrites;
  onBase: Record<string, Outcome>;
  /** Gates that pass on the base, and that the user has accepted as keeping behaviour. */
  greenSeen: string[];
  redAdopted: string[];
  proof: ProofState;
  attempts: Attempts;
  routes: PastRoutes;
  /** A failure recorded before this event deserves another run. */
  retryAfter: number;
  /** `by` names the teammate whose waiver it is. */
  waivers: Record<string, { ref: string; reason: string; by?: string }>;
  commits: number;
  commit: CommitState;
  /** The project has git ignore `.oah/tasks`. That holds for the task, whatever its work or an older branch says. */
  ignoresTasks: boolean;
  /** The last commit that oah made, and what it holds. */
  lastCommit: { head: string; clean: Survey | null; diff?: KnownDiff } | null;
  commitFailure: { content: string; output: string[]; fix: boolean; hasSecrets?: true } | null;
  subject: string | null;
  reviews: Reviews;
  record: RecordState;
  /** The content that a correction of the user's own finding was given, and its reply. */
  unheeded: { content: string; reply: string } | null;
  finishedAt: string | null;
  gatesAtFinish: GateRecord[];
  proofAtFinish?: ProofSummary;
  /** The user confirmed this landing, and oah began it. */
  landing: { head: string; checks: LandingLine[] } | null;
  /** Why a run does not rebase by itself: it has for this round, or the last rebase was aborted. */
  catchingUp?: "done" | "given-up";
  syncing: Sync | null;
  /** The commit that oah last pushed to the task's remote branch. */
  pushed: string | null;
  ciExceptions: Record<string, string>;
  notices: { code: Code; text: string }[];
  adjustments: Adjustments;
  // What only some tasks have. Each is absent until its first event. A mode adds its own state in the same way.
  /** The teammate from whose branch or receipt the task last took work. */
  inheritedFrom?: string;
  fromGitHub?: FeedbackState;
  pull?: PullState;
  lanes?: LanesOf<TaskState>;
  /** By engine. */
  threads?: Map<string, Thread>;
}

export function initialState(origin: Origin, at: number): TaskState {
  return {
    ...origin,
    lastEventAt: at,
    ending: null,
    trusted: false,
    corner: cornerAround(origin.worktree),
    prepared: !origin.own,
    preparedAt: at,
    lastHead: origin.start,
    setUpAt: null,
    draft: null,
    replanned: false,
    accepted: null,
    ledger: null,
    scope: [],
    lease: null,
    agent: null,
    control: idleControl(),
    openCall: null,
    lastCall: null,
    openCommand: null,
    workedMs: 0,
    limits: {},
    outage: null,
    silences: 0,
    conversation: noConversation(),
    resolved: [],
    workersIntents: [],
    said: origin.request ? [origin.request] : [],
    spend: { calls: 0, usd: 0, unpriced: 0 },
    started: false,
    implemented: false,
    uncommittedAuthors: [],
    authors: [],
    handCommits: [],
    touched: [],
    leftovers: [],
    installed: [],
    onBase: {},
    greenSeen: [],
    redAdopted: [],
    proof: noProof(),
    attempts: noAttempts(),
    routes: noRoutes(),
    retryAfter: 0,
    waivers: {},
    commits: 0,
    commit: noCommits(origin),
    ignoresTasks: false,
    lastCommit: null,
    commitFailure: null,
    subject: null,
    reviews: noReviews(),
    record: noRecord(at),
    unheeded: null,
    finishedAt: null,
    gatesAtFinish: [],
    landing: null,
    syncing: null,
    pushed: null,
    ciExceptions: {},
    notices: [],
    adjustments: {},
  };
}
