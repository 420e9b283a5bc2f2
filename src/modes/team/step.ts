// One step, from its worktree to its join. Each move follows from what is on record, so a crash repeats none.
import { callEngine, type CallRequest, finishCall } from "../../engines/call.ts";
import { callRefusal } from "../../engines/call_refusal.ts";
import { runWorker } from "../../engines/worker.ts";
import type { Facts } from "../../loop/facts.ts";
import { withRetries } from "../../loop/lanes.ts";
import { oah } from "../../platform/advice.ts";
import type { Context, Env } from "../../platform/context.ts";
import { checked, insist, refuse } from "../../platform/errors.ts";
import { exists, lstat } from "../../platform/files.ts";
import { lockAny } from "../../platform/locks.ts";
import { dataFolder } from "../../platform/paths.ts";
import { maskedEnd } from "../../platform/secrets.ts";
import type { Snapshot } from "../../platform/snapshot.ts";
import { capped, count, shortSha, unique } from "../../platform/text.ts";
import { privateCommit } from "../../platform/trees.ts";
import { HUMAN } from "../../task/authors.ts";
import { survey } from "../../task/content.ts";
import { Lane } from "../../task/lane.ts";
import { findOutOfScope, guardedWith } from "../../task/scope.ts";
import type { Task } from "../../task/task.ts";
import { copiesAreBehind } from "../../worktree/copies.ts";
import { needsSetup, unresolvedFiles } from "../../worktree/pending.ts";
import { holdAside } from "../../worktree/set_aside.ts";
import { setUpWorktree } from "../../worktree/set_up.ts";
import { conflictBrief, MAX_FINDINGS, stepBrief } from "./briefs.ts";
import type { Joiner } from "./joining.ts";
import { mergeStep } from "./merging.ts";
import { engineOf, onlyReads, scopeOf } from "./next.ts";
import { type Blockage, laneOf, type StepState } from "./state.ts";
import { leaseStep, prepareStep, worktreeOf } from "./worktrees.ts";

/** The ranges end below 32768, where Linux begins to hand out ports by itself. */
const FIRST_PORT = 20_000;
const PORTS = 100;
const RANGES = 120;

/** A range that no other worker of this user has, in any team or repository, until it is disposed of. */
async function takePorts(context: Context): Promise<Disposable & { env: Env }> {
  const files = Array.from({ length: RANGES }, (_, range) => `${dataFolder(context)}/ports/${range}.lock`);
  const lock = await lockAny(files, context.signal);
  const first = FIRST_PORT + PORTS * files.indexOf(lock.path);
  return {
    env: { PORT: String(first), OAH_PORTS: `${first}-${first + PORTS - 1}` },
    [Symbol.dispose]: () => lock[Symbol.dispose](),
  };
}

const MAX_CORRECTIONS = 2;

/** What all steps of one run share. */
export interface TeamContext {
  task: Task;
  facts: Facts;
  joiner: Joiner;
  /** How many may be in a call at once. */
  width: number;
}

/** One step at work. `step` is part of the task's state, and so always current. */
interface StepContext extends TeamContext {
  step: StepState;
  lane: Lane;
  /** The whole reply of a step that only reads. The store keeps just the end of a reply. */
  findings?: string;
}

export async function openStep({ task, joiner, width }: TeamContext, step: StepState): Promise<Lane> {
  const worktree = worktreeOf(task.state, step);
  const isLost = task.state.lanes?.byId.get(laneOf(step))?.own.prepared && !lstat(worktree);
  if (isLost) {
    task.notice(
      "OAH_WORKTREE_REMADE",
      `The worktree of step ${step.id} was deleted or left behind, so it starts again.`,
    );
  }
  if (step.start === null && lstat(worktree)) {
    refuse("OAH_TASK_EXISTS", `${worktree} is there already, and is not this task's.`, {
      next: oah`resume ${task.name}`.after("Move it away, then:"),
    });
  }
  if (step.start === null || isLost) {
    const place = { worktree, start: await joiner.tip(), scope: scopeOf(step, task.state.scope) };
    task.record(
      { type: "lane-opened", lane: laneOf(step), place },
      { type: "step-started", step: step.id, start: place.start },
    );
  }
  return await Lane.open(task, laneOf(step), width);
}

function block({ task, step }: StepContext, kind: Blockage["kind"], details: string[]): void {
  task.record({ type: "step-snagged", step: step.id, snag: { kind, details } });
}

type Ask = Pick<CallRequest, "stage" | "purpose" | "label" | "brief" | "engine">;

async function read(
  context: StepContext,
  { tree }: Snapshot,
  request: Ask & Pick<CallRequest, "env">,
): Promise<void> {
  const { lane } = context;
  const call = await callEngine(lane, { ...request, access: "read", tree });
  context.findings = maskedEnd(call.end.reply, lane.session.env, MAX_FINDINGS);
  finishCall(lane, call);
  insist(call.end.failure && callRefusal(lane, call, call.end.failure));
}

/** A failure that is the step's own is on record and decides its next move. Any other is thrown. */
async function callWorker(
  context: StepContext,
  first: Snapshot,
  ask: Ask,
  alsoScope: string[] = [],
): Promise<void> {
  const { task, lane, step } = context;
  using ports = await takePorts(lane.session);
  leaseStep(lane, step.id, [...scopeOf(step, task.state.scope), ...alsoScope]);
  const request = { ...ask, env: { OAH_STEP: step.id, ...ports.env } };
  const [failures, firstCall] = [step.failures.length, lane.nextCall];
  const { problem } = await checked(() =>
    withRetries(lane, async () => {
      const snapshot = lane.nextCall === firstCall ? first : await lane.snapshot();
      await (onlyReads(step) ? read(context, snapshot, request) : runWorker(lane, snapshot, request));
    })
  );
  if (step.failures.length <= failures) insist(problem);
}

async function setUp(context: StepContext, snapshot: Snapshot): Promise<void> {
  const { problem } = await checked(() => setUpWorktree(context.lane, snapshot));
  if (problem?.code === "OAH_SETUP_FAILED") {
    block(context, "setup", [problem.message, ...problem.details ?? []]);
  } else insist(problem);
}

async function build(context: StepContext, snapshot: Snapshot): Promise<void> {
  const { task, facts, lane, step } = context;
  // An earlier step may have broken the set-up. A worker that the user has sent in goes ahead without it.
  const isBare = lane.state.setUpAt === null && step.told.length === 0;
  if (isBare && await needsSetup(lane, snapshot)) return await setUp(context, snapshot);
  if (await copiesAreBehind(lane, snapshot)) return await setUp(context, snapshot);
  await callWorker(context, snapshot, {
    stage: "initial",
    purpose: { kind: onlyReads(step) ? "free" : "build" },
    label: `step ${step.id}`,
    engine: engineOf(step, task.state.team!, task.settings),
    brief: await stepBrief(task, facts, step),
  });
}

async function resolve(context: StepContext, snapshot: Snapshot): Promise<void> {
  const { task, facts, lane, step } = context;
  const { conflict, corrections } = step.merge!;
  // A correction that broke off may have removed the markers, and not yet put the other side back.
  const left = lane.state.lastCall?.failure
    ? conflict!.paths
    : await unresolvedFiles(lane.git, conflict!, snapshot);
  if (left.length === 0) return task.record({ type: "step-resolved", step: step.id });
  if (corrections >= MAX_CORRECTIONS) return block(context, "conflict", left);
  if (await copiesAreBehind(lane, snapshot)) return await setUp(context, snapshot);
  const brief = conflictBrief(task, facts, step, left);
  const label = `resolve conflicts of step ${step.id}`;
  await callWorker(
    context,
    snapshot,
    { stage: "correction", purpose: { kind: "resolve" }, label, brief },
    left,
  );
}

/** Checks what is really in the worktree against the step's lease, and joins it. */
async function handIn(context: StepContext, snapshot: Snapshot): Promise<void> {
  const { task, joiner, lane, step } = context;
  const { tree, dirtySubmodules } = snapshot;
  const start = step.start!;
  const [changes, { content, wiki }] = await Promise.all([
    lane.git.changes(start, tree),
    survey(lane.git, snapshot),
  ]);
  const changed = changes.map(({ path }) => path);
  const paths = onlyReads(step) ? [] : changed;
  const guarded = paths.filter(guardedWith(wiki));
  if (guarded.length > 0) return block(context, "protected", guarded);
  const bounds = { name: task.name, scope: scopeOf(step, task.state.scope), kept: {} };
  const outOfScope = onlyReads(step) ? [] : findOutOfScope(bounds, changes, []);
  if (outOfScope.length > 0) return block(context, "strays", outOfScope);
  // A submodule's new commit would be only in this worktree, and go with it.
  const submodules = [
    ...dirtySubmodules,
    ...paths.filter((path) => exists(`${lane.state.worktree}/${path}/.git`)),
  ];
  if (submodules.length > 0) return block(context, "submodule", unique(submodules));
  if (changed.length > paths.length) {
    await holdAside(lane, tree);
    task.notice(
      "OAH_REWRITE_UNDONE",
      `Step ${step.id} was only to read, and its edits to ${capped(changed, 4).join(", ")} are left out. ` +
        `They are in the git tree ${shortSha(tree)}.`,
    );
  }

  const { authors, lastCall, content: known } = lane.state;
  const byHand = paths.length > 0 && content !== known ? [HUMAN] : [];
  const reply = context.findings ?? lastCall!.reply;
  const work = {
    step: step.id,
    start,
    tree,
    paths,
    reply,
    authors: unique([...authors, lastCall!.engine, ...byHand]),
  };
  if (await joiner.join(work)) {
    const text = `step ${step.id} is in${onlyReads(step) ? "" : `: ${count(paths.length, "file")}`}`;
    return lane.session.report({ kind: "did", ok: true, text });
  }
  if (byHand.length > 0) lane.record({ type: "edited", author: HUMAN, content, touched: [] });
  const [commit, onto] = await Promise.all([
    privateCommit(lane.git, tree, start, `step ${step.id}`),
    joiner.tip(),
  ]);
  task.record({ type: "step-merging", step: step.id, work: commit, onto });
}

/** Works on a step until it has joined or is at a snag. */
export async function runStep(shared: TeamContext, step: StepState, lane: Lane): Promise<void> {
  const context: StepContext = { ...shared, step, lane };
  while (!step.end && !step.snag) {
    lane.session.signal.throwIfAborted();
    if (!lane.state.prepared) await prepareStep(lane, step.start!);
    else if (step.merge && !step.merge.conflict) await mergeStep(lane, step);
    else await (step.merge ? resolve : step.built ? handIn : build)(context, await lane.snapshot());
  }
}
