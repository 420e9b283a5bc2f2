import { resolve } from "pathe";
import { sendToBackground } from "../../app/background.ts";
import { singleStep } from "../../app/drive.ts";
import { callStep } from "../../app/engine_steps.ts";
import type { Stage } from "../../platform/config.ts";
import { requireText } from "../../platform/files.ts";
import { linesOf } from "../../platform/text.ts";
import type { StatedDifficulty } from "../../routing/judge.ts";
import type { Handler } from "../terminal/result.ts";
import { namedTask, type TaskFlag } from "../terminal/tasks.ts";
import { lastRoute, reviewResult } from "./review.ts";

interface CallFlags extends TaskFlag, StatedDifficulty {
  stage?: Stage;
  message?: string;
  promptFile?: string;
  briefFile?: string;
  overrideStage?: boolean;
  timeoutSeconds?: number;
  background?: boolean;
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
