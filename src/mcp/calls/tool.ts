import * as v from "valibot";
import type { User } from "../../app/user.ts";
import type { Session } from "../../platform/repository.ts";
import type { Result } from "../../platform/result.ts";

/** Both engines pass a reply of this size to the model uncut. */
export const MAX_REPLY_BYTES = 32_000;

/** One call of a tool, in the checkout that the server was started in. `signal` is the caller's cancel. */
export interface McpCall extends Session {
  /** Their `confirm` refuses unless they say yes. The call may be made again from its start, with that yes in hand. */
  user: User;
}

/** Each as MCP's annotations, less those that are the default. Codex runs "reads" and "adds" unasked. */
export const EFFECTS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  /** Writes in the worktree, at its `path` if it has one, but overwrites and removes nothing. */
  adds: { destructiveHint: false, openWorldHint: false },
  changes: { openWorldHint: false },
  /** Adds only, and calls on services beyond this machine for it. */
  starts: { destructiveHint: false, openWorldHint: true },
  /** May change things beyond this machine. */
  reaches: { destructiveHint: true, openWorldHint: true },
} as const;

type InputOf<Entries extends v.ObjectEntries> = v.InferOutput<
  v.StrictObjectSchema<Entries, undefined>
>;

/** The model gets the result as the terminal would: `lines`, the code, `next`. A refusal is a tool error. */
export type ToolHandler<Input> = (call: McpCall, input: Input) => Promise<Result> | Result;

export interface Tool<Entries extends v.ObjectEntries = v.ObjectEntries> {
  name: string;
  description: string;
  /** The arguments by name. A call with any other, or with a wrong one, is refused before `load`. */
  input: Entries;
  effect: keyof typeof EFFECTS;
  /** Steers a run, so it does not exist for a worker, who is inside one. */
  leads?: true;
  /** Exists only for a client that puts every call of it before the user. */
  prompts?: true;
  /** Every start lists every tool, so a group's file imports nothing but valibot and this one. */
  load(): Promise<ToolHandler<InputOf<Entries>>>;
}

export const tool = <Entries extends v.ObjectEntries>(spec: Tool<Entries>): Tool => spec as unknown as Tool;

/** An argument with a few words for the model. */
export const described = <Schema extends v.GenericSchema>(schema: Schema, words: string) =>
  v.pipe(schema, v.description<v.InferOutput<Schema>, string>(words));
