import type { Command } from "./shell.ts";
import type { Kind, Language } from "./step.ts";

/** `chore` is what neither checks nor harms, and `other` is a program that oah does not know. */
export type Role = Kind | "install" | "chore" | "other";

/** What a command does. */
export interface Reading {
  command: Command;
  source: string;
  /** The program and its arguments, without what only starts it, and where it stands in the command. */
  words: string[];
  at: number;
  /** A call of tasks has the role that their names tell, and the programs inside have their own. */
  role: Role;
  language?: Language;
  /** The role rests on a name that the project gave, and not on the program. */
  isGuess?: boolean;
  fault?: string;
  launcher?: string;
  /** For a call of tasks: whether a gate may be the call itself, the commands in it, or either. */
  takes?: "whole" | "parts" | "either";
  parts: Reading[];
}

export const isCheck = (role: string | undefined): role is Exclude<Kind, "build"> =>
  role === "test" || role === "lint" || role === "format" || role === "types";

/** A reading, and every one inside it. */
export const allIn = (reading: Reading): Reading[] => [reading, ...reading.parts.flatMap(allIn)];
export const programsIn = (reading: Reading): Reading[] => allIn(reading).filter(({ takes }) => !takes);
