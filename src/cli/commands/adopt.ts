import { adoptBranch } from "../../app/adopt.ts";
import type { RunFlags } from "../../app/run.ts";
import { openSession } from "../../platform/repository.ts";
import type { Handler } from "../terminal/result.ts";

export const adopt: Handler<RunFlags> = async (terminal, flags, [words]) =>
  await adoptBranch(terminal.user, await openSession(terminal), words, flags);
