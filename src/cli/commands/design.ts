import { designRequest, type RunFlags } from "../../app/run.ts";
import { openSession } from "../../platform/repository.ts";
import { wordsIn } from "../terminal/request.ts";
import type { Handler } from "../terminal/result.ts";

export const design: Handler<RunFlags & { file?: string }> = async (terminal, flags, [words]) =>
  await designRequest(terminal.user, await openSession(terminal), wordsIn(terminal, flags, words), flags);
