// How each event changes a task's state.
import { ledgerFile, packetFile } from "../platform/paths.ts";
import type { Recorded } from "../platform/store.ts";
import { unique } from "../platform/text.ts";
import { sharpens, updateAttempts } from "./attempts.ts";
import { updateCommits } from "./commit_state.ts";
import { updateControl } from "./control_state.ts";
import { updateConversation } from "./conversation.ts";
import type { CallEnd, TaskEvent } from "./events.ts";
import { updateFeedback } from "./feedback_state.ts";
import { updateLanes, withCall } from "./lanes.ts";
import { modesInUse } from "./mode.ts";
import { updatePull } from "./pull_state.ts";
import { updateRecord } from "./record_state.ts";
import { isOutage, isUsers, releaseRepros, updateReviews } from "./review_state.ts";
import { noteRoute } from "./route.ts";
import { initialState, type TaskState } from "./state.ts";
import { noteThread } from "./threads.ts";

function updateTakeover(state: TaskState, event: Recorded<TaskEvent>): void {
  if (event.type !== "inherited") return;
  const { reviews } = state;
  const { rounds, findings, open } = event;
  reviews.rounds.push(...rounds);
  reviews.findings.push(...findings.map((finding) => ({ ...finding, history: [] })));
  reviews.open = unique([...reviews.open.filter((id) => rounds.length === 0 || isUsers(id)), ...open]);
  if (rounds.length > 0) {
    const undecided = rounds.at(-1)!.outcome === "needs-decision" && open.some((id) => !isUsers(id));
    Object.assign(reviews, { undecided, decision: null, failures: [] });
  }
  state.record.remarks.push(...event.remarks);
  state.inheritedFrom = event.from ?? "another clone";
  state.waivers = { ...event.waivers, ...state.waivers };
  state.onBase = { ...event.onBase, ...state.onBase };
  if (event.spend.calls > state.spend.calls) state.spend = event.spend;
  state.authors = unique([...state.authors, ...rounds.at(-1)?.authors ?? []]);
  state.commits ||= 1;
  state.started = true;
  state.implemented ||= event.implemented;
}

const REMEMBERED_PROBES = 20;

function updateProof({ proof, openCall }: TaskState, event: TaskEvent): void {
  if (event.type === "probed") proof.probes = [...proof.probes.slice(-REMEMBERED_PROBES), event.probes];
  else if (event.type === "mutated") {
    proof.mutations = [...proof.mutations.slice(-REMEMBERED_PROBES), event.mutation];
  } else if (event.type === "fix-named") proof.fix.push(event.path);
  else if (event.type === "test-changes-kept") proof.keptTestChanges.push(event.key);
  else if (event.type === "retried") Object.assign(proof, { probes: [], mutations: [] });
  else if (event.type === "hollow-excused") {
    for (const gate of event.gates) proof.excused[gate] = { how: event.how, text: event.text };
  } else if (event.type === "call-finished" && !event.end.failure) {
    proof.isSharpened ||= sharpens(openCall);
  }
}

function addAuthor(state: TaskState, author: string): void {
  state.uncommittedAuthors = [...state.uncommittedAuthors.filter((each) => each !== author), author];
  state.authors = unique([...state.authors, author]);
}

function finishCall(state: TaskState, end: Recorded<{ end: CallEnd }>): void {
  const call = state.openCall!;
  const { purpose, before, engine } = call;
  const { failure, ms } = end.end;
  state.spend = withCall(state.spend, end.end);
  state.openCall = null;
  state.lastCall = { ...call, ...end.end };
  state.workedMs += ms;
  state.silences = failure?.kind === "idle" ? state.silences + 1 : 0;
  state.outage = failure && isOutage(failure)
    ? {
      engine,
      kind: failure.kind,
      count: (state.outage?.count ?? 0) + 1,
      at: end.at,
      resetAt: failure.resetAt ?? null,
    }
    : null;
  noteRoute(state.routes, call, failure);
  noteThread(state, call, end.end);
  if (before) state.retryAfter = end.id;
  if (failure) return;
  if (purpose.kind === "resolve" && state.syncing) {
    state.syncing.attempts++;
    state.resolved = unique([...state.resolved, ...state.syncing.conflict?.paths ?? []]);
  }
  if (state.conversation.blocked?.how === "said") return;
  if (purpose.kind === "fix" && purpose.findings.some(isUsers)) {
    state.unheeded = { content: call.content, reply: end.end.reply };
  }
  if (purpose.kind === "build") state.implemented = true;
  if (purpose.kind === "commit") state.commitFailure = null;
}

function move(state: TaskState, { places, copiedFrom }: Extract<TaskEvent, { type: "moved" }>): void {
  const lanes = [...state.lanes?.byId.values() ?? []].map(({ own }) => own);
  const { checkout, corner, target } = places;
  for (const lane of lanes) {
    Object.assign(lane, lane.worktree === state.worktree ? places : { checkout, corner, target });
  }
  Object.assign(state, places);
  if (copiedFrom === undefined) return;
  if (copiedFrom !== places.worktree) state.copiedFrom = copiedFrom;
  // The processes on record are the original's, and may still be at work there.
  for (const { control } of [state, ...lanes]) {
    Object.assign(control, { holder: null, child: null, chores: {}, doing: null, cancelRequested: false });
  }
}

function updateCatchingUp(state: TaskState, { type }: TaskEvent): void {
  if (type === "sync-started") state.catchingUp = "done";
  else if (type === "sync-dropped") state.catchingUp = "given-up";
  else if ((type === "reviewed" || type === "took-over") && state.catchingUp === "done") {
    delete state.catchingUp;
  }
}

function headIn(event: TaskEvent): string | undefined {
  if (event.type === "command-started") return event.command.before.head;
  if (event.type === "call-started") return event.call.before?.head;
  if (event.type === "reviewed") return event.round.head;
  return event.type === "committed" || event.type === "finished" ? event.head : undefined;
}

/** Work that went on beside a call has taken none of the task's time. */
function timeAlone({ openCall, lastCall }: TaskState, { at, ms }: { at: number; ms: number }): number {
  const call = openCall ?? lastCall;
  if (!call) return ms;
  const lasted = openCall ? openCall.returned?.ms : lastCall!.ms;
  const until = lasted === undefined ? at : Math.min(at, call.startedAt + lasted);
  return ms - Math.max(0, until - Math.max(at - ms, call.startedAt));
}

const COMMAND_ENDS = new Set<TaskEvent["type"]>([
  "command-ended",
  "check-ended",
  "prepared",
  "set-up",
  "committed",
  "commit-failed",
  "worktree-lost",
]);

/** Applies one event in place. */
export function apply(state: TaskState, event: Recorded<TaskEvent>): void {
  state.lastEventAt = event.at;
  updateRecord(state.record, event, state.openCall, state.reviews);
  updateConversation(state, event);
  updateReviews(state.reviews, event, state.openCall);
  updateControl(state.control, event);
  updateAttempts(state.attempts, event, state.openCall ?? state.lastCall);
  updatePull(state, event);
  updateFeedback(state, event);
  updateTakeover(state, event);
  updateProof(state, event);
  updateCommits(state, event);
  updateCatchingUp(state, event);
  for (const mode of modesInUse()) mode.fold?.(state, event);
  // What ends beside the planner leaves its command open.
  const isBesidePlan = state.openCommand?.what === "plan" && ["set-up", "check-ended"].includes(event.type);
  if (COMMAND_ENDS.has(event.type) && !isBesidePlan) state.openCommand = null;
  if (
    event.type === "gate-ran" || event.type === "room-used" || event.type === "set-up" ||
    event.type === "waited"
  ) {
    state.workedMs += timeAlone(state, event);
  }
  if ("content" in event && event.type !== "commit-failed") state.content = event.content;
  if (!state.syncing) state.lastHead = headIn(event) ?? state.lastHead;
  switch (event.type) {
    case "moved":
      move(state, event);
      break;
    case "lane-opened":
    case "in-lane":
      updateLanes(state, event, { start: initialState, apply });
      break;
    case "closed":
      state.ending = event.ending;
      break;
    case "took-over":
      // Whoever starts again may know that the cause is gone.
      for (const each of [state, ...[...state.lanes?.byId.values() ?? []].map(({ own }) => own)]) {
        Object.assign(each, { outage: null, silences: 0 });
      }
      break;
    case "waited":
      if (event.isOver && state.outage) state.outage.isOver = true;
      break;
    case "floored":
      state.routes.floor = event.floor;
      break;
    case "budgeted":
      state.limits = { ...state.limits, ...event.limits };
      break;
    case "command-started":
      state.openCommand = { ...event.command, startedAt: event.at };
      break;
    case "landing":
      state.landing = { head: event.head, checks: event.checks };
      break;
    case "trusted":
      state.trusted = true;
      break;
    case "configured":
      state.settings = event.settings;
      // What failed before may have failed for want of these settings.
      state.retryAfter = event.id;
      if (event.setupChanged) state.setUpAt = null;
      state.rules = event.rules;
      break;
    case "prepared":
      if (!state.prepared) Object.assign(state, { prepared: true, preparedAt: event.at });
      state.implemented ||= event.implemented === true;
      state.ignoresTasks = event.ignoresTasks ?? state.ignoresTasks;
      delete state.copiedFrom;
      state.kept = { ...state.kept, ...event.kept };
      break;
    case "set-up-started":
      state.settingUp = { before: event.before, startedAt: event.at };
      break;
    case "set-up":
      delete state.settingUp;
      state.setUpAt = event.tree;
      if (event.rewrites) state.rewrites = event.rewrites;
      else delete state.rewrites;
      state.installed = unique([...state.installed, ...event.installed]);
      break;
    case "packages-changed":
      state.setUpAt = null;
      break;
    case "worktree-lost":
      delete state.settingUp;
      state.prepared = false;
      state.setUpAt = null;
      state.implemented &&= state.commits > 0;
      break;
    case "drafted":
      state.draft = {
        packet: event.packet,
        ledger: event.ledger,
        approach: event.approach ?? state.draft?.approach,
        written: false,
      };
      break;
    case "replanned":
      state.replanned = true;
      break;
    case "draft-written":
      state.draft!.written = true;
      // Whatever a worker did to these is gone.
      state.touched = state.touched.filter((path) =>
        path !== packetFile(state.name) && path !== ledgerFile(state.name)
      );
      break;
    case "accepted":
      if (state.accepted && state.accepted.digest !== event.acceptance.digest) {
        if (state.touched.includes(packetFile(state.name))) {
          state.workersIntents.push(event.acceptance.digest);
        }
        releaseRepros(state.reviews, ({ trial }) => trial?.outcome === "passed");
      }
      state.accepted = event.acceptance;
      state.touched = state.touched.filter((path) => path !== packetFile(state.name));
      break;
    case "ledger-approved":
      state.ledger = { text: event.ledger, gates: event.gates };
      state.touched = state.touched.filter((path) => path !== ledgerFile(state.name));
      break;
    case "scoped":
      state.scope = event.scope;
      break;
    case "kept":
      state.kept = { ...state.kept, ...event.kept };
      state.touched = state.touched.filter((path) => !Object.hasOwn(event.kept, path));
      break;
    case "undone":
      state.touched = [...new Set(state.touched).difference(new Set(event.paths))];
      break;
    case "lease":
      state.lease = event.lease;
      if (event.lease) state.agent = event.lease.agent;
      break;
    case "call-started":
      state.openCall = { ...event.call, startedAt: event.at, returned: null };
      state.started ||= event.call.before !== null;
      break;
    case "call-returned":
      state.openCall!.returned = event.end;
      break;
    case "call-finished":
      finishCall(state, event);
      break;
    case "edited":
      addAuthor(state, event.author);
      state.touched = unique([...state.touched, ...event.touched]);
      break;
    case "adopted":
      if (event.author) addAuthor(state, event.author);
      state.handCommits = unique([...state.handCommits, ...event.commits]);
      // Edits on top of a build that broke off do not say that it is complete, nor do they replace a mode's steps.
      state.implemented ||= (!state.started && !state.adjustments.alwaysBuilds) || state.request === null;
      state.started = true;
      break;
    case "baselined":
      state.onBase = event.outcomes;
      break;
    case "green-seen":
      state.greenSeen = unique([...state.greenSeen, ...event.gates]);
      break;
    case "red-adopted":
      state.redAdopted = unique([...state.redAdopted, ...event.gates]);
      break;
    case "check-ended":
      state.leftovers = unique([...state.leftovers, ...event.leftovers]);
      break;
    case "waived":
      state.waivers[event.gate] = { ref: event.ref, reason: event.reason };
      break;
    case "retried":
      state.retryAfter = event.id;
      state.commitFailure = null;
      if (state.syncing) state.syncing.attempts = 0;
      break;
    case "committed":
      state.commits++;
      state.lastCommit = { head: event.head, clean: event.clean, diff: event.diff };
      state.uncommittedAuthors = [];
      state.commitFailure = null;
      break;
    case "commit-failed":
      state.commitFailure = {
        content: event.content,
        output: event.output,
        fix: false,
        hasSecrets: event.hasSecrets,
      };
      break;
    case "commit-guided":
      state.subject = event.subject ?? state.subject;
      state.commitFailure = event.subject === null && state.commitFailure
        ? { ...state.commitFailure, fix: true }
        : null;
      break;
    case "left-as-is":
      state.unheeded = null;
      break;
    case "feedback":
    case "objected":
      state.unheeded = null;
      state.finishedAt = null;
      state.landing = null;
      break;
    case "finished":
      state.finishedAt = event.head;
      state.gatesAtFinish = event.gates;
      state.proofAtFinish = event.proof;
      state.landing = null;
      break;
    case "sync-started":
      state.syncing = {
        onto: event.onto,
        from: event.from,
        head: event.head,
        startedAt: event.at,
        attempts: 0,
        conflict: null,
        resolutions: {},
      };
      break;
    case "sync-continued": {
      const sync = state.syncing!;
      if (sync.conflict) sync.resolutions[sync.conflict.tree] = event.tree;
      Object.assign(sync, { conflict: null, startedAt: event.at });
      break;
    }
    case "sync-conflicted":
      Object.assign(state.syncing!, {
        attempts: 0,
        startedAt: null,
        conflict: { paths: event.paths, tree: event.tree },
      });
      break;
    case "pushed":
      state.pushed = event.head;
      break;
    case "sync-dropped":
      state.syncing = null;
      state.uncommittedAuthors = [];
      break;
    case "based":
      Object.assign(state, { base: event.base, rules: event.rules, kept: event.kept, syncing: null });
      state.uncommittedAuthors = [];
      break;
    case "ci-excepted":
      state.ciExceptions[event.head] = event.reason;
      break;
    case "noticed":
      state.notices.push({ code: event.code, text: event.text });
      break;
  }
}

/** The state after one more event. Each opening of a name starts it afresh. */
export function folded(state: TaskState | null, event: Recorded<TaskEvent>): TaskState | null {
  if (event.type === "opened") return initialState(event.origin, event.at);
  if (state) apply(state, event);
  return state;
}
