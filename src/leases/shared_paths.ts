// Tasks' leases on the board.
import { parseConfig } from "../platform/config.ts";
import { sleep } from "../platform/context.ts";
import { checked, insist, OahError, type Refusal } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import type { Session } from "../platform/repository.ts";
import type { Origin } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { allLeases, checkTerms, leaseConflict, termMs, type Terms } from "./lease.ts";
import {
  type Claim,
  conflictWith,
  describeClaim,
  isSame,
  meets,
  rivalOf,
  type Seen,
} from "./shared/board.ts";
import { sharedPath } from "./shared/format.ts";
import { TeamBoard } from "./shared/team_board.ts";

const FIRST_POLL_MS = 500;
const MAX_POLL_MS = 15_000;

export function boardOf(session: Session, { target, settings, checkout }: Origin): TeamBoard {
  const from = exists(`${checkout}/.git`) ? checkout : session.root;
  return new TeamBoard(session, target.remote!, parseConfig(settings), from);
}

/** What a task would ask for, to compare with what others have. */
function wishOf({ clone }: TeamBoard, scope: string[]): Claim {
  return { clone, kind: "held", name: "", by: "", scope: scope.map(sharedPath), renewedAt: 0, expiresAt: 0 };
}

function noteOffline(task: Task, board: TeamBoard, what: "took its lease" | "finished"): void {
  const rival = rivalOf(wishOf(board, task.state.scope), board.lastSeen, Date.now());
  task.notice(
    "OAH_LEASE_OFFLINE",
    `It ${what} with --offline, so teammates' leases were not asked.${
      rival ? ` At the last look ${rival.name} (${rival.by}) held some of its paths.` : ""
    }`,
  );
}

export async function withSharedPaths<T>(
  task: Task,
  origin: Origin,
  scope: string[],
  terms: Terms,
  record: () => T,
): Promise<T> {
  const { session } = task;
  const board = boardOf(session, origin);
  checkTerms(task.name, scope, terms);
  using _lock = await board.lock();
  insist(leaseConflict(task.name, scope, allLeases(session), Date.now()));
  if (session.offline) {
    const result = record();
    noteOffline(task, board, "took its lease");
    return result;
  }
  const wanted = await board.draft("held", origin.name, scope, termMs(terms));
  const before = board.lastSeen.find((each) => isSame(each, wanted) && each.kind === "held");
  await board.take(wanted);
  try {
    return record();
  } catch (error) {
    if (!(error instanceof OahError)) throw error;
    await checked(() =>
      before && task.exists && task.state.lease ? board.take(before) : board.change((claims) => claims)
    );
    throw error;
  }
}

export async function conflictOn(board: TeamBoard, scope: string[]): Promise<Refusal | null> {
  using _lock = await board.lock();
  const claims = await board.look();
  return conflictWith(rivalOf(wishOf(board, scope), claims, Date.now()), Date.now());
}

export async function conflictNow(task: Task): Promise<Refusal | null> {
  const board = boardOf(task.session, task.state);
  if (task.session.offline) {
    noteOffline(task, board, "finished");
    return null;
  }
  return await conflictOn(board, task.state.scope);
}

export async function tidy(task: Task): Promise<void> {
  const { session } = task;
  const board = boardOf(session, task.state);
  if (!board.isBehind) return;
  // Also after a cancel.
  const { signal } = new AbortController();
  using _lock = await board.lock(signal);
  const why = session.offline
    ? "--offline"
    : (await checked(() => board.change((claims) => claims, signal))).problem?.message;
  if (why === undefined) return;
  const text = `Teammates still see a lease that has ended here. To tell them: oah status --fetch (${why})`;
  session.report({ kind: "notice", code: "OAH_LEASE_LEFT_SHARED", text });
}

/**
 * Waits until the other clone's task that is in the way has landed, given up or expired. As within one clone, a
 * task that is ready goes first.
 */
export async function waitForTeammate(task: Task): Promise<void> {
  const { session } = task;
  const board = boardOf(session, task.state);
  const wish = wishOf(board, task.state.scope);
  const first = rivalOf(wish, board.lastSeen, Date.now());
  if (!first) return;
  session.report({ kind: "doing", text: `waiting for ${first.name} of ${first.by}, which holds its paths` });
  let said: Seen["kind"] | null = null;
  for (let pause = FIRST_POLL_MS;; pause = Math.min(pause * 1.5, MAX_POLL_MS)) {
    const rival = board.lastSeen.find((each) => isSame(each, first) && meets(each, wish));
    // The same task, ready in another clone, is being taken over, and will not land from there.
    if (!rival || Date.now() >= rival.endsAt || (rival.kind === "ready" && rival.name === task.name)) return;
    if (said !== rival.kind) {
      session.report({ kind: "notice", code: "OAH_WAITING", text: describeClaim(rival, Date.now()) });
    }
    said = rival.kind;
    await sleep(pause, session.signal);
    using _lock = await board.lock();
    // A remote that is away for a while does not end a wait of hours.
    await checked(() => board.look());
  }
}
