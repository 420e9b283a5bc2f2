// A task has one open call at a time. What it does side by side happens in lanes, each folded like a task of its own.
import type { Spend } from "../platform/context.ts";
import type { Recorded } from "../platform/store.ts";
import type { CallEnd, Origin, TaskEvent } from "./events.ts";
import type { TaskState } from "./state.ts";

/** Where a lane works, if not where its task does. */
export interface LanePlace {
  worktree: string;
  /** The commit that its work starts from. */
  start: string;
  scope: string[];
}

export type LaneOpened = { type: "lane-opened"; lane: string; place: LanePlace | null };

export type Stretch = [from: number, to: number];

interface LaneOf<State> {
  own: State;
  /** What its running call may cost. */
  usd: number;
}

export interface LanesOf<State> {
  byId: Map<string, LaneOf<State>>;
  /** When any lane was at work. Time that lanes share counts once. */
  worked: Stretch[];
}

export type LaneState = LaneOf<TaskState>;

/** Sorted, with those that overlap made one. */
export function merged(stretches: Stretch[]): Stretch[] {
  const result: Stretch[] = [];
  for (const [from, to] of stretches.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else result.push([from, to]);
  }
  return result;
}

export const lengthOf = (stretches: Stretch[]): number =>
  merged(stretches).reduce((sum, [from, to]) => sum + to - from, 0);

export const withCall = ({ calls, usd, unpriced, estimated }: Spend, end: CallEnd): Spend => ({
  calls: calls + 1,
  usd: usd + (end.usd ?? 0),
  unpriced: unpriced + Number(end.usd === null),
  ...(estimated || end.isEstimate) && { estimated: true },
});

/** The lanes whose engine has not returned yet. */
export const runningLanes = ({ lanes }: Pick<TaskState, "lanes">): LaneState[] =>
  [...lanes?.byId.values() ?? []].filter(({ own }) => own.openCall?.returned === null);

/** The lanes in which a call or a command is open. */
export const busyLanes = ({ lanes }: Pick<TaskState, "lanes">): string[] =>
  [...lanes?.byId ?? []].flatMap(([id, { own }]) => own.openCall || own.openCommand ? id : []);

/** When the oldest call or command began that is still running in a lane. */
export function lanesBusySince({ lanes }: Pick<TaskState, "lanes">): number | undefined {
  const running = [...lanes?.byId.values() ?? []].flatMap(({ own: { openCall, openCommand } }) =>
    openCommand ?? (openCall?.returned === null ? openCall : [])
  );
  return running.length > 0 ? Math.min(...running.map(({ startedAt }) => startedAt)) : undefined;
}

/** A call counts from its return, since an answer that a crash left unread may never be asked for again. */
function charge(state: TaskState, { openCall }: TaskState, event: TaskEvent, at: number): void {
  const worked = (from: number, ms: number) => {
    const lanes = state.lanes!;
    const before = lengthOf(lanes.worked);
    lanes.worked = merged([...lanes.worked, [from, from + ms]]);
    state.workedMs += lengthOf(lanes.worked) - before;
  };
  if (event.type === "set-up" || event.type === "waited") worked(at - event.ms, event.ms);
  else if (event.type === "call-started") state.control.unreadNotes = [];
  else if (
    (event.type === "call-returned" || event.type === "call-finished") && openCall?.returned === null
  ) {
    state.spend = withCall(state.spend, event.end);
    worked(openCall.startedAt, event.end.ms);
  }
}

function originOf(state: TaskState): Origin {
  const {
    name,
    request,
    own,
    checkout,
    worktree,
    branch,
    target,
    base,
    start,
    rules,
    settings,
    kept,
    content,
  } = state;
  const places = { own, checkout, worktree, branch, target, base, start };
  return { ...places, name, request, rules, settings, kept, content, remarks: [] };
}

export function updateLanes(
  state: TaskState,
  event: Recorded<TaskEvent>,
  fold: {
    start(origin: Origin, at: number): TaskState;
    apply(state: TaskState, event: Recorded<TaskEvent>): void;
  },
): void {
  if (event.type === "lane-opened") {
    const lanes = state.lanes ??= { byId: new Map(), worked: [] };
    const { scope, installed, rewrites, leftovers, prepared, corner } = state;
    const place = event.place
      ? { ...event.place, branch: null, own: true, prepared: false, leftovers }
      : { scope, installed, leftovers, prepared, ...rewrites && { rewrites } };
    const own = Object.assign(fold.start(originOf(state), event.at), place, { corner });
    lanes.byId.set(event.lane, { own, usd: 0 });
  } else if (event.type === "in-lane") {
    const lane = state.lanes!.byId.get(event.lane)!;
    lane.usd = event.usd ?? lane.usd;
    charge(state, lane.own, event.event, event.at);
    fold.apply(lane.own, { ...event.event, id: event.id, at: event.at });
  }
}

/** Each lane's own events, out of its task's history. */
export function laneHistories(history: Recorded<TaskEvent>[]): Map<string, Recorded<TaskEvent>[]> {
  const byLane = Map.groupBy(history.filter((event) => event.type === "in-lane"), ({ lane }) => lane);
  return new Map(
    [...byLane].map(([lane, events]) => [lane, events.map(({ event, id, at }) => ({ ...event, id, at }))]),
  );
}
