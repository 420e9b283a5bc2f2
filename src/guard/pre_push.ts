import { OWN_PUSH } from "../github/push.ts";
import { describeLease } from "../leases/lease.ts";
import { leasesAt } from "../leases/writes.ts";
import { advise, oah } from "../platform/advice.ts";
import { isWorker } from "../platform/context.ts";
import { OahError, refuse } from "../platform/errors.ts";
import { isAbsent } from "../platform/git.ts";
import { isOwnRef } from "../platform/own_refs.ts";
import type { Session } from "../platform/repository.ts";
import { capped, count, linesOf } from "../platform/text.ts";
import { describeLeak, type Leak, type Range } from "../scan/leak.ts";
import { scanForSecrets } from "../scan/scan.ts";

interface Update {
  /** The local ref, or whatever else the user named. */
  name: string;
  local: string;
  remote: string;
}

/** git gives the hook a line for each ref. A local name may hold spaces, as `HEAD@{1 day ago}` does. */
export function updatesIn(input: string): Update[] {
  return linesOf(input).filter((line) => line.trim()).map((line, index) => {
    const [, name, local, remote] = /^(.+) ([0-9a-f]{40,64}) \S+ ([0-9a-f]{40,64})$/.exec(line.trim()) ??
      refuse("OAH_USAGE", `Line ${index + 1} of the input is not one that git gives a pre-push hook.`, {
        next: oah`hook --help`,
      });
    return { name: name!, local: local!, remote: remote! };
  });
}

/** The commits that no remote is known to have. Exemptions come from the last one that is known, as in a landing. */
async function unpublished({ git }: Session, { local, remote }: Update): Promise<Range | null> {
  const [head, known] = await Promise.all([
    git.commitOf(local),
    isAbsent(remote) ? null : git.commitOf(remote),
  ]);
  if (!head) return null;
  const revisions = [head, "--not", "--remotes", ...known ? [known] : []];
  const listed = await git.run(["rev-list", "--boundary", ...revisions, "--"]);
  const base = /^-(\w+)/m.exec(listed)?.[1];
  return listed ? { head, revisions, base: base ?? head, isFirst: !base } : null;
}

async function leaksIn(session: Session, updates: Update[]): Promise<Leak[]> {
  const leaks: Leak[] = [];
  try {
    for (const update of updates) {
      const range = await unpublished(session, update);
      if (range) leaks.push(...(await scanForSecrets(session, range)).leaks);
    }
  } catch (error) {
    if (!(error instanceof OahError)) throw error;
    throw new OahError({
      ...error.refusal,
      next: "See to the cause, or push unscanned: git push --no-verify",
    });
  }
  return leaks;
}

/** git's pre-push hook: refuses a worker, a worktree that holds a lease, and commits that hold a secret. */
export async function checkPush(session: Session, input: string): Promise<void> {
  if (isWorker(session.env)) refuse("OAH_WORKER_REFUSED", "A worker cannot push.");
  const updates = updatesIn(input);
  if (updates.length > 0 && updates.every(({ local }) => local === session.env[OWN_PUSH])) return;
  const own = updates.map(({ name }) => name).filter(isOwnRef);
  if (own.length > 0) {
    refuse("OAH_PUSH_PRIVATE", "This push would publish oah's copies of uncommitted work.", {
      details: capped(own),
    });
  }
  const [lease] = leasesAt(session).own;
  if (lease) {
    refuse("OAH_PUSH_LEASED", `Nothing is pushed from here while ${describeLease(lease, Date.now())}.`, {
      next: advise(
        oah`land ${lease.task}`.after(`${oah`finish ${lease.task}`}, then:`),
        oah`release ${lease.task}`.after("Or give the lease up:"),
      ),
    });
  }
  const leaks = await leaksIn(session, updates.filter(({ local }) => !isAbsent(local)));
  const places = new Set(leaks.map(describeLeak));
  if (places.size === 0) return;
  refuse("OAH_PUSH_SECRET", `The commits to be pushed hold ${count(places.size, "possible secret")}.`, {
    details: capped([...places]),
    next: "Take it out of the history, and push again.\nIf it is no secret: git push --no-verify",
  });
}
