import type { Refusal } from "../platform/errors.ts";

const CHOICES = [
  "yes",
  "discard",
  "undo",
  "widen",
  "keep",
  "retry",
  "amend",
  "waive",
  "attest",
  "fix",
  "dismiss",
  "more",
  "subject",
  "abort",
  "take",
  "say",
  "unknown",
  "later",
  "na",
  "back",
  "ask",
  "override",
] as const;

export interface Choice {
  name: typeof CHOICES[number];
  does: string;
  /** What the user must say with it. */
  needs?: string;
}

export const DISCARD: Choice = { name: "discard", does: "drop the task" };
export const RETRY: Choice = { name: "retry", does: "run it again" };
export const AMEND: Choice = { name: "amend", does: "replace the check with your own" };

/** A point at which only the user can go on. The first choice is the recommended one. */
export interface Stop extends Refusal {
  choices: Choice[];
  /** The gate that the choices are about. */
  gate?: string;
  /** The team's step that they are about. */
  step?: string;
}

export function answerCommand(task: string, { name, needs }: Choice): string {
  const words = name === "amend" ? ' --check "COMMAND" --expect "TEXT"' : needs ? ` "${needs}"` : "";
  return `oah answer ${task} ${name}${words}`;
}

/** A stop's choices, as commands with what each does. */
export function choicesOf(task: string, refusal: Refusal | Stop): string | undefined {
  const choices = "choices" in refusal ? refusal.choices : [];
  const lines = choices.map((choice, index) =>
    `${answerCommand(task, choice)}  # ${
      index === 0 && choices.length > 1 ? "recommended: " : ""
    }${choice.does}`
  );
  return [...lines, refusal.next].filter(Boolean).join("\n") || undefined;
}

export const stopAt = (refusal: Refusal, ...choices: Choice[]): Stop => ({ ...refusal, choices });

/** The one screen of an ordinary run, where nothing is wrong. */
export const isPlainConfirmation = ({ choices }: Stop): boolean =>
  choices.map(({ name }) => name).join() === "yes,discard";

/** A stop of the design conversation, which `answerDesign` answers. */
export const isOfDesign = ({ code }: Stop): boolean =>
  code === "OAH_DESIGN_QUESTION" || code === "OAH_INTENT_AMBIGUOUS" || code === "OAH_DESIGNED";
