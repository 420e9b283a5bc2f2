// The third stage of an evaluation. Each member has a lane of its own, so a kill costs no answer that had come.
import foci from "../../templates/briefs/panel-foci.md" with { type: "text" };
import preface from "../../templates/briefs/panel.md" with { type: "text" };
import { type CallOptions, finishCall } from "../engines/call.ts";
import { needsTheUser } from "../engines/call_refusal.ts";
import type { GateStatus } from "../gates/status.ts";
import { oah } from "../platform/advice.ts";
import { insist, type Refusal } from "../platform/errors.ts";
import { count, digestOf, fill, linesOf } from "../platform/text.ts";
import { askReviewer, remarkOn } from "../review/ask.ts";
import { describeTriggers, panelLines } from "../review/describe.ts";
import { announce } from "../review/round.ts";
import { type Voice, voicesFor } from "../review/seats.ts";
import { awaitsPanel } from "../review/standing.ts";
import { conclude, tally, twoThirdsOf } from "../review/votes.ts";
import { budgetProblem, remaining } from "../task/budget.ts";
import type { Failure } from "../task/events.ts";
import type { Lane } from "../task/lane.ts";
import { isBlocking, isOutage, type PendingPanel } from "../task/review_state.ts";
import type { Task } from "../task/task.ts";
import type { Facts } from "./facts.ts";
import { inLanes } from "./lanes.ts";
import { gatesOf, subjectOf } from "./rules.ts";

const FOCI = linesOf(foci.trim());

/** Why a member gave no vote. `failure` is null where its call did not start. */
interface Absence {
  problem: Refusal;
  failure: Failure | null;
}

async function vote(
  lane: Lane,
  { first, seats, number }: PendingPanel,
  { seat, engine, model }: Voice & { seat: number },
  gates: GateStatus[],
  options: CallOptions,
): Promise<Absence | null> {
  const focus = FOCI[(seat - 1) % FOCI.length]!;
  const { call, opinion, problem } = await askReviewer(lane, first, gates, {
    ...options,
    engine,
    model,
    override: undefined,
    label: `panel member ${seat}`,
    question: await digestOf("panel", number, seat),
    preface: fill(preface, { seat: String(seat), seats: String(seats), focus }),
    env: { OAH_SEAT: String(seat) },
  });
  if (!opinion) {
    finishCall(lane, call);
    return { problem: problem!, failure: call.end.failure };
  }
  const { independent, summary, confidence, findings } = opinion;
  const ballot = {
    seat,
    engine: opinion.engine,
    model: opinion.model ?? lane.state.openCall!.route?.model ?? null,
    independent,
    summary,
    confidence,
    findings,
    approves: !findings.some(isBlocking),
  };
  lane.session.store.transact(() => {
    lane.parent.record({ type: "voted", ballot });
    finishCall(lane, call, [], remarkOn(opinion));
  });
  return null;
}

/** Records the round, if the votes so far decide it. */
async function concludePanel(task: Task): Promise<boolean> {
  const { reviews } = task.state;
  if (!reviews.pendingPanel || tally(reviews.pendingPanel) === "short") return false;
  const round = conclude(reviews.pendingPanel, reviews);
  task.record({ type: "reviewed", round });
  task.session.report({ kind: "did", ok: round.outcome === "converged", text: panelLines(round).join("; ") });
  await announce(task, round);
  return true;
}

/** What too few votes come to. It throws where only the user can help, and spends an attempt where another may. */
function adjourn(task: Task, absences: Absence[]): Refusal {
  const budget = budgetProblem(task.state, task.settings);
  if (budget) return budget;
  const { seats, ballots } = task.state.reviews.pendingPanel!;
  const waits = absences.some(({ failure }) => failure && (isOutage(failure) || failure.kind === "budget"));
  const needsUser = ({ failure }: Absence) => !failure || (needsTheUser(failure) && failure.kind !== "model");
  if (absences.every(needsUser)) insist(absences[0]?.problem ?? null);
  const message = `The panel of ${seats} could not decide: it has ${count(ballots.length, "vote")}, and ${
    twoThirdsOf(seats)
  } must approve.`;
  const details = absences.map(({ problem }) => problem.message);
  if (!waits) {
    task.record({
      type: "panel-adjourned",
      failure: { kind: "crash", message: [message, ...details].join(" ") },
    });
  }
  return { code: "OAH_PANEL_SHORT", message, details, next: oah`review ${task.name}` };
}

/** Asks every member that has not voted, all at once. Returns why the panel has not decided, or null. */
export async function askPanel(
  task: Task,
  facts: Facts,
  options: CallOptions = {},
): Promise<Refusal | null> {
  // Its commit is gone, and it is left only to hand over a P0.
  if (!awaitsPanel(task.state.reviews, subjectOf(facts)) && await concludePanel(task)) return null;
  const pendingPanel = task.state.reviews.pendingPanel!;
  const { first, seats, triggers, number, ballots } = pendingPanel;
  const laneOf = ({ seat }: { seat: number }) => `panel-${number}-${seat}`;
  const stateOf = (member: { seat: number }) => task.state.lanes?.byId.get(laneOf(member))?.own;
  const missing = (await voicesFor(task, first, seats, options))
    .map((voice, index) => ({ ...voice, seat: index + 1 }))
    .filter(({ seat }) => !ballots.some((ballot) => ballot.seat === seat));
  // A usage limit may last for hours, so the others get one try at deciding without that member.
  const ready = missing.filter((each) => !stateOf(each)?.outage);
  const due = ready.length > 0 && task.state.reviews.failures.length === 0 ? ready : missing;
  const { answered = [], unasked = [] } = Object.groupBy(
    due,
    (each) => stateOf(each)?.openCall?.returned ? "answered" : "unasked",
  );
  const members = [...answered, ...unasked.slice(0, Math.max(0, remaining(task.state, task.settings).calls))];
  if (ballots.length === 0) {
    const text = `a panel of ${seats} is called, because ${describeTriggers(triggers)}`;
    task.session.report({ kind: "did", ok: true, text });
  }
  const ends = await inLanes(
    task,
    members.map(laneOf),
    (lane, index) => vote(lane, pendingPanel, members[index]!, gatesOf(facts), options),
  );
  // A member that the budget kept out might have a P0.
  const isCutShort = members.length < due.length && tally(task.state.reviews.pendingPanel!) === "approved";
  if (!isCutShort && await concludePanel(task)) return null;
  return adjourn(
    task,
    ends.flatMap(({ value, problem }) => problem ? { problem, failure: null } : value ?? []),
  );
}
