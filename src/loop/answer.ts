import { abandon } from "../app/drop.ts";
import { amendGate, type Amendment, attestGate, restoreLedger, waiveGate } from "../gates/consent.ts";
import { findGate } from "../gates/status.ts";
import { choiceIn } from "../modes/design/words.ts";
import { doubledTries } from "../modes/optimize/next.ts";
import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { checkOutSubmodules } from "../platform/submodules.ts";
import { among, capped, oneLine, shortSha } from "../platform/text.ts";
import { doubled } from "../task/budget.ts";
import { contentOf } from "../task/content.ts";
import { widen } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import { abortRebase } from "../worktree/base.ts";
import { keep } from "../worktree/origin.ts";
import { putBack } from "../worktree/overwrite.ts";
import { rescope, restorePacket } from "./accept.ts";
import { type Facts, observe } from "./facts.ts";
import { nextStep } from "./next_step.ts";
import { acceptAll, perform } from "./perform.ts";
import { gatesOf } from "./rules.ts";
import type { Rested } from "./run.ts";
import { refreshSettings } from "./settings.ts";
import { answerCommand, type Choice, isOfDesign, type Stop } from "./stop.ts";

export { abandon };

export interface Answer extends Amendment {
  choice: string;
  text?: string;
}

async function undoStrays(task: Task, { state, snapshot }: Facts, paths: string[]): Promise<void> {
  const sources = Map.groupBy(
    paths,
    (path) => Object.hasOwn(state.kept, path) ? state.kept[path]!.tree : state.base,
  );
  for (const [tree, each] of sources) await putBack(task, snapshot.tree, tree, each);
  // git puts back a submodule's pointer, and not what is checked out there.
  for (const path of paths.filter((path) => state.own && exists(`${state.worktree}/${path}/.git`))) {
    await checkOutSubmodules(task.git, [path], [path]);
  }
  const after = await task.snapshot();
  const content = await contentOf(task.git, after);
  task.record({ type: "undone", paths, from: snapshot.tree, content });
  if (after.tree === snapshot.tree) {
    refuse(
      "OAH_GIT_FAILED",
      `git takes ${capped(paths, 4).join(", ")} as changed even when just checked out.`,
      {
        details: [
          "Usually it was committed against .gitattributes: with CRLF under `text`, or without Git LFS.",
        ],
        next:
          `oah answer ${task.name} widen  # commits it as git would. For all tasks, commit: git add --renormalize .`,
      },
    );
  }
  task.notice(
    "OAH_CHANGES_UNDONE",
    `You had the changes to ${capped(paths, 4).join(", ")} undone. They are in the git tree ${
      shortSha(snapshot.tree)
    }.`,
  );
}

async function undo(task: Task, facts: Facts, stop: Stop): Promise<void> {
  if (stop.code === "OAH_SCOPE_EXCEEDED") return await undoStrays(task, facts, facts.strays);
  if (stop.code === "OAH_PROTECTED_CHANGED") return await undoStrays(task, facts, facts.guarded);
  restorePacket(task);
  restoreLedger(task);
}

async function keepProtected(task: Task, { changes, guarded, snapshot }: Facts): Promise<void> {
  const isGuarded = among(guarded);
  task.record({
    type: "kept",
    kept: keep(changes.filter(({ path }) => isGuarded(path)), snapshot.tree),
  });
  await refreshSettings(task, true);
}

function fix(task: Task, facts: Facts, stop: Stop, text: string): void {
  if (stop.code === "OAH_BASE_RED") {
    task.record({ type: "red-adopted", gates: [findGate(gatesOf(facts), stop.gate!).gate.digest] });
  } else if (stop.code === "OAH_COMMIT_FAILED") task.record({ type: "commit-guided", subject: null });
  else if (stop.code === "OAH_REVIEW_NEEDS_DECISION") {
    task.record({ type: "decided", decision: { text, then: "fix" } });
  } else task.record({ type: "feedback", text });
}

async function apply(
  task: Task,
  facts: Facts,
  stop: Stop,
  choice: Choice["name"],
  answer: Answer,
): Promise<unknown> {
  const text = answer.text?.trim() ?? "";
  const gate = () => findGate(gatesOf(facts), stop.gate!);
  if (isOfDesign(stop) && choice !== "yes" && choice !== "discard") {
    return (await import("../modes/design/answers.ts")).answerDesign(task, stop, choice, text);
  }
  if (stop.code.startsWith("OAH_EVOLVE_") && choice !== "fix" && choice !== "discard") {
    return await (await import("../modes/evolve/perform.ts")).answerEvolution(
      task,
      facts,
      stop,
      choice,
      text,
    );
  }
  if (stop.step) {
    return await (await import("../modes/team/answer.ts")).answerSnag(task, facts, stop.step, choice, text);
  }
  switch (choice) {
    case "yes":
      return await acceptAll(task, facts);
    case "undo":
      return await undo(task, facts, stop);
    case "widen":
      if (stop.code === "OAH_GAP_UNPROVEN") {
        return (await import("../modes/gap/perform.ts")).nameFix(task, text);
      }
      return await rescope(task, facts.packet.value!, widen(facts.state.scope, facts.strays));
    case "keep":
      if (stop.code === "OAH_OPTIMIZE_GAIN_LOST") return task.record({ type: "result-kept" });
      return await keepProtected(task, facts);
    case "retry":
      return task.record({ type: "retried" });
    case "amend":
      return await amendGate(task, facts.ledger.value!, gate(), answer);
    case "waive":
      return waiveGate(task, gate(), text);
    case "attest":
      if (stop.code === "OAH_GAP_UNPROVEN") return task.record({ type: "gap-attested", text });
      return attestGate(task, gate(), text);
    case "fix":
      return fix(task, facts, stop, text);
    case "dismiss":
      if (stop.code === "OAH_FIX_UNHEEDED") return task.record({ type: "left-as-is" });
      await (await import("../lessons/from_checks.ts")).withdrawFindings(task);
      return task.record({ type: "decided", decision: { text, then: "dismiss" } });
    case "more":
      if (stop.code === "OAH_OPTIMIZE_NO_GAIN") {
        return task.record({ type: "tries-set", tries: doubledTries(facts.state) });
      }
      if (stop.code === "OAH_BUDGET_EXHAUSTED") {
        return task.record({ type: "budgeted", limits: doubled(facts.state, facts.settings) });
      }
      return task.record({
        type: "extended",
        what: stop.code === "OAH_REVIEW_ROUNDS_EXHAUSTED" ? "round" : "attempt",
      });
    case "subject":
      return task.record({ type: "commit-guided", subject: oneLine(text) });
    case "abort":
      return await abortRebase(task);
    case "discard":
      return await abandon(task);
  }
}

/** Where the task stands, if that is at a question. */
export async function currentStop(task: Task): Promise<Rested | null> {
  const facts = await observe(task);
  const step = nextStep(facts);
  return step.kind === "stop" ? { facts, step } : null;
}

/** Takes up edits made by hand since the task stopped. Returns whether there were any. */
export async function takeUpEdits(task: Task): Promise<boolean> {
  const facts = await observe(task);
  const wasEdited = facts.snapshot !== null && nextStep(facts).kind === "adopt";
  if (wasEdited) await perform(task, facts, { kind: "adopt" }, {});
  return wasEdited;
}

/** Where the user's own words are an answer, they need no `say`, unless they could be a mistyped choice. */
function inOwnWords(asked: Rested | null, answer: Answer): Answer {
  const takesWords = asked?.step.kind === "stop" &&
    asked.step.stop.choices.some(({ name }) => name === "say");
  if (!takesWords || answer.text !== undefined) return answer;
  const named = choiceIn(answer.choice);
  return named
    ? { choice: named }
    : /^[\w-]*$/.test(answer.choice)
    ? answer
    : { choice: "say", text: answer.choice };
}

/**
 * Answers whatever the task is asking now. Edits made by hand since it asked are taken up first; if they have
 * done away with the question, an answer that is about it is not needed any more.
 */
export async function answerNow(task: Task, answer: Answer): Promise<void> {
  const wasEdited = await takeUpEdits(task);
  const asked = await currentStop(task);
  if (asked || !wasEdited) return await answerStop(task, asked, inOwnWords(asked, answer));
  if (answer.choice === "fix" && answer.text) return task.record({ type: "feedback", text: answer.text });
  task.session.report({
    kind: "did",
    ok: true,
    text: `the files have changed, so they are checked again in place of "${answer.choice}"`,
  });
}

/** The choice that `answer` makes. It refuses one that was not offered, or that lacks its words. */
export function chosen(task: Task, asked: Rested | null, answer: Answer) {
  const stop = asked?.step.kind === "stop" ? asked.step.stop : null;
  if (!asked || !stop?.choices.length) {
    refuse("OAH_NOTHING_ASKED", `${task.name} is not waiting for an answer.`, {
      next: `oah resume ${task.name}`,
    });
  }
  const choice = stop.choices.find(({ name }) => name === answer.choice.toLowerCase());
  const offered = stop.choices.map((each) => answerCommand(task.name, each));
  if (!choice) {
    refuse("OAH_USAGE", `"${answer.choice}" does not answer ${stop.code}.`, { next: offered.join("\n") });
  }
  const isAmended = [answer.check, answer.expect, answer.timeout].some((value) => value !== undefined);
  if (choice.name === "amend" ? !isAmended : choice.needs && !answer.text?.trim()) {
    refuse(
      "OAH_USAGE",
      `With "${choice.name}", ${
        choice.needs ? `say ${choice.needs}` : "give --check, --expect or --timeout"
      }.`,
      {
        next: answerCommand(task.name, choice),
      },
    );
  }
  return { facts: asked.facts, stop, choice };
}

/** Applies the user's answer to exactly the question, and the facts, that they were shown. */
export async function answerStop(task: Task, asked: Rested | null, answer: Answer): Promise<void> {
  const { facts, stop, choice } = chosen(task, asked, answer);
  if (facts.snapshot) await apply(task, facts, stop, choice.name, answer);
  else await abandon(task);
}
