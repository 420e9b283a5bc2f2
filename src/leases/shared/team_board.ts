import { type Config, readConfig } from "../../platform/config.ts";
import { sleep } from "../../platform/context.ts";
import { insist, refuse } from "../../platform/errors.ts";
import { Git } from "../../platform/git.ts";
import { lockAny } from "../../platform/locks.ts";
import { findTarget } from "../../platform/remote.ts";
import type { Session } from "../../platform/repository.ts";
import { masker } from "../../platform/secrets.ts";
import { lastLines } from "../../platform/text.ts";
import { Task } from "../../task/task.ts";
import { BOARD_REF, type Claim, conflictWith, rivalOf, type Seen, timed, withClaim } from "./board.ts";
import { CLAIM_NAME, formatBoard, sharedName, sharedPath } from "./format.ts";
import { type LeaseRemote, readRef, swapRef } from "./ref.ts";
import { readView, saveView } from "./view.ts";

/** Each lost swap is another clone's won one, so this is how many clones may race at once. */
const SWAP_TRIES = 100;
/** A push also fails, with the ref unmoved, while another one holds the remote's lock on it. */
const REFUSALS = 3;

/** By the folder too, so that a copy of a clone is another clone. */
function cloneName({ store, commonDir }: Session): string {
  return store.transact(() => {
    const known = store.latest<{ type: "clone-named"; name: string }>("clone-named", commonDir);
    if (known) return known.name;
    const named = { type: "clone-named", name: crypto.getRandomValues(new Uint8Array(8)).toHex() };
    store.append(named, { key: commonDir });
    return named.name;
  });
}

async function remoteName({ git }: Session, { preflight }: Config): Promise<string> {
  return (await findTarget(git, preflight, true)).remote ??
    refuse("OAH_REMOTE_UNKNOWN", "Leases are shared through a remote, and this repository has none.");
}

/** Not through the session's own git, which would put a renewal on record in place of a running engine. */
function remoteAt(
  session: Session,
  name: string,
  { preflight }: Config,
  checkout = session.root,
): LeaseRemote {
  return { git: new Git(checkout, session.git.env), name, timeoutMs: preflight.fetch_timeout * 1000 };
}

/** Reads the board, and records nothing. */
export async function lookAtBoard(session: Session): Promise<Claim[]> {
  const settings = readConfig(session.git);
  return (await readRef(remoteAt(session, await remoteName(session, settings), settings))).claims;
}

/** The board of one remote, as this clone reads and changes it. */
export class TeamBoard {
  readonly clone: string;
  readonly #remote: LeaseRemote;
  readonly #skewMs: number;

  /** git reads a remote such as `../project.git` from `checkout`. */
  constructor(readonly session: Session, readonly remote: string, settings: Config, checkout = session.root) {
    this.#remote = remoteAt(session, remote, settings, checkout);
    this.#skewMs = settings.leases.clock_skew_seconds * 1000;
    this.clone = cloneName(session);
  }

  /** The board of the checkout's remote, for what belongs to no task. */
  static async of(session: Session): Promise<TeamBoard> {
    const settings = readConfig(session.git);
    return new TeamBoard(session, await remoteName(session, settings), settings);
  }

  /** One process of a clone changes the board at a time, and makes its store agree before the next one looks. */
  lock(signal = this.session.signal): Promise<Disposable> {
    return lockAny([`${this.session.stateDir}/locks/board.lock`], signal);
  }

  /** A claim of this clone's that starts now. */
  async draft(kind: Claim["kind"], name: string, scope: string[], termMs: number): Promise<Claim> {
    if (!CLAIM_NAME.test(name)) refuse("OAH_USAGE", `"${name}" cannot name a shared lease.`);
    const user = await this.#remote.git.ask(["config", "user.name"]);
    const now = Date.now();
    return {
      clone: this.clone,
      kind,
      name,
      by: sharedName(masker(this.session.env)(user || "someone")),
      scope: scope.map(sharedPath),
      renewedAt: now,
      expiresAt: now + Math.ceil(termMs),
    };
  }

  get lastSeen(): Seen[] {
    const view = readView(this.session);
    return view?.remote === this.remote ? view.claims : [];
  }

  async look(): Promise<Seen[]> {
    return this.#saw((await readRef(this.#remote)).claims);
  }

  /** Whether the board, as last seen, has a claim of this clone's that its store no longer backs. */
  get isBehind(): boolean {
    const own = this.lastSeen.filter(({ clone }) => clone === this.clone);
    return formatBoard(this.#backed(own)) !== formatBoard(own);
  }

  /** Refuses if another clone's claim is in the way. The caller holds the lock. */
  take(wanted: Claim): Promise<void> {
    return this.change((board) => {
      insist(conflictWith(rivalOf(wanted, board, Date.now()), Date.now()));
      return withClaim(board, wanted);
    });
  }

  /**
   * Applies `edit` to the board as it is, again and again until no other clone came between. Each change also
   * drops what has expired, and what this clone has let go of. The caller holds the lock.
   */
  async change(edit: (board: Seen[]) => Claim[], signal = this.session.signal): Promise<void> {
    let version = await readRef(this.#remote);
    for (let tries = 1, refusals = 0;; tries++) {
      const live = this.#saw(version.claims).filter(({ endsAt }) => Date.now() < endsAt);
      const claims = edit(this.#backed(live));
      if (formatBoard(claims) === formatBoard(version.claims)) return;
      const { commit, pushed } = await swapRef(this.#remote, version.commit, claims);
      if (pushed.ok) return void this.#saw(claims);
      await sleep(Math.random() * Math.min(50 * tries, 1000), signal);
      const before = version.commit;
      version = await readRef(this.#remote);
      // An error can also come after the remote took the commit.
      if (version.commit === commit) return void this.#saw(claims);
      refusals = version.commit === before ? refusals + 1 : 0;
      if (refusals === REFUSALS || tries === SWAP_TRIES) {
        refuse("OAH_LEASES_PUSH_REFUSED", `${this.remote} did not take the push to ${BOARD_REF}.`, {
          details: lastLines(pushed.stderr, 6),
        });
      }
    }
  }

  #saw(claims: Claim[]): Seen[] {
    const at = Date.now();
    const seen = timed(claims, this.lastSeen, at, this.#skewMs);
    saveView(this.session, { remote: this.remote, at, clone: this.clone, claims: seen });
    return seen;
  }

  /** The store is the truth about this clone's tasks. This only ever gives paths up. */
  #backed(claims: Seen[]): Seen[] {
    return claims.flatMap((claim): Seen[] => {
      if (claim.clone !== this.clone || claim.kind === "key") return [claim];
      const task = new Task(this.session, claim.name);
      if (!task.exists || task.state.ending) return [];
      if (task.state.lease) return [claim];
      return task.state.finishedAt === null ? [] : [{ ...claim, kind: "ready" }];
    });
  }
}
