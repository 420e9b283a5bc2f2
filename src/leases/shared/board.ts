// The board is the list of claims that all clones share. These are its rules; `ref.ts` keeps it on the remote.
import { oah } from "../../platform/advice.ts";
import type { Refusal } from "../../platform/errors.ts";
import { capped, duration } from "../../platform/text.ts";
import { overlap, showPath } from "../../task/scope.ts";

export const BOARD_REF = "refs/oah/leases";

export interface Claim {
  /** A random name for the clone that made it. */
  clone: string;
  /** `ready` is a task that has finished and not landed. A `key` stands for something other than paths. */
  kind: "held" | "ready" | "key";
  /** The task, or the key. */
  name: string;
  by: string;
  scope: string[];
  /** By the clock of the clone that made it, as `expiresAt` is. */
  renewedAt: number;
  expiresAt: number;
}

/** A claim, and when it ends by this machine's clock. */
export interface Seen extends Claim {
  endsAt: number;
}

export const isSame = (a: Claim, b: Claim): boolean =>
  a.clone === b.clone && a.name === b.name && (a.kind === "key") === (b.kind === "key");

/**
 * A claim outlasts its own end by `skewMs`, in case this clock is ahead of its maker's. Where that one is far
 * ahead of this, the claim still lasts no longer than its term from when it was first seen here.
 */
export function timed(claims: Claim[], earlier: Seen[], now: number, skewMs: number): Seen[] {
  return claims.map((claim) => {
    const known = earlier.find((each) => isSame(each, claim) && each.renewedAt === claim.renewedAt);
    const end = Math.min(claim.expiresAt, now + claim.expiresAt - claim.renewedAt) + skewMs;
    return { ...claim, endsAt: Math.min(end, known?.endsAt ?? end) };
  });
}

export const meets = (a: Claim, b: Claim): boolean =>
  a.kind === "key" || b.kind === "key"
    ? a.kind === b.kind && a.name === b.name
    : overlap(a.scope, b.scope).length > 0;

/** The other clone's claim that is in the way. Claims of one clone are settled in its own store. */
export function rivalOf(wanted: Claim, board: Seen[], now: number): Seen | undefined {
  return board.find((each) =>
    each.clone !== wanted.clone && each.kind !== "ready" && now < each.endsAt && meets(wanted, each)
  );
}

/** A task that was ready in another clone and is worked on here has been taken over. */
export function withClaim(board: Claim[], wanted: Claim): Claim[] {
  const isTakenOver = (each: Claim) =>
    each.kind === "ready" && each.name === wanted.name && meets(each, wanted);
  return [...board.filter((each) => !isSame(each, wanted) && !isTakenOver(each)), wanted];
}

export function describeClaim({ kind, name, by, scope, endsAt }: Seen, now: number): string {
  const paths = capped(scope.map(showPath), 6).join(", ");
  const time = now < endsAt ? `${duration(endsAt - now)} left` : "STALE";
  if (kind === "key") return `${name} is claimed by ${by} in another clone, ${time}`;
  const whose = `${name} (${by}, in another clone)`;
  return kind === "ready" ? `${whose} is ready to land ${paths}` : `${whose} holds ${paths}, ${time}`;
}

export function conflictWith(rival: Seen | undefined, now: number): Refusal | null {
  return rival === undefined ? null : {
    code: "OAH_LEASE_CONFLICT",
    message: `${describeClaim(rival, now)}.`,
    next: oah`release ${rival.name} --teammate`.after(
      `Run this again once ${rival.name} has finished. To end its claim now:`,
    ),
  };
}
