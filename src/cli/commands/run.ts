import { type RunFlags, runRequest } from "../../app/run.ts";
import { openSession } from "../../platform/repository.ts";
import { wordsIn } from "../terminal/request.ts";
import type { Handler } from "../terminal/result.ts";

export const run: Handler<RunFlags & { file?: string }> = async (terminal, flags, [words]) => {
  const request = wordsIn(terminal, flags, words);
  return await runRequest(terminal.user, await openSession(terminal), request, flags);
};
