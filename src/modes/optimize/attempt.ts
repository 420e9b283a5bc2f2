import { shortened } from "../../platform/section.ts";
import template from "../../../templates/briefs/experiment.md" with { type: "text" };
import { checkGates } from "../../gates/check.ts";
import { isSettled } from "../../gates/status.ts";
import { type Facts, observeWork } from "../../loop/facts.ts";
import { doJob } from "../../loop/jobs.ts";
import { checkCleanly } from "../../loop/prove.ts";
import { gatesOf } from "../../loop/rules.ts";
import { restorePaperwork } from "../../loop/undo.ts";
import { checked, insist } from "../../platform/errors.ts";
import { readText } from "../../platform/files.ts";
import { isPaperwork } from "../../platform/paths.ts";
import { capped, fill, linesOf, oneLine, shortSha, unique } from "../../platform/text.ts";
import type { TaskEvent } from "../../task/events.ts";
import { coveredBy, isProtected } from "../../task/scope.ts";
import type { Task } from "../../task/task.ts";
import { rollBack } from "../../worktree/rollback.ts";
import { tamperedWith } from "./instrument.ts";
import { compare } from "./measure.ts";
import { type Attempt, type Comparison, type Fate, frozenPaths } from "./state.ts";
import { bestValue, describeAttempt, describeChange, showValue } from "./view.ts";

const MAX_DIRECTION = 16_000;
const REMEMBERED = 60;
const MAX_BROKEN_IN_A_ROW = 3;

export async function tryIdea(task: Task, facts: Facts): Promise<void> {
  const experiments = task.state.experiments!;
  const { aim, attempts } = experiments;
  const history = attempts.map((attempt, index) => `- ${describeAttempt(attempt, index)}`)
    .filter((_, index) => index >= attempts.length - REMEMBERED || attempts[index]!.fate === "kept");
  const direction = aim.direction && readText(aim.direction)?.trim();
  if (direction && direction.length > MAX_DIRECTION) {
    task.notice(
      "OAH_OPTIMIZE_DIRECTION_CUT",
      `Workers get the first ${MAX_DIRECTION} characters of ${aim.direction}.`,
    );
  }
  const text = fill(template, {
    command: aim.command,
    better: aim.better,
    best: showValue(bestValue(experiments)),
    frozen: frozenPaths(task.state).map((path) => `${path}, `).join(""),
    history: history.join("\n") || "None yet.",
    direction: direction
      ? `\n## The user's directions\n\n${linesOf(direction.slice(0, MAX_DIRECTION)).join("\n")}\n`
      : "",
  });
  const label = `attempt ${attempts.length + 1}`;
  const { problem } = await checked(() =>
    doJob(task, facts, { stage: "initial", purpose: { kind: "build" }, label, role: "experimenter", text })
  );
  // One idea that hangs or crashes its worker must not end the night.
  const kind = task.state.lastCall?.failure?.kind;
  const broken = attempts.length - 1 - attempts.findLastIndex(({ fate }) => fate !== "broke off");
  const goesOn = experiments.trial && (kind === "timeout" || kind === "crash" || kind === "request") &&
    broken + 1 < MAX_BROKEN_IN_A_ROW;
  if (!goesOn || task.session.signal.aborted) insist(problem);
}

type Ruling = Omit<Attempt, "idea">;

const ruling = (fate: Fate, why = "", comparison: Comparison | null = null): Ruling => ({
  fate,
  why,
  comparison,
});

/** Stops at the first that does not pass: one is enough to drop the idea. */
async function failedGate(task: Task, seen: Facts): Promise<string | null> {
  for (let facts = seen, ran = "";;) {
    const open = gatesOf(facts).find((status) => status.gate.check && !isSettled(status));
    if (!open) return null;
    if (open.state !== "unrun" || open.gate.ref === ran) {
      return `${open.gate.ref} (${open.evidence?.why ?? open.state})`;
    }
    await (open.gate.standing
      ? checkCleanly(task, facts, [open.gate])
      : checkGates(task, [open.gate], facts));
    [facts, ran] = [await observeWork(task), open.gate.ref];
  }
}

/** The packet and the ledger, where a worker changed them. git may ignore them, so no tree need show that. */
const paperworkTouched = ({ state }: Task): string[] => state.touched.filter(isPaperwork);

async function rule(task: Task, facts: Facts, paths: string[]): Promise<Ruling> {
  const paperwork = paperworkTouched(task);
  const { trial, attempts } = task.state.experiments!;
  // Undoing it would undo the user's work too. The gates, the last measure and the review still judge it.
  if (trial!.editedByHand) return ruling("edited by hand");
  if (trial!.reply === null) {
    return ruling("broke off", shortened(task.state.lastCall?.failure?.message ?? "", 120));
  }
  if (paths.length + paperwork.length === 0) return ruling("no change");
  const isFrozen = coveredBy(frozenPaths(task.state));
  const barred = new Set([...tamperedWith(paths), ...facts.outOfScope]);
  const forbidden = unique([...paths, ...paperwork]).filter((path) =>
    isProtected(path) || isFrozen(path) || barred.has(path)
  );
  if (forbidden.length > 0) return ruling("broke the rules", `it changed ${capped(forbidden, 4).join(", ")}`);
  const failed = await failedGate(task, facts);
  if (failed) return ruling("failed a gate", failed);
  const { value, problem } = await checked(() =>
    compare(task, `measure attempt ${attempts.length + 1}`, facts.snapshot, { tree: trial!.from, paths })
  );
  if (problem?.code === "OAH_OPTIMIZE_UNMEASURABLE") {
    return ruling("not measurable", problem.message.replace(/^[^:]*: |\.$/g, ""));
  }
  insist(problem);
  const { finding, comparison } = value!;
  return ruling(finding === "gain" ? "kept" : finding, describeChange(comparison), comparison);
}

/** Keeps the attempt in the worktree, or puts the best files back. */
export async function judgeIdea(task: Task, facts: Facts): Promise<void> {
  const { trial, attempts } = task.state.experiments!;
  const paths = await task.git.pathsBetween(trial!.from, facts.snapshot.tree);
  const undo = async (event: TaskEvent) => {
    const unseen = paperworkTouched(task).filter((path) => !paths.includes(path));
    if (unseen.length > 0) {
      restorePaperwork(task);
      task.record({ type: "undone", paths: unseen, from: facts.snapshot.tree, content: task.state.content });
    }
    if (paths.length === 0) task.record(event);
    else await rollBack(task, await task.snapshot(), { tree: trial!.from, paths }, event);
  };
  if (task.state.outage && trial!.reply === null && !trial!.editedByHand) {
    return await undo({ type: "attempt-withdrawn" });
  }
  const idea = oneLine(linesOf((trial!.reply ?? "").trim()).at(-1)!.replace(/^\W*idea\W*/i, "")).slice(
    0,
    200,
  );
  const attempt = { idea, ...await rule(task, facts, paths) };
  const text = describeAttempt(attempt, attempts.length);
  const stays = attempt.fate === "kept" || attempt.fate === "edited by hand";
  const { head, tree } = facts.snapshot;
  if (stays) task.record({ type: "attempted", attempt, best: { head, tree } });
  else await undo({ type: "attempted", attempt, best: { head, tree: trial!.from } });
  const where = stays || paths.length === 0 ? "" : `; its files are in the git tree ${shortSha(tree)}`;
  task.session.report({ kind: "did", ok: stays, text: text + where, spend: task.state.spend });
}

/** A worktree that is made again has only what was committed, and attempts are not. */
export async function restoreBest(task: Task, { snapshot }: Facts): Promise<void> {
  const { head, tree } = task.state.experiments!.held!;
  // git prunes a tree that no commit holds, after two weeks.
  const { value: changes } = await checked(() => task.git.changes(head, tree));
  const committedSince = new Set(await task.git.pathsBetween(head, snapshot.head));
  const paths = (changes ?? []).map(({ path }) => path)
    .filter((path) => !isProtected(path) && !committedSince.has(path));
  await rollBack(task, snapshot, { tree, paths }, { type: "best-restored" });
  const text = changes
    ? "the best files so far are back"
    : `git no longer has the best files, the tree ${tree}`;
  task.session.report({ kind: "did", ok: Boolean(changes), text });
}
