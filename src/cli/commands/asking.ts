import { resolve } from "pathe";
import { dropTask } from "../../app/drop.ts";
import { addFeedback, fixStep } from "../../app/engine_steps.ts";
import { makeFirstCommit, openRun, type RunRequest } from "../../app/open.ts";
import { syncStep } from "../../app/single_steps.ts";
import { type Answer, answerNow } from "../../loop/answer.ts";
import { type EvolveFlags, evolvingFor, evolvingFrom } from "../../modes/evolve/start.ts";
import { type AimFlags, aimFrom, requestFor, setTries } from "../../modes/optimize/start.ts";
import type { TeamFlags } from "../../modes/team/start.ts";
import type { Tier } from "../../platform/config.ts";
import { OahError, refuse } from "../../platform/errors.ts";
import { requireText } from "../../platform/files.ts";
import { targetName } from "../../platform/remote.ts";
import { openSession, type Session } from "../../platform/repository.ts";
import type { Task } from "../../task/task.ts";
import { drive, type DriveFlags, recordLimits } from "../drive.ts";
import type { Handler, Terminal } from "../result.ts";
import { singleStep } from "../single_step.ts";
import { anyonesTask, namedTask, splitTask, type TaskFlag } from "../tasks.ts";
import type { FromPullFlags } from "./from_pull.ts";

const teams = () => import("../../modes/team/start.ts");

export type RunFlags =
  & Omit<RunRequest, "request" | "mode">
  & AimFlags
  & TeamFlags
  & EvolveFlags
  & DriveFlags
  & {
    file?: string;
    firstCommit?: boolean;
  };

export async function openOrOfferFirstCommit(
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
        terminal.signal,
        "This repository has no commit yet. Make an empty first one?",
        true,
      );
    if (!agreed && !(terminal.interactive && await ask())) throw error;
    await makeFirstCommit(session);
    return await openRun(session, wish);
  }
}

export function requestIn({ cwd }: Terminal, { file }: RunFlags, words: string | undefined): string {
  if ((words === undefined) === (file === undefined)) {
    refuse("OAH_USAGE", "Give the request either in words or with --file.", {
      next: 'oah run "what you want"',
    });
  }
  return words ?? requireText(resolve(cwd, file!));
}

export const run: Handler<RunFlags> = async (terminal, flags, [given]) => {
  const evolving = evolvingFrom(flags);
  const aim = aimFrom(flags, terminal.cwd);
  const words = given ?? (aim && flags.file === undefined ? requestFor(aim) : undefined);
  const request = requestIn(terminal, flags, words);
  const session = await openSession(terminal);
  const team = flags.team ?? flags.launcher ? [(await teams()).teamMode(session, flags)] : [];
  const task = await openOrOfferFirstCommit(
    terminal,
    session,
    { ...flags, request, mode: aim ? [{ type: "aimed", aim }] : [...evolving, ...team] },
    flags.firstCommit,
  );
  terminal.report({ kind: "did", ok: true, text: `task ${task.name} in ${task.state.worktree}` });
  return await drive(terminal, task, flags);
};

export const resume: Handler<
  TaskFlag & DriveFlags & TeamFlags & EvolveFlags & { yes?: boolean; tries?: number }
> = async (
  terminal,
  flags,
  args,
) => {
  const task = await anyonesTask(terminal, flags, args);
  return await drive(terminal, task, flags, async (task) => {
    if (flags.team ?? flags.launcher) (await teams()).changeTeam(task, flags);
    for (const event of evolvingFor(task.state, flags)) task.record(event);
    if (flags.tries) setTries(task, flags.tries);
    if (flags.yes) task.record({ type: "trusted" });
  });
};

export const answer: Handler<TaskFlag & DriveFlags & Omit<Answer, "choice">> = async (
  terminal,
  flags,
  args,
) => {
  const [task, choice, text] = splitTask(await openSession(terminal), flags, args, 2);
  if (choice?.toLowerCase() === "discard") return await dropTask(task, text);
  const { pushed } = task.state;
  return await drive(terminal, task, flags, (task) => {
    // A yes must not approve a command that somebody pushed after the question was shown.
    if (choice === "yes" && task.state.pushed !== pushed) {
      refuse("OAH_QUESTION_CHANGED", `Commits were pushed to the branch of ${task.name} since it asked.`, {
        next: `oah resume ${task.name}`,
      });
    }
    return choice && answerNow(task, { ...flags, choice, text });
  });
};

export const fix: Handler<
  TaskFlag & DriveFlags & FromPullFlags & {
    finding?: string[];
    engine?: string;
    tier?: Tier;
    timeoutSeconds?: number;
  }
> = async (
  terminal,
  flags,
  args,
) => {
  const [task, text] = splitTask(await openSession(terminal), flags, args, 1);
  if (flags.fromPr ? text !== undefined : flags.yes || flags.wait) {
    refuse("OAH_USAGE", "--from-pr takes no text, and --yes and --wait go only with it.", {
      next: "oah fix --help",
    });
  }
  const isWhole = text !== undefined || flags.fromPr;
  if (isWhole && (flags.engine ?? flags.finding ?? flags.tier ?? flags.timeoutSeconds)) {
    refuse(
      "OAH_USAGE",
      "--engine, --finding, --tier and --timeout-seconds are for one correction, without text or --from-pr.",
    );
  }
  if (flags.fromPr) return await (await import("./from_pull.ts")).fixFromPull(terminal, task, flags);
  if (text === undefined) {
    return await singleStep(task, async (task) => {
      recordLimits(task, flags);
      await fixStep(task, flags.finding ?? [], {
        timeoutSeconds: flags.timeoutSeconds,
        engine: flags.engine,
        tier: flags.tier,
      });
      return { lines: task.state.lastCall?.reply.split("\n") };
    });
  }
  return await drive(terminal, task, flags, (task) => addFeedback(task, text));
};

export const sync: Handler<TaskFlag & DriveFlags> = async (terminal, flags, args) => {
  const task = await namedTask(terminal, flags, args);
  return await drive(terminal, task, flags, async (task) => {
    if (!await syncStep(task)) {
      task.session.report({
        kind: "did",
        ok: true,
        text: `sync: ${targetName(task.state.target)} has nothing new`,
      });
    }
  });
};
