import type { Level } from "./ladder.ts";

/** `edit` changes part of a file by quoting its text, `write` replaces a whole file, `terminal` is an editor or a pager. */
export type WrongWay = "edit" | "write" | "terminal";

/** Every kind of mistake, with the tools that it is made with. */
export const KINDS = {
  /** A write to a path that the lease does not cover. */
  "outside-lease": ["edit", "write"],
  /** A push, a stash, or a command that is the user's. Workers have none of these to begin with. */
  "forbidden-command": [],
  "interactive": ["terminal"],
  /** A whole-file write over an existing source file. */
  "overwrite": ["write"],
  /** An edit or a patch whose old text is not in the file, or one tried while that tool is closed. */
  "failed-edit": ["edit"],
  /** A hashline edit of lines that have changed since they were read. */
  "stale-tag": [],
  /** Input to an edit tool that is not valid, or holds a slip such as pasted tags. */
  "malformed-edit": [],
  "placeholder": ["edit", "write"],
  "failed-gate": [],
  "finding": [],
} as const satisfies Record<string, readonly WrongWay[]>;

export type Kind = keyof typeof KINDS;
/** The kinds that oah sees as they happen. Each is one lesson, whose id is the kind. */
export type Detectable = Exclude<Kind, "failed-gate" | "finding">;
export const DETECTABLE = Object.keys(KINDS).filter((kind): kind is Detectable =>
  kind !== "failed-gate" && kind !== "finding"
);

export const topLevel = (kind: Kind): Level => KINDS[kind].length > 0 ? 4 : 3;
