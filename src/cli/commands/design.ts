import type { RunRequest } from "../../app/open.ts";
import { refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import type { TaskEvent } from "../../task/events.ts";
import { openTaskNames, Task } from "../../task/task.ts";
import { drive } from "../drive.ts";
import type { Handler } from "../result.ts";
import { openOrOfferFirstCommit, requestIn, type RunFlags } from "./asking.ts";

/** With no request, or with the same one again, it goes back to the design that is under way. */
export const design: Handler<RunFlags> = async (terminal, flags, [words]) => {
  const session = await openSession(terminal);
  const request = (words ?? flags.file) === undefined ? null : requestIn(terminal, flags, words);
  const underWay = openTaskNames(session).map((name) => new Task(session, name)).filter(({ state }) =>
    state.design && !state.accepted && (flags.task ?? state.name) === state.name &&
    (request === null || request.trim() === state.request)
  );
  const [task, ...others] = underWay;
  if (others.length > 0) {
    const names = underWay.map(({ name }) => name);
    refuse("OAH_TASK_AMBIGUOUS", `Several designs are under way: ${names.join(", ")}.`, {
      next: `oah design --task ${names[0]}`,
    });
  }
  if (task) {
    terminal.report({ kind: "did", ok: true, text: `going on with the design of ${task.name}` });
    // In this order, so that neither this `--yes` nor that of an `oah run` says to build.
    const events: TaskEvent[] = [...(flags.yes ? [{ type: "trusted" } as const] : []), {
      type: "design-begun",
    }];
    return await drive(terminal, task, flags, (held) => held.record(...events));
  }
  if (request === null) {
    refuse("OAH_USAGE", "No design is under way, so say what you want.", {
      next: 'oah design "what you want"',
    });
  }
  const wish: RunRequest = { ...flags, request, mode: [{ type: "design-begun" }] };
  const opened = await openOrOfferFirstCommit(terminal, session, wish, flags.firstCommit);
  terminal.report({ kind: "did", ok: true, text: `task ${opened.name} in ${opened.state.worktree}` });
  return await drive(terminal, opened, flags);
};
