import { singleStep } from "../../app/drive.ts";
import { type ReviewOptions, reviewStep } from "../../app/engine_steps.ts";
import { observe } from "../../loop/facts.ts";
import { reviewLines, summaryData, summaryLines } from "../../loop/summary.ts";
import type { Refusal } from "../../platform/errors.ts";
import type { Result } from "../../platform/result.ts";
import { shortSha } from "../../platform/text.ts";
import { routeData } from "../../routing/route.ts";
import type { Task } from "../../task/task.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag } from "../terminal/tasks.ts";

export const lastRoute = ({ lastCall }: Task["state"]) => lastCall?.route ? routeData(lastCall.route) : null;

export function reviewResult({ state }: Task, refusal: Refusal | null): Result {
  const round = state.reviews.rounds.at(-1);
  const converged = {
    code: "OAH_REVIEW_CONVERGED",
    message: `Nothing serious is left in ${shortSha(round?.head ?? "")}.`,
  } as const;
  return {
    data: { round: round ?? null, route: state.lastCall?.stage === "review" ? lastRoute(state) : null },
    lines: reviewLines(state),
    ...(refusal ? { refusal } : { success: converged }),
  };
}

export const review: Handler<TaskFlag & ReviewOptions> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  return await singleStep(task, async (task) => reviewResult(task, await reviewStep(task, flags)));
};

export const summary: Handler<TaskFlag> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  const facts = await observe(task);
  return facts.snapshot
    ? { data: { task: task.name, ...summaryData(facts) }, lines: summaryLines(facts) }
    : { data: { task: task.name, rounds: facts.state.reviews.rounds }, lines: reviewLines(facts.state) };
};
