// Setting a task going: `oah run`, `design`, `resume` and `sync`.
import { loadModes, type ModeStart } from "../loop/mode.ts";
import { labelled } from "../loop/screen.ts";
import { oah } from "../platform/advice.ts";
import { checked, insist, type Refusal, refuse } from "../platform/errors.ts";
import { targetName } from "../platform/remote.ts";
import type { Session } from "../platform/repository.ts";
import type { Result } from "../platform/result.ts";
import type { TaskEvent } from "../task/events.ts";
import { openTaskNames, startingWith, Task } from "../task/task.ts";
import { fromMenu } from "./choose_task.ts";
import { drive, type DriveOptions } from "./drive.ts";
import { makeFirstCommit, openRun, type RunRequest } from "./open.ts";
import { syncStep } from "./single_steps.ts";
import type { Question, User } from "./user.ts";

export interface RunFlags extends Omit<RunRequest, "request" | "modes">, DriveOptions {
  firstCommit?: boolean;
}

export const NO_REQUEST: Refusal = {
  code: "OAH_USAGE",
  message: "Give the request either in words or with --file.",
  next: oah`run "what you want"`,
};

/** The modes that one of the flags belongs to. */
const modesAskedFor = (command: "run" | "resume", flags: object) =>
  loadModes((mode) =>
    Object.keys(mode.flags?.[command] ?? {}).some((name) => Reflect.get(flags, name) !== undefined)
  );

async function startModes(session: Session, flags: object): Promise<ModeStart[]> {
  const starts: ModeStart[] = [];
  for (const mode of await modesAskedFor("run", flags)) {
    starts.push(await mode.start!(session, flags as never));
  }
  return starts;
}

async function resumeModes(task: Task, flags: { yes?: boolean }): Promise<void> {
  for (const mode of await modesAskedFor("resume", flags)) await mode.resume!(task, flags as never);
  if (flags.yes) task.record({ type: "trusted" });
}

function runQuestion({ request, task, base, yes, adopts }: RunRequest, needsFirstCommit: boolean): Question {
  const flags = [
    ...(task ? ["--task", task] : []),
    ...(base ? ["--base", base] : []),
    ...(yes ? ["--yes"] : []),
  ];
  return {
    text: "This repository has no commit yet. Make an empty first one?",
    isExpected: true,
    inFull: [
      ...labelled("Request", [request.trim()]),
      ...labelled("Adopts", adopts ? ["the commits and edits of your current branch"] : []),
      ...labelled("Base", base ? [base] : []),
      ...(needsFirstCommit ? ["This repository has no commit yet, so oah makes an empty first one."] : []),
      ...(yes
        ? ["oah will accept the plan that it drafts, and run its checks, without showing you either."]
        : []),
      "Go ahead?",
    ],
    command: oah`${adopts ? "adopt" : "run"} ${flags} --background -- ${request}`,
  };
}

export async function openAndDrive(
  user: User,
  session: Session,
  wish: RunRequest,
  flags: RunFlags,
): Promise<Result> {
  // Through a dialog, `yes` is only an agent's word, and one question must cover everything.
  const isVouchedFor = wish.yes && user.reach === "dialog";
  if (isVouchedFor) await user.confirm(runQuestion(wish, await session.git.commitOf("HEAD") === null));
  const { value, problem } = await checked(() => openRun(session, wish));
  if (
    problem?.code === "OAH_NO_COMMITS" &&
    (flags.firstCommit || isVouchedFor || await user.confirm(runQuestion(wish, true)))
  ) {
    await makeFirstCommit(session);
  } else insist(problem);
  const task = value ?? await openRun(session, wish);
  session.report({ kind: "did", ok: true, text: `task ${task.name} in ${task.state.worktree}` });
  return await drive(user, task, flags);
}

/** A mode's flags may stand in for the request. */
export async function runRequest(
  user: User,
  session: Session,
  words: string | undefined,
  flags: RunFlags,
): Promise<Result> {
  const starts = await startModes(session, flags);
  const request = words ?? starts.find(({ request }) => request)?.request ??
    refuse(NO_REQUEST.code, NO_REQUEST.message, NO_REQUEST);
  return await openAndDrive(user, session, { ...flags, request, modes: starts }, flags);
}

async function designUnderWay(user: User, session: Session, request?: string, name?: string) {
  const open = openTaskNames(session);
  // Beside a request, the name may be that of a new task, so only a whole one counts.
  const isWhole = request !== undefined || open.includes(name ?? "");
  const names = name === undefined
    ? open
    : isWhole
    ? open.filter((each) => each === name)
    : startingWith(open, name);
  const tasks = names.map((each) => new Task(session, each)).filter(({ state }) =>
    state.design && !state.accepted && (request === undefined || request.trim() === state.request)
  );
  return tasks.length < 2 ? tasks[0] : await fromMenu(user, tasks) ??
    refuse(
      "OAH_TASK_AMBIGUOUS",
      `Several designs are under way: ${tasks.map(({ name }) => name).join(", ")}.`,
      {
        next: oah`design --task ${tasks[0]!.name}`,
      },
    );
}

/** With no request, or with the same one again, it goes back to the design that is under way. */
export async function designRequest(
  user: User,
  session: Session,
  request: string | undefined,
  flags: RunFlags,
): Promise<Result> {
  const task = await designUnderWay(user, session, request, flags.task);
  const begun: TaskEvent = { type: "design-begun" };
  if (task) {
    session.report({ kind: "did", ok: true, text: `going on with the design of ${task.name}` });
    // In this order, so that neither this `--yes` nor that of an `oah run` says to build.
    return await drive(user, task, flags, async (held) => {
      await resumeModes(held, flags);
      held.record(begun);
    });
  }
  if (request === undefined) {
    refuse("OAH_USAGE", "No design is under way, so say what you want.", {
      next: oah`design "what you want"`,
    });
  }
  const modes = [{ events: [begun] }, ...await startModes(session, flags)];
  return await openAndDrive(user, session, { ...flags, request, modes }, flags);
}

export const resumeTask = (
  user: User,
  task: Task,
  flags: DriveOptions & { yes?: boolean },
): Promise<Result> => drive(user, task, flags, (held) => resumeModes(held, flags));

export const syncTask = (user: User, task: Task, options: DriveOptions): Promise<Result> =>
  drive(user, task, options, async (held) => {
    if (await syncStep(held)) return;
    held.session.report({
      kind: "did",
      ok: true,
      text: `sync: ${targetName(held.state.target)} has nothing new`,
    });
  });
