import { checked, refuse } from "../../platform/errors.ts";
import { openSession, type Session } from "../../platform/repository.ts";
import { findTask, Task } from "../../task/task.ts";
import type { Terminal } from "./result.ts";

export interface TaskFlag {
  task?: string;
}

export function taskName({ task }: TaskFlag, [positional]: string[]): string | undefined {
  if (task && positional && task !== positional) {
    refuse("OAH_USAGE", `Two tasks are named: ${positional} and ${task}.`);
  }
  return task ?? positional;
}

export async function namedTask(terminal: Terminal, flags: TaskFlag, args: string[]): Promise<Task> {
  return findTask(await openSession(terminal), taskName(flags, args));
}

/** The task here; or, for one that this clone has never had, whatever `elsewhere` finds. */
export async function taskOrElse<T>(
  terminal: Terminal,
  name: string | undefined,
  elsewhere: (session: Session) => Promise<T | null>,
): Promise<Task | T> {
  const session = await openSession(terminal);
  const { value, problem } = await checked(() => findTask(session, name));
  return value ?? (problem.code === "OAH_TASK_NOT_FOUND" ? await elsewhere(session) : null) ??
    refuse(problem.code, problem.message, problem);
}

/** Like `namedTask`, but it takes a teammate's task over from the remote. */
export function anyonesTask(terminal: Terminal, flags: TaskFlag, args: string[]): Promise<Task> {
  const name = taskName(flags, args);
  return taskOrElse(
    terminal,
    name,
    async (session) =>
      name === undefined || session.offline
        ? null
        : await (await import("../../app/takeover.ts")).takeOver(session, name),
  );
}

/** For commands that take `words` more arguments: the first is the task if there are more, or if it names one. */
export function splitTask(
  session: Session,
  flags: TaskFlag,
  args: string[],
  words: number,
): [Task, ...string[]] {
  const isNamed = args.length > words ||
    (flags.task === undefined && args[0] !== undefined && new Task(session, args[0]).exists);
  return [findTask(session, taskName(flags, isNamed ? args : [])), ...args.slice(Number(isNamed))];
}
