// Which task a command is about, where the user has not given its whole name.
import { inspect } from "../loop/status.ts";
import type { Stop } from "../loop/stop.ts";
import { refuse } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";
import { oneLine } from "../platform/text.ts";
import { candidatesFor, openTaskNames, refuseAmbiguous, startingWith, Task } from "../task/task.ts";
import type { User } from "./user.ts";

/** What a command asks of its task. */
export interface Need {
  /** Tells apart the open tasks, where none is named. */
  fits?(task: Task): boolean | Promise<boolean>;
  /** What the command does unasked, such as "drop", if that would harm a task that was not meant. */
  harm?: string | false;
}

const isReady = async (task: Task) => (await inspect(task)).next.kind === "ready";

async function questionOf(task: Task): Promise<Stop | null> {
  const { next } = await inspect(task);
  return next.kind === "stop" && next.stop.choices.length > 0 && !task.isRunning ? next.stop : null;
}

const offers = (stop: Stop | null, word: string): boolean =>
  stop?.choices.some(({ name }) => name === word.toLowerCase()) ?? false;

const isDiscard = (choice?: string) => choice?.toLowerCase() === "discard";

export const NEEDS = {
  land: { fits: isReady },
  pr: { fits: isReady },
  resume: { fits: async (task) => !task.isRunning && !await isReady(task) },
  fix: { fits: ({ state }) => state.accepted !== null },
  sync: { fits: ({ state }) => state.accepted !== null },
  diff: { fits: ({ state }) => state.accepted !== null || state.started },
  wait: { fits: (task) => task.isRunning },
  cancel: { fits: (task) => task.isRunning, harm: "stop" },
} satisfies Record<string, Need>;

export function needToAnswer(choice?: string): Need {
  // Any task can be dropped, whatever it asks.
  if (isDiscard(choice)) return { harm: "drop" };
  return {
    async fits(task) {
      const stop = await questionOf(task);
      return stop !== null && (choice === undefined || stop.readLine !== undefined || offers(stop, choice));
    },
  };
}

/**
 * Whether the first word of an answer is the start of a task's name. A choice comes first, since names such as
 * `fix-the-login` begin like one.
 */
export async function startsTaskToAnswer(session: Session, word: string, next?: string): Promise<boolean> {
  const open = openTaskNames(session);
  const begun = startingWith(open, word);
  if (begun.length === 0 || isDiscard(word)) return false;
  const stops = await Promise.all(open.map((name) => questionOf(new Task(session, name))));
  if (stops.some((stop) => offers(stop, word))) return false;
  return isDiscard(next) || open.some((name, index) => stops[index] && begun.includes(name));
}

/** Undefined where there is no menu, or the user leaves it. */
export async function fromMenu(user: User, tasks: Task[]): Promise<Task | undefined> {
  if (!user.pick) return;
  const options = await Promise.all(tasks.map(async (task) => {
    const { state, title } = (await inspect(task)).status;
    return `${task.name} (${state})${title ? `: ${oneLine(title)}` : ""}`;
  }));
  const index = await user.pick("Which task?", options);
  return index === null ? undefined : tasks[index];
}

/** The task that the user means: by its name or the start of it, as the only one that fits, or from a menu. */
export async function chooseTask(
  user: User,
  session: Session,
  name: string | undefined,
  { fits, harm }: Need = {},
): Promise<Task> {
  const all = candidatesFor(session, name);
  if (all.length === 1 && (name === undefined || new Task(session, name).exists)) return all[0]!;
  // The start of several names says that the user has one of them in mind, so that is never guessed.
  const fitting = name === undefined && fits ? await Promise.all(all.map(fits)) : [];
  const tasks = fitting.includes(true) ? all.filter((_, index) => fitting[index]) : all;
  if (tasks.length > 1) return await fromMenu(user, tasks) ?? refuseAmbiguous(tasks, name);
  const task = tasks[0]!;
  if (!harm) session.report({ kind: "did", ok: true, text: `task ${task.name}` });
  else if (
    user.reach !== "terminal" || !await user.confirm({ text: `Do you mean to ${harm} ${task.name}?` })
  ) {
    refuse("OAH_TASK_AMBIGUOUS", `oah does not ${harm} a task on a guess, so nothing was done.`, {
      next: `If you mean ${task.name}, give that whole name.`,
    });
  }
  return task;
}
