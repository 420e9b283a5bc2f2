// What the user does about other clones' leases.
import type { Seen } from "../leases/shared/board.ts";
import { TeamBoard } from "../leases/shared/team_board.ts";
import { refuseWorker } from "../loop/control.ts";
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";

/** Brings the view up to date, and tells the remote of leases that ended here while it was away. */
export async function fetchLeases(session: Session): Promise<void> {
  const board = await TeamBoard.of(session);
  using _lock = await board.lock();
  await board.look();
  if (board.isBehind && session.env.OAH_WORKER !== "1") await board.change((claims) => claims);
}

/** Ends another clone's claim. Its holder finds out when it next renews, finishes or lands. */
export async function endTeammatesClaim(session: Session, name: string | undefined): Promise<Seen[]> {
  refuseWorker(session, "lease");
  const next = oah`status --fetch`;
  if (name === undefined) refuse("OAH_USAGE", "--teammate needs the name of the teammate's task.", { next });
  const board = await TeamBoard.of(session);
  using _lock = await board.lock();
  let ended: Seen[] = [];
  await board.change((claims) => {
    ended = claims.filter((each) => each.clone !== board.clone && each.name === name);
    if (ended.length === 0) {
      refuse("OAH_LEASE_NOT_FOUND", `No other clone has a claim named ${name}.`, { next });
    }
    return claims.filter((each) => !ended.includes(each));
  });
  return ended;
}
