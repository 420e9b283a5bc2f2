import { refuse } from "./errors.ts";
import { type Lookup, ownCommand, ownFolder } from "./programs.ts";

/** Starts `oah ARGS` in a session of its own, with no terminal. */
export function startDetached(context: Lookup, args: string[]): Deno.ChildProcess {
  const program = ownCommand(context);
  if (!program) refuse("OAH_BACKGROUND_FAILED", `oah's own launcher is not in ${ownFolder()}.`);
  const child = new Deno.Command(program, {
    args,
    cwd: context.cwd,
    clearEnv: true,
    env: context.env,
    detached: true,
    stdin: "null",
    stdout: "null",
    stderr: "null",
  }).spawn();
  child.unref();
  return child;
}
