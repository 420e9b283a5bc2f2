// What the user can do with a follow-up.
import { refuseWorker } from "../loop/control.ts";
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";
import type { Result } from "../platform/result.ts";
import { shortened } from "../platform/section.ts";
import { capped, unique } from "../platform/text.ts";
import { type FollowUp, type FollowUpClosed, openFollowUps, requestFor } from "../wiki/follow_ups.ts";
import type { RunFlags } from "./run.ts";
import type { User } from "./user.ts";

/** The task's name may be left out where only one has such a follow-up. */
function findFollowUps({ store }: Session, ids: string[]): FollowUp[] {
  const open = openFollowUps(store);
  return unique(ids.map((wanted) => {
    const found = open.filter(({ id, finding }) =>
      [id, finding].some((name) => name.toLowerCase() === wanted.toLowerCase())
    );
    if (found.length === 1) return found[0]!;
    refuse(
      "OAH_FOLLOW_UP_NOT_FOUND",
      found.length === 0
        ? `There is no open follow-up ${wanted}.`
        : `Say which ${wanted} you mean: ${capped(found.map(({ id }) => id)).join(", ")}.`,
    );
  }));
}

export function closeFollowUps(session: Session, ids: string[]): FollowUp[] {
  refuseWorker(session);
  return session.store.transact(() => {
    const found = findFollowUps(session, ids);
    for (const { id } of found) {
      session.store.append<FollowUpClosed>({ type: "follow-up-closed" }, { key: id });
    }
    return found;
  });
}

/** Runs one task for all of them. They are closed when it lands. */
export async function runFollowUps(
  user: User,
  session: Session,
  ids: string[],
  flags: RunFlags,
): Promise<Result> {
  const found = findFollowUps(session, ids);
  for (const { id, task, title, ended, taken_by } of found) {
    if (taken_by) {
      refuse("OAH_FOLLOW_UP_IN_TASK", `${id} is the task ${taken_by} already.`, {
        next: oah`status ${taken_by}`,
      });
    }
    if (!ended) {
      refuse("OAH_FOLLOW_UP_IN_TASK", `${task} has not landed, so a new task would lack the code of ${id}.`, {
        next: oah`fix ${task} ${`Mend this: ${shortened(title, 200)}`}`.after(
          "Land it first, or mend it there:",
        ),
      });
    }
  }
  return await (await import("./run.ts")).runRequest(user, session, requestFor(found), flags);
}
