import { closeBrokenCall } from "../engines/worker.ts";
import { sleep } from "../platform/context.ts";
import { type Checked, checked, insist } from "../platform/errors.ts";
import { budgetProblem } from "../task/budget.ts";
import { Lane } from "../task/lane.ts";
import type { Task } from "../task/task.ts";
import { retryAt, survivesFailure, waitOutOutage } from "./outage.ts";

const LOOK_MS = 100;

export const openLanes = (task: Task, ids: string[]): Promise<Lane[]> =>
  Promise.all(ids.map((id) => Lane.open(task, id, ids.length)));

/** Whether the lane's last call stopped at its share of the money, of which the task has more. */
function outgrewShare(lane: Lane): boolean {
  const { state, settings } = lane;
  return state.lastCall?.failure?.kind === "budget" && !budgetProblem(state, settings);
}

/**
 * What the run loop is to a task: `act` makes the lane's call, and is done again after an outage, a silence or a model
 * that is out of reach. It must throw the refusal of a call that failed.
 */
export async function withRetries<T>(lane: Lane, act: (lane: Lane) => Promise<T>): Promise<T> {
  for (;;) {
    lane.session.signal.throwIfAborted();
    if (Date.now() < retryAt(lane.state)) await waitOutOutage(lane);
    while (lane.isStarved) await sleep(LOOK_MS, lane.session.signal);
    const call = lane.nextCall;
    const { value, problem } = await checked(() => act(lane));
    if (!problem) return value;
    lane.session.signal.throwIfAborted();
    await closeBrokenCall(lane);
    if (lane.nextCall === call || !(survivesFailure(lane) || outgrewShare(lane))) insist(problem);
  }
}

/**
 * Does `act` in all of these lanes at once, and gives each one's result or refusal. Every lane has ended when this
 * returns or throws. A lane whose result is on record is the caller's to leave out.
 */
export async function inLanes<T>(
  task: Task,
  ids: string[],
  act: (lane: Lane, index: number) => Promise<T>,
): Promise<Checked<T>[]> {
  const lanes = await openLanes(task, ids);
  const ends = await Promise.allSettled(
    lanes.map((lane, index) => checked(() => withRetries(lane, () => act(lane, index)))),
  );
  task.session.signal.throwIfAborted();
  return ends.map((end) => {
    if (end.status === "rejected") throw end.reason;
    return end.value;
  });
}
