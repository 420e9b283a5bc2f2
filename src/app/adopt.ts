// `oah adopt`: the current branch's commits and edits become a task.
import { labelOfWork, takeWork } from "../modes/adopt/start.ts";
import { refuse } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";
import type { Result } from "../platform/result.ts";
import type { Origin } from "../task/events.ts";
import { openAndDrive, type RunFlags } from "./run.ts";
import type { User } from "./user.ts";

export async function adoptBranch(
  user: User,
  session: Session,
  words: string | undefined,
  flags: RunFlags,
): Promise<Result> {
  if (flags.base) refuse("OAH_USAGE", "Adopted work lands on the default branch, so it takes no base.");
  const adopts = {
    label: await labelOfWork(session),
    events: async (origin: Origin) => [await takeWork(session, origin)],
  };
  return await openAndDrive(user, session, { ...flags, request: words ?? "", adopts }, flags);
}
