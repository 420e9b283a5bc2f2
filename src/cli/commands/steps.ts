import { resolve } from "pathe";
import { sendToBackground } from "../../app/background.ts";
import { singleStep } from "../../app/drive.ts";
import { callStep, type ReviewOptions, reviewStep } from "../../app/engine_steps.ts";
import { finishStep } from "../../app/single_steps.ts";
import { reviewLines } from "../../loop/summary.ts";
import type { Stage } from "../../platform/config.ts";
import type { Refusal } from "../../platform/errors.ts";
import { requireText } from "../../platform/files.ts";
import { linesOf, shortSha } from "../../platform/text.ts";
import type { Asked } from "../../routing/judge.ts";
import { routeData } from "../../routing/route.ts";
import type { Task } from "../../task/task.ts";
import type { Handler, Result } from "../result.ts";
import { namedTask, type TaskFlag } from "../tasks.ts";

interface CallFlags extends TaskFlag, Asked {
  stage?: Stage;
  message?: string;
  promptFile?: string;
  briefFile?: string;
  overrideStage?: boolean;
  timeoutSeconds?: number;
  background?: boolean;
}

const lastRoute = ({ lastCall }: Task["state"]) => lastCall?.route ? routeData(lastCall.route) : null;

function reviewResult({ state }: Task, refusal: Refusal | null): Result {
  const round = state.series.rounds.at(-1);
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

export const call: Handler<CallFlags> = async (terminal, flags, [engine, ...args]) => {
  const task = await namedTask(terminal, flags, args);
  const { stage = "initial", promptFile = flags.briefFile } = flags;
  const message =
    [flags.message, promptFile && requireText(resolve(terminal.cwd, promptFile))].filter(Boolean).join(
      "\n\n",
    ) || undefined;
  if (flags.background) {
    return await sendToBackground(
      task,
      terminal.argv.filter((word) => !/^--background(=|$)/.test(word)),
    );
  }
  return await singleStep(task, async (task) => {
    const override = flags.overrideStage ? "--override-stage" : undefined;
    const { end, verdict } = await callStep(task, {
      ...flags,
      engine: engine!,
      stage,
      message,
      override,
    });
    return verdict !== undefined
      ? reviewResult(task, verdict)
      : { data: { engine, stage, ...end, route: lastRoute(task.state) }, lines: linesOf(end.reply) };
  }, "call");
};

export const review: Handler<TaskFlag & ReviewOptions> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  return await singleStep(task, async (task) => reviewResult(task, await reviewStep(task, flags)));
};

export const finish: Handler<TaskFlag & { agent?: string; summary?: string }> = async (
  terminal,
  flags,
  args,
) => {
  const task = await namedTask(terminal, flags, args);
  return await singleStep(task, async (task) => {
    const { snapshot } = await finishStep(task, flags);
    return {
      lines: [
        `${task.name} finished at ${
          shortSha(snapshot.head)
        }: its changes are in scope, its gates are settled, and its lease is released.`,
      ],
    };
  });
};
