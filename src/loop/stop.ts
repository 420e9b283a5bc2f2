// A point at which only the user can go on, and what each of their choices does.
import { amendGate, type Amendment, waiveGate } from "../gates/consent.ts";
import type { Gate } from "../gates/ledger.ts";
import type { GateStatus } from "../gates/status.ts";
import { type Advice, advise, oah } from "../platform/advice.ts";
import type { Refusal } from "../platform/errors.ts";
import type { TaskEvent } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import type { Facts } from "./facts.ts";

export interface Answer extends Amendment {
  choice: string;
  text?: string;
}

export interface Choice {
  name: string;
  does: string;
  /** What the user must say with it. */
  needs?: string;
  /** The gate that it changes. The user then gives a check, and no words. */
  amends?: Gate;
  /** Gets the very facts that the user was shown. */
  effect(task: Task, answer: Answer & { text: string }, facts: Facts): unknown;
}

export interface Stop extends Refusal {
  /** The first is the recommended one. */
  choices: Choice[];
  /** Only the user can know the answer, so none is recommended. */
  hasNoDefault?: boolean;
  /** The gate that the choices are about. */
  gate?: string;
  /** What else `--json` says that they are about. */
  about?: Record<string, string>;
  /** The few of its details that a reader who has seen the task before needs. */
  news?: string[];
  /** The one screen of an ordinary run, where nothing is wrong. */
  isPlan?: boolean;
  /** The command has done all that it was asked to, so this is its result and no refusal. */
  isResult?: boolean;
  /** More questions may follow at once. */
  isOneOfSeveral?: boolean;
  /** For a stop at which the user may simply write their own words: the answer that one line amounts to. */
  readLine?(line: string): Answer;
  /** For a stop that is put in a terminal in its own way, and not as a menu. Null if the user leaves it. */
  converse?(dialogue: Dialogue): Promise<Answer | null>;
}

export interface Dialogue {
  say(lines: string[]): void;
  /** One line, for which `validate` gives no complaint. Null if the user leaves. */
  ask(prompt: string, validate: (line: string) => string | undefined): Promise<string | null>;
}

export const recommendedAt = (stop: Stop): Choice | undefined =>
  stop.hasNoDefault ? undefined : stop.choices[0];

export const stopAt = (refusal: Refusal, ...choices: Choice[]): Stop => ({ ...refusal, choices });

/** The effect of most choices: one event, made of the user's words. */
export const recording =
  (event: (text: string, facts: Facts) => TaskEvent): Choice["effect"] => (task, { text }, facts) =>
    task.record(event(text, facts));

export const DISCARD: Choice = {
  name: "discard",
  does: "drop the task",
  effect: async (task) => await (await import("./abandon.ts")).abandon(task),
};

export const acceptPlan = (does: string): Choice => (
  {
    name: "yes",
    does,
    effect: async (task, _, facts) => await (await import("./accept.ts")).acceptAll(task, facts),
  }
);

export const retry = (does = "run it again"): Choice => (
  { name: "retry", does, effect: recording(() => ({ type: "retried" })) }
);

/** The words become a finding of the user's own. */
export const askForFix = (does: string, needs: string): Choice => (
  { name: "fix", does, needs, effect: recording((text) => ({ type: "feedback", text })) }
);

export const REVISE: Choice = {
  name: "revise",
  does: "have the plan and its checks changed as you say",
  needs: "what should change",
  effect: recording((text) => ({ type: "revision-asked", text })),
};

/** It goes last, or before the way out. A stop that offers nothing is about something that no plan can mend. */
export function withRevise(stop: Stop, revise = REVISE): Stop {
  const { choices } = stop;
  if (choices.length === 0 || choices.includes(revise)) return stop;
  const at = choices.at(-1) === DISCARD ? -1 : choices.length;
  return { ...stop, choices: choices.toSpliced(at, 0, revise) };
}

export const amend = (status: GateStatus): Choice => ({
  name: "amend",
  does: "replace the check with your own",
  amends: status.gate,
  effect: (task, answer, { ledger }) => amendGate(task, ledger.value!, status, answer),
});

export const waive = (status: GateStatus): Choice => ({
  name: "waive",
  does: "go on without it, which the summary will say",
  needs: "why",
  effect: (task, { text }) => waiveGate(task, status, text),
});

export function answerCommand(task: string, { name, needs, amends }: Choice): Advice {
  const answer = oah`answer ${task} ${name}`;
  if (amends) return answer.with("--check", { blank: "COMMAND" }, "--expect", { blank: "TEXT" });
  return needs ? answer.with({ blank: needs }) : answer;
}

/** A stop's choices, as commands with what each does. */
export function choicesOf(task: string, refusal: Refusal | Stop): Advice | undefined {
  const choices = "choices" in refusal ? refusal.choices : [];
  const recommended = "choices" in refusal && choices.length > 1 && recommendedAt(refusal);
  const lines = choices.map((choice) =>
    answerCommand(task, choice).noting(
      `${choice === recommended ? "recommended: " : ""}${choice.does}`,
    )
  );
  return advise(...lines, refusal.next);
}

/** All that the user is shown of a stop. */
export function stopData({ code, message, details, next, gate, about, choices }: Stop) {
  const offered = choices.map(({ name, does, needs }) => ({ name, does, needs }));
  return { code, message, details, next, gate, ...about, choices: offered };
}
