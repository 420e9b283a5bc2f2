import type { CommandContext } from "@stricli/core";
import type { User } from "../../app/user.ts";
import type { Context } from "../../platform/context.ts";
import type { Opening } from "../../platform/repository.ts";
import type { Result } from "../../platform/result.ts";

export type { Result };

export interface Terminal extends Opening {
  user: User;
  /** The command line, for handing it to a background process. */
  argv: string[];
}

/** All that a command needs if it starts no program, reports no progress and asks nothing. */
export type QuietCaller = Pick<Context, "cwd" | "env" | "platform"> & { signal?: AbortSignal };

export type Handler<Flags> = (terminal: Terminal, flags: Flags, args: string[]) => Promise<Result> | Result;

/** Parsing only picks the handler; the caller runs it, so that every failure is rendered in one place. */
export interface Parsing extends CommandContext {
  choose(load: () => Promise<Handler<never>>, flags: object, args: string[]): void;
  /** Only while a shell asks for completions. */
  openTasks?(): Promise<string[]>;
}
