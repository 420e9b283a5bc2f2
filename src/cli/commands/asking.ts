import { resolve } from "pathe";
import { OahError, refuse } from "../../platform/errors.ts";
import { requireText } from "../../platform/files.ts";
import { targetName } from "../../platform/remote.ts";
import { openSession, type Session } from "../../platform/repository.ts";
import type { Task } from "../../task/task.ts";
import { type Answer, answerStop, currentStop } from "../../workflow/answer.ts";
import { takeControl } from "../../workflow/control.ts";
import { makeFirstCommit, openRun, type RunRequest } from "../../workflow/open.ts";
import { addFeedback, fixStep, syncStep } from "../../workflow/steps.ts";
import type { TurnOptions } from "../../workflow/turn.ts";
import { drive } from "../drive.ts";
import type { Handler, Terminal } from "../result.ts";
import { singleStep } from "../single_step.ts";
import { namedTask, splitTask, type TaskFlag } from "../tasks.ts";

type RunFlags = Omit<RunRequest, "request"> & TurnOptions & { file?: string; firstCommit?: boolean };

async function openOrOfferFirstCommit(
  terminal: Terminal,
  session: Session,
  wish: RunRequest,
  agreed?: boolean,
): Promise<Task> {
  try {
    return await openRun(session, wish);
  } catch (error) {
    if (!(error instanceof OahError) || error.refusal.code !== "OAH_NO_COMMITS") throw error;
    const ask = async () =>
      (await import("../prompts.ts")).askYes(
        "This repository has no commit yet. Make an empty first one?",
        true,
      );
    if (!agreed && !(terminal.interactive && await ask())) throw error;
    await makeFirstCommit(session);
    return await openRun(session, wish);
  }
}

export const run: Handler<RunFlags> = async (terminal, flags, [words]) => {
  if ((words === undefined) === (flags.file === undefined)) {
    refuse("OAH_USAGE", "Give the request either in words or with --file.", {
      next: 'oah run "what you want"',
    });
  }
  const request = words ?? requireText(resolve(terminal.cwd, flags.file!));
  const task = await openOrOfferFirstCommit(
    terminal,
    await openSession(terminal),
    { ...flags, request },
    flags.firstCommit,
  );
  using _control = await takeControl(task);
  terminal.report({ kind: "did", ok: true, text: `task ${task.name} in ${task.state.worktree}` });
  return await drive(terminal, task, flags);
};

export const resume: Handler<TaskFlag & TurnOptions & { yes?: boolean }> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  using _control = await takeControl(task);
  if (flags.yes) task.record({ type: "trusted" });
  return await drive(terminal, task, flags);
};

export const answer: Handler<TaskFlag & TurnOptions & Omit<Answer, "choice">> = async (
  terminal,
  flags,
  args,
) => {
  const [task, choice, text] = splitTask(await openSession(terminal), flags, args, 2);
  using _control = await takeControl(task);
  if (choice !== undefined) await answerStop(task, await currentStop(task), { ...flags, choice, text });
  return await drive(terminal, task, flags);
};

export const fix: Handler<TaskFlag & TurnOptions & { finding?: string[]; timeoutSeconds?: number }> = async (
  terminal,
  flags,
  args,
) => {
  const [task, text] = splitTask(await openSession(terminal), flags, args, 1);
  if (text === undefined) {
    return await singleStep(task, async () => {
      await fixStep(task, flags.finding ?? [], { timeoutSeconds: flags.timeoutSeconds });
      return { lines: task.state.lastCall?.reply.split("\n") };
    });
  }
  using _control = await takeControl(task);
  await addFeedback(task, text);
  return await drive(terminal, task, flags);
};

export const sync: Handler<TaskFlag & TurnOptions> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  using _control = await takeControl(task);
  if (!await syncStep(task)) {
    terminal.report({
      kind: "did",
      ok: true,
      text: `sync: ${targetName(task.state.target)} has nothing new`,
    });
  }
  return await drive(terminal, task, flags);
};
