import type { Context } from "../platform/context.ts";
import type { Refusal } from "../platform/errors.ts";
import type { Opening } from "../platform/repository.ts";
import type { Result } from "../platform/result.ts";

export type { Result };

export interface Terminal extends Opening {
  /** Whether a person can be asked. */
  interactive: boolean;
  /** Prints data ahead of the result, so that it stands above a question. Silent under `--json`. */
  show(lines: string[]): void;
  /** The command line, for handing it to a background process. */
  argv: string[];
  /** Puts a refusal before the user as the lead-in to a question. */
  present(refusal: Refusal): void;
}

/** All that a command needs if it starts no program, reports no progress and asks nothing. */
export type Caller = Pick<Context, "cwd" | "env" | "platform"> & { signal?: AbortSignal };

export type Handler<Flags> = (terminal: Terminal, flags: Flags, args: string[]) => Promise<Result> | Result;
