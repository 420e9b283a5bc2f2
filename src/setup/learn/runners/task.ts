import type { Reading } from "../base/reading.ts";
import type { Command } from "../base/shell.ts";
import type { Language } from "../base/step.ts";
import type { Tree } from "../base/tree.ts";

/** A named script, target or recipe. */
export interface Task {
  name: string;
  source: string;
  folder: string;
  /** Each runs in a shell of its own. What the task starts first, or afterwards, is among them as a call. */
  scripts: string[];
  env?: Record<string, string>;
  language?: Language;
  /** What goes before a program of the project's packages, when it is started outside the task. */
  launcher?: string;
}

export interface Call {
  tasks: Task[];
  takes: NonNullable<Reading["takes"]>;
}

/** What a command has a task runner do, or null if it is not that runner's. */
export type Runner = (words: string[], command: Command, tree: Tree) => Call | null;
