// Claims on something other than paths, such as one issue. They go through the remote whatever `[leases]` says.
import { checked, insist, refuse } from "../../platform/errors.ts";
import { tryLock } from "../../platform/locks.ts";
import type { Session } from "../../platform/repository.ts";
import { sha256 } from "../../platform/text.ts";
import { conflictWith, isSame, rivalOf, withClaim } from "./board.ts";
import { TeamBoard } from "./team_board.ts";

const TERM_MS = 30 * 60_000;

/** It renews itself until it is disposed of, which releases it. A killed holder's claim expires. */
export interface KeyClaim extends AsyncDisposable {
  /** Refuses unless the claim has been this holder's all along. Call it before what must happen only once. */
  renew(): Promise<void>;
}

/** Refuses with OAH_LEASE_CONFLICT while another clone, or another process of this one, has the key. */
export async function claimKey(session: Session, key: string, termMs = TERM_MS): Promise<KeyClaim> {
  const board = await TeamBoard.of(session);
  using taking = new DisposableStack();
  const next = "Run this again once that has ended.";
  taking.use(
    tryLock(`${session.stateDir}/locks/key-${(await sha256(key)).slice(0, 16)}.lock`) ??
      refuse("OAH_LEASE_CONFLICT", `Another oah process in this clone has claimed ${key}.`, { next }),
  );
  const first = await board.draft("key", key, [], termMs);
  {
    using _lock = await board.lock();
    await board.take(first);
  }
  const held = taking.move();

  const renew = async () => {
    using _lock = await board.lock();
    const wanted = await board.draft("key", key, [], termMs);
    await board.change((claims) => {
      insist(conflictWith(rivalOf(wanted, claims, Date.now()), Date.now()));
      // Another clone may have claimed it, done the work and let go in the meantime.
      if (!claims.some((each) => isSame(each, wanted))) {
        refuse("OAH_LEASE_EXPIRED", `The claim on ${key} was lost.`, { next: "Run this again." });
      }
      return withClaim(claims, wanted);
    });
  };
  let renewing: Promise<unknown> | null = null;
  const timer = setInterval(() => {
    renewing ??= renew().catch(() => {}).finally(() => renewing = null);
  }, termMs / 4);

  const release = async () => {
    using _held = held;
    clearInterval(timer);
    await renewing;
    // Also after a Ctrl-C.
    const { signal } = new AbortController();
    using _lock = await board.lock(signal);
    const { problem } = await checked(() =>
      board.change((all) => all.filter((each) => !isSame(each, first)), signal)
    );
    if (!problem) return;
    const text = `${key} stays claimed until that expires. ${problem.message}`;
    session.report({ kind: "notice", code: "OAH_LEASE_LEFT_SHARED", text });
  };
  return { renew, [Symbol.asyncDispose]: release };
}
