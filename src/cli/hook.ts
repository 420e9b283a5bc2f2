import { answerEvent } from "../hooks/answer.ts";
import { surroundings } from "./terminal/environment.ts";
import { readInput } from "./terminal/hook_input.ts";
import { write } from "./terminal/write.ts";

/** `oah hook`, as the engines start it. Its exit code is always 0: to them, 2 is a denial. */
export async function runHook(isPerCall: boolean): Promise<0> {
  const { reply, failure } = await answerEvent(readInput, surroundings(), isPerCall);
  if (reply) write(Deno.stdout, `${JSON.stringify(reply)}\n`);
  if (failure) write(Deno.stderr, `${failure}\n`);
  return 0;
}
