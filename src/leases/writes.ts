import { relative } from "pathe";
import { oah } from "../platform/advice.ts";
import { type Env, isWorker } from "../platform/context.ts";
import type { Refusal } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { isWithin } from "../platform/paths.ts";
import { checkoutsAround, pathFrom, realPath, type Site } from "../platform/site.ts";
import type { Lease } from "../task/events.ts";
import { covers, findOutOfScope, isProtected, showScope } from "../task/scope.ts";
import { allLeases, describeLease, isLive } from "./lease.ts";

/** At most one of the two is set. */
interface WriteVerdict {
  refusal?: Refusal;
  /** The write may go ahead, but the path is another worktree's. */
  warning?: string;
}

interface Leases {
  /** The live leases that bind a caller in this worktree. */
  own: Lease[];
  others: Lease[];
}

/** Kept under the path of a team step's worktree. */
export interface StepLease {
  type: "step-lease";
  task: string;
  step: string;
  scope: string[];
}

/** A step's lease lies inside its task's, and ends with it. */
function stepLeaseAt({ store, root }: Site, live: Lease[]): Lease[] {
  const step = live.length > 0 ? store?.latest<StepLease>("step-lease", root) : null;
  const outer = step && live.find(({ task }) => task === step.task);
  return outer ? [{ ...outer, agent: step.step, scope: step.scope, worktree: root }] : [];
}

/** Agents that share a worktree cannot be told apart, so all of its leases count, unless the caller names its task. */
export function leasesAt(site: Site): Leases {
  const { store, root, env } = site;
  const live = store ? allLeases({ store }).filter((lease) => isLive(lease, Date.now())) : [];
  const here = live.filter(({ worktree }) => worktree === root || realPath(worktree) === root);
  const named = here.filter(({ task }) => task === env.OAH_TASK);
  const own = named.length > 0 ? named : here.length > 0 ? here : stepLeaseAt(site, live);
  return { own, others: live.filter((lease) => !own.includes(lease)) };
}

/** Where engines keep scratch files, plans and notes. No lease is about those. */
function isScratch(path: string, env: Env): boolean {
  const home = env.HOME || env.USERPROFILE;
  const folders = [env.TMPDIR, env.TEMP, "/tmp", env.CLAUDE_CONFIG_DIR || (home && `${home}/.claude`)];
  return folders.some((folder) => folder && isWithin(realPath(folder), path));
}

function outside(path: string, own: Lease[], env: Env): WriteVerdict {
  const held = own.map(({ task, scope }) => `${task} holds ${showScope(scope)}`).join("; ");
  return {
    refusal: {
      code: "OAH_WRITE_OUTSIDE_LEASE",
      message: `${path} is outside this worktree's lease (${held}, in ${own[0]!.worktree}).`,
      next: isWorker(env)
        ? "Leave it as it is, also in the shell. If the task needs it changed, say so in your reply."
        : oah`renew ${own[0]!.task} --scope PATH`.after("Stay within the lease, or widen it:").noting(
          "once for each path, old and new",
        ),
    },
  };
}

function guarded(path: string, env: Env): WriteVerdict {
  return {
    refusal: {
      code: "OAH_WRITE_PROTECTED",
      message: `${path} belongs to oah or git, and no lease covers it.`,
      next: isWorker(env) ? "Leave it as it is. If it is wrong, say so in your reply." : undefined,
    },
  };
}

/**
 * May this caller write this path? `path` is absolute, or relative to `site.cwd`, and links are followed.
 * With no lease here nothing is refused, except oah's and git's own files to a worker.
 */
export function judgeWrite(site: Site, path: string, { own, others } = leasesAt(site)): WriteVerdict {
  const { env, root, commonDir } = site;
  if (own.length + others.length === 0 && !isWorker(env)) return {};
  const real = realPath(pathFrom(site.cwd, path));
  const checkout = checkoutsAround(real).find((each) => each.commonDir === commonDir);
  const inside = checkout && relative(checkout.root, real);
  const isGits = isWithin(commonDir, real) || (inside !== undefined && covers([".git"], inside));
  if (isGits && (own.length > 0 || isWorker(env))) return guarded(path, env);
  if (!checkout || !inside) return own.length === 0 || isScratch(real, env) ? {} : outside(real, own, env);
  if (own.length > 0 && checkout.root !== root) return outside(real, own, env);

  const allows = ({ task, scope }: Lease) =>
    findOutOfScope({ name: task, scope, kept: {} }, [{ path: inside, blob: "" }], []).length === 0;
  const isWithheld = isWorker(env) && isProtected(inside);
  if (!isWithheld && own.some(allows)) return {};
  // A rebase can stop at a conflict in any file. What was changed is held to the scope afterwards.
  if (own.length > 0 && exists(`${checkout.gitDir}/rebase-merge`)) return {};
  if (isWithheld) return guarded(inside, env);
  if (own.length > 0) return isProtected(inside) ? guarded(inside, env) : outside(inside, own, env);
  const rival = others.find(({ scope }) => covers(scope, inside));
  return rival
    ? { warning: `${inside} is being changed elsewhere: ${describeLease(rival, Date.now())}.` }
    : {};
}
