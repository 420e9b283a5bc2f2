import { oah } from "../platform/advice.ts";
import { sleep } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { clockTime, duration } from "../platform/text.ts";
import { remaining, usedUp } from "../task/budget.ts";
import { cannotTakeOver, freeAt } from "../task/route.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";

const MAX_RESTARTS = 2;
const FIRST_PAUSE_MS = 2000;
const MAX_PAUSE_MS = 30 * 60_000;
/** A timer stands still while a laptop is closed, so a long wait keeps looking at the clock. */
const LOOK_MS = 5000;

/**
 * When the engine may be tried again: at the reset that it stated, and never sooner than the back-off. A limit on one
 * model lasts only until another that is fit for the call is free.
 */
export function retryAt({ outage, lastCall, routes }: TaskState): number {
  if (!outage || outage.isOver) return 0;
  const spares = lastCall?.failure?.limited ? lastCall.route?.spares?.models ?? [] : [];
  const own = Math.max(
    outage.resetAt ?? 0,
    outage.at + Math.min(FIRST_PAUSE_MS * 2 ** (outage.count - 1), MAX_PAUSE_MS),
  );
  return Math.min(own, ...spares.map((model) => freeAt(routes, model)));
}

/** Whether the run goes on by itself after the call that has just failed. */
export function survivesFailure({ state, settings }: Task): boolean {
  const kind = state.lastCall?.failure?.kind;
  if (state.lastCall && cannotTakeOver(state.lastCall, state.lastCall.failure)) return true;
  if (kind === "idle") return state.silences <= MAX_RESTARTS;
  if (kind === "model") return state.lastCall?.route?.spares?.replaceable ?? false;
  return kind === "budget" ? usedUp(state, settings).length > 0 : kind === "limit" || kind === "overload";
}

function timeAndDay(at: number): string {
  const day = new Date(at).toDateString();
  return day === new Date().toDateString() ? clockTime(at) : `${clockTime(at)} on ${day.slice(0, 10)}`;
}

/** When an engine other than the one at its limit could take the failed call, and why others never can. */
async function otherEngines(task: Task): Promise<{ freeAt: number; barred: string[] }> {
  const { outage, lastCall } = task.state;
  const { stage, route } = lastCall!;
  if (outage!.kind !== "limit" || !route?.owner) return { freeAt: Infinity, barred: [] };
  const { takersOf } = await import("../engines/failover.ts");
  const { takers, barred } = await takersOf(task, { stage, owner: route.owner, judgement: route });
  const others = takers.filter(({ engine }) => engine.name !== outage!.engine);
  return { freeAt: Math.min(...others.map(({ freeAt }) => freeAt)), barred };
}

/** Waits until the engine may be tried again, or until another can take the call, which may be at once. */
export async function waitOutOutage(task: Task): Promise<void> {
  const { session, state } = task;
  const { engine, kind } = state.outage!;
  const others = await otherEngines(task);
  const [startedAt, until] = [Date.now(), Math.min(retryAt(state), others.freeAt)];
  if (others.freeAt <= startedAt) return task.record({ type: "waited", ms: 0, isOver: true });
  const model = state.lastCall?.failure?.limited;
  const limit = `is at its usage limit${model ? ` for ${model}, and no other model may take the call` : ""}`;
  const why = [`${engine} ${kind === "limit" ? limit : "is overloaded or out of reach"}`, ...others.barred]
    .join("; ");
  if (until - startedAt > remaining(state, task.settings).ms) {
    const when = `${timeAndDay(until)}, in ${duration(until - startedAt)}`;
    refuse(
      "OAH_ENGINE_LIMIT",
      `${why}. The next try would be at ${when}, which is past the task's --max-minutes.`,
      {
        details: [`It said: ${state.lastCall?.failure?.message}`],
        next: oah`resume ${task.name}`.noting("later, or now with a higher --max-minutes"),
      },
    );
  }
  session.report({ kind: "doing", text: `waiting until ${timeAndDay(until)}: ${why}`, spend: state.spend });
  try {
    while (Date.now() < until) await sleep(Math.min(until - Date.now(), LOOK_MS), session.signal);
  } finally {
    const ms = Math.max(0, Math.min(Date.now(), until) - startedAt);
    task.record({ type: "waited", ms, ...Date.now() >= others.freeAt && { isOver: true } });
  }
  session.report({
    kind: "did",
    ok: true,
    text: `waited for ${engine} (${duration(Date.now() - startedAt)})`,
  });
}
