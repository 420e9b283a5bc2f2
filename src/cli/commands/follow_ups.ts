import { closeFollowUps, runFollowUps } from "../../app/follow_ups.ts";
import type { RunFlags } from "../../app/run.ts";
import { openSession } from "../../platform/repository.ts";
import { shortened } from "../../platform/section.ts";
import { describeFinding } from "../../review/verdict.ts";
import { openFollowUps } from "../../wiki/follow_ups.ts";
import type { Handler } from "../terminal/result.ts";

export const list: Handler<object> = async (terminal) => {
  const open = openFollowUps((await openSession(terminal)).store);
  const lines = open.flatMap((each) => [
    shortened(describeFinding(each), 300),
    ...each.detail ? [`    | ${shortened(each.detail, 240)}`] : [],
    ...each.taken_by ? [`    The task ${each.taken_by} is to mend it.`] : [],
  ]);
  return {
    data: { follow_ups: open },
    lines: open.length > 0 ? lines : ["No follow-up is open."],
    next: open.length > 0 ? "oah follow-ups run ID, or oah follow-ups close ID" : null,
  };
};

export const close: Handler<object> = async (terminal, _flags, ids) => {
  const closed = closeFollowUps(await openSession(terminal), ids);
  return {
    data: { closed: closed.map(({ id }) => id) },
    lines: closed.map(({ id, title }) => `Closed ${id}: ${shortened(title, 200)}`),
  };
};

export const run: Handler<RunFlags> = async (terminal, flags, ids) =>
  await runFollowUps(terminal.user, await openSession(terminal), ids, flags);
