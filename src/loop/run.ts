import { isShared } from "../leases/holding.ts";
import { takeTurn, type TurnOptions } from "../leases/turn.ts";
import { oah } from "../platform/advice.ts";
import { checked, insist, type Refusal, refuse } from "../platform/errors.ts";
import { unique } from "../platform/text.ts";
import { budgetProblem } from "../task/budget.ts";
import type { Task } from "../task/task.ts";
import { awaitChores, hasRunningChores } from "./chores.ts";
import { type BareFacts, type Facts, observe } from "./facts.ts";
import { nextStep } from "./next_step.ts";
import { survivesFailure } from "./outage.ts";
import { recoverOpenWork } from "./recovery.ts";
import { nameOfNext, type Next, type Step } from "./step.ts";

/** Far more steps than lie between any two engine calls. */
const MAX_STEPS_WITHOUT_A_CALL = 40;

/** Where a task is, and the facts that say so. */
export interface Position {
  facts: Facts | BareFacts;
  next: Next;
}

export interface RunOptions extends TurnOptions {
  /** Return as soon as the plan is confirmed. */
  untilAgreed?: boolean;
}

/** A call that failed for a passing cause is no failure of the step: the next facts say when to try again. */
async function performOwn(task: Task, step: Step, facts: Facts, options: TurnOptions): Promise<void> {
  const { lastCall } = task.state;
  const { problem } = await checked(() => step.perform(task, facts, options));
  if (task.state.lastCall === lastCall || task.session.signal.aborted || !survivesFailure(task)) {
    insist(problem);
  }
}

/** Every step has ended when this returns or throws, so one that fails takes no other's result with it. */
export async function performSteps(
  task: Task,
  steps: Step[],
  facts: Facts,
  options: TurnOptions = {},
): Promise<void> {
  const [own, ...more] = steps.filter(({ lane }) => !lane);
  if (more.length > 0) throw new Error(`${own!.name} and ${more[0]!.name} cannot both run without a lane.`);
  const beside = steps.filter(({ lane }) => lane);
  const performBeside = async () => {
    const { inLanes } = await import("./lanes.ts");
    const ends = await inLanes(
      task,
      beside.map(({ lane }) => lane!),
      async (lane, n) => await beside[n]!.perform(lane, facts, options),
    );
    // A budget that is used up is a question of its own, which the next step asks.
    const isAsked = ({ code }: Refusal) => code === budgetProblem(task.state, task.settings)?.code;
    insist(ends.find(({ problem }) => problem && !isAsked(problem))?.problem ?? null);
  };
  const ends = await Promise.allSettled([
    own && performOwn(task, own, facts, options),
    beside.length > 0 && performBeside(),
  ]);
  for (const end of ends) if (end.status === "rejected") throw end.reason;
}

/** The plan is made, written down and read while the chores go on. */
function goesOnBesideChores(facts: Facts | BareFacts, next: Next): boolean {
  return facts.snapshot !== null &&
    (next.kind === "work" ? next.steps.every(({ isOnPaper }) => isOnPaper?.(facts)) : !facts.state.accepted);
}

/** Performs the task's next steps until it is ready or needs the user. */
export async function runTask(task: Task, options: RunOptions = {}): Promise<Position> {
  let sinceCall: string[] = [];
  let keepsLook = false;
  // The lease may have been taken offline, or ended by a teammate since.
  if (task.state.lease && isShared(task.state)) await takeTurn(task, options);
  for (;;) {
    task.session.signal.throwIfAborted();
    const hadChores = hasRunningChores(task);
    if (!hadChores) await awaitChores(task);
    const facts = await observe(task, keepsLook ? task.lastLook : undefined);
    keepsLook = false;
    const next = nextStep(facts);
    const isAgreed = options.untilAgreed && task.state.accepted && task.state.ledger;
    if (isAgreed) return { facts, next };
    if (hadChores && !goesOnBesideChores(facts, next)) {
      await awaitChores(task);
      continue;
    }
    // A chore may have been cut off, or broken off.
    if (!hadChores && task.state.settingUp) {
      await recoverOpenWork(task);
      continue;
    }
    if (next.kind !== "work") return { facts, next };
    if (sinceCall.push(nameOfNext(next)) > MAX_STEPS_WITHOUT_A_CALL) {
      const names = unique(sinceCall.slice(-10)).join(", ");
      refuse(
        "OAH_NO_PROGRESS",
        `The same steps keep coming back (${names}): something changes the files each time.`,
        { next: oah`resume ${task.name}`.after(`Look at ${task.state.worktree}, then:`) },
      );
    }
    const { calls } = task.state.spend;
    const setsUp = facts.snapshot && facts.needsSetup;
    // Without a worktree the only step is to make it, which looks at no facts.
    await performSteps(task, next.steps, facts as Facts, options);
    keepsLook = !setsUp && next.steps.every((step) => step.keepsLook?.(facts as Facts));
    if (!goesOnBesideChores(facts, next)) await awaitChores(task);
    if (task.state.spend.calls > calls) sinceCall = [];
  }
}
