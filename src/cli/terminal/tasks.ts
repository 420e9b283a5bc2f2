import { chooseTask, type Need } from "../../app/choose_task.ts";
import { checked, insist, refuse } from "../../platform/errors.ts";
import { openSession, type Session } from "../../platform/repository.ts";
import { candidatesFor, Task } from "../../task/task.ts";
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

export async function namedTask(
  terminal: Terminal,
  flags: TaskFlag,
  args: string[],
  need?: Need,
): Promise<Task> {
  return await chooseTask(terminal.user, await openSession(terminal), taskName(flags, args), need);
}

/**
 * The task here; or, for one that this clone has never had, whatever `elsewhere` finds. A whole name there comes
 * before the start of one here.
 */
export async function taskOrElse<T>(
  terminal: Terminal,
  name: string | undefined,
  need: Need,
  elsewhere: (session: Session) => Promise<T | null>,
): Promise<Task | T> {
  const session = await openSession(terminal);
  const { value: here } = await checked(() => candidatesFor(session, name));
  if (!here || (name !== undefined && !new Task(session, name).exists)) {
    const { value, problem } = await checked(() => elsewhere(session));
    if (value) return value;
    if (!here || problem?.code !== "OAH_REMOTE_UNREACHABLE") insist(problem);
  }
  return await chooseTask(terminal.user, session, name, need);
}

/** Like `namedTask`, but it takes a teammate's task over from the remote. */
export function anyonesTask(terminal: Terminal, flags: TaskFlag, args: string[], need: Need): Promise<Task> {
  const name = taskName(flags, args);
  return taskOrElse(
    terminal,
    name,
    need,
    async (session) =>
      name === undefined || session.offline
        ? null
        : await (await import("../../app/takeover.ts")).takeOver(session, name),
  );
}

/**
 * For commands that take `words` more arguments: the task's name, if any, and the rest. The first is the task if
 * there are more, or if it is the whole name of one.
 */
export function splitName(
  session: Session,
  flags: TaskFlag,
  args: string[],
  words: number,
): [string | undefined, ...string[]] {
  const isNamed = args.length > words ||
    (flags.task === undefined && args[0] !== undefined && new Task(session, args[0]).exists);
  return [taskName(flags, isNamed ? args : []), ...args.slice(Number(isNamed))];
}
