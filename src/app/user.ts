// Whoever a command acts for, as far as it can ask them anything. Each door brings its own.
import type { Asked } from "../loop/answer.ts";
import type { Answer } from "../loop/stop.ts";
import type { Advice } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import type { Task } from "../task/task.ts";

export interface Question {
  /** In one line, for a user who has been shown the rest. */
  text: string;
  /** Everything that a yes covers, and last the question itself. Default: `text` alone. */
  inFull?: string[];
  /** Enter means yes. */
  isExpected?: boolean;
  /** What puts the same question in a terminal. */
  command?: Advice;
  /** The change that a yes is about, which a terminal offers to show first. */
  diff?(): Promise<string[]>;
}

export interface User {
  /**
   * A terminal shows things as they come, and takes any number of questions. A dialog stands alone, and the
   * user may act elsewhere while it is open. With nobody there, each question ends the command.
   */
  reach: "terminal" | "dialog" | "none";
  /** Puts lines ahead of the result, so that they stand above a question. */
  show(lines: string[]): void;
  confirm(question: Question): Promise<boolean>;
  /** Null if they give no words. */
  words(question: string): Promise<string | null>;
  /** The index of their choice, or null. Only a terminal has menus. */
  pick?(question: string, options: string[]): Promise<number | null>;
  /** Passes their answer to a stop to `apply`. False if they leave the stop for later. */
  answer(task: Task, asked: Asked, apply: (answer: Answer) => Promise<void>): Promise<boolean>;
}

export const NOBODY: User = {
  reach: "none",
  show() {},
  confirm: () => Promise.resolve(false),
  words: () => Promise.resolve(null),
  answer: () => Promise.resolve(false),
};

/** A yes counts only for what was shown. `now` is the question as it would be put after the yes, if at all. */
export function insistUnchanged(shown: Question, now: Question | null): void {
  if (JSON.stringify(now?.inFull) === JSON.stringify(shown.inFull)) return;
  refuse("OAH_QUESTION_CHANGED", "The task changed while the user was being asked, so nothing was done.");
}
