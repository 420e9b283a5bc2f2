import type { HookEngine } from "../engines/hooks.ts";
import type { Detectable } from "../lessons/kinds.ts";
import { reportMistake } from "../lessons/record.ts";
import type { Env } from "../platform/context.ts";
import type { Refusal } from "../platform/errors.ts";
import type { Site } from "../platform/site.ts";
import type { Store } from "../platform/store.ts";

/** The agent on whose behalf a hook was started. */
export interface Caller {
  engine: HookEngine;
  session: string;
  /** Set for a subagent, which shares its parent's session but not its context. */
  subagent: string | null;
  env: Env;
  /** Null outside a repository that uses oah. */
  site: (Site & { store: Store }) | null;
}

/** One file of an edit, whichever tool makes it. */
export interface FileEdit {
  path: string;
  /** `whole` creates or replaces the file. `other` deletes or moves it, or is beyond hashline for another reason. */
  how: "whole" | "part" | "hashline" | "other";
  /** Empty for hashline, which looks at its own new text. */
  added: string;
  /** The text that it expects to find there, as far as that is known. */
  removed: string;
}

export interface ToolCall {
  /** Empty unless the tool edits files. */
  edits: FileEdit[];
  /** The script, if the tool is a shell. */
  script: string | null;
}

/** What a hook makes of an event. An empty one lets the engine go on as if there were no hook. */
export interface Ruling {
  deny?: Refusal;
  /** The question for the user. */
  ask?: string;
  /** For the model. */
  notes?: string[];
  /** For the user. */
  remark?: string;
}

export function noteMistake(
  { site }: Caller,
  kind: Detectable,
  detail: string,
  paths?: string[],
  counts = true,
): void {
  if (site) reportMistake(site, { kind, detail, paths, counts });
}

/** Denies a call, and counts that towards a lesson. */
export function denial(caller: Caller, kind: Detectable, deny: Refusal, paths?: string[]): Ruling {
  noteMistake(caller, kind, deny.message, paths);
  return { deny };
}
