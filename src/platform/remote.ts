import type { Config } from "./config.ts";
import { refuse } from "./errors.ts";
import type { Git } from "./git.ts";
import { operands } from "./shell_words.ts";
import { lastLines, linesOf } from "./text.ts";

/** The branch that work lands on. */
export interface Target {
  remote: string | null;
  branch: string;
}

export const USUAL_BRANCHES = ["main", "master", "trunk"];

/** A fetch that brings what it is asked for, and does nothing else. */
export const QUIET_FETCH = ["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head"];

/** For the commits that carry receipts and leases. The user's address stays out of them, and a CI runner has none. */
export const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: "oah",
  GIT_AUTHOR_EMAIL: "oah@invalid",
  GIT_COMMITTER_NAME: "oah",
  GIT_COMMITTER_EMAIL: "oah@invalid",
};

/** The commit of exactly `ref` in what `git ls-remote` printed, which also lists a branch whose name ends like it. */
export function listedCommit(listing: string, ref: string): string | null {
  return linesOf(listing).map((line) => line.split("\t")).find(([, name]) => name === ref)?.[0] ?? null;
}

export const targetName = ({ remote, branch }: Target): string => remote ? `${remote}/${branch}` : branch;

export function targetRef(target: Target): string {
  return `refs/${target.remote ? "remotes" : "heads"}/${targetName(target)}`;
}

export async function listRemotes(git: Git): Promise<string[]> {
  return linesOf(await git.run(["remote"])).filter(Boolean);
}

export async function chooseRemote(git: Git, configured: string): Promise<string | null> {
  const remotes = await listRemotes(git);
  if (configured && !remotes.includes(configured)) {
    refuse("OAH_REMOTE_UNKNOWN", `[preflight] remote is "${configured}", which is not a remote here.`);
  }
  if (configured) return configured;
  if (remotes.includes("origin")) return "origin";
  if (remotes.length > 1) {
    refuse("OAH_REMOTE_UNKNOWN", `Which remote is the project's: ${remotes.join(" or ")}?`);
  }
  return remotes[0] ?? null;
}

async function usualBranch(git: Git, prefix: string): Promise<string | null> {
  const refs = linesOf(
    await git.run(["for-each-ref", "--format=%(refname)", ...USUAL_BRANCHES.map((n) => prefix + n)]),
  );
  return USUAL_BRANCHES.find((name) => refs.includes(prefix + name)) ?? null;
}

/** What the remote says that its default branch is. A bare repository's `HEAD` may name a branch that is gone. */
async function askDefault(git: Git, remote: string, timeoutMs: number): Promise<string | null> {
  const refs = ["HEAD", ...USUAL_BRANCHES.map((name) => `refs/heads/${name}`)];
  const { stdout } = await git.attempt(["ls-remote", "--symref", "--", remote, ...refs], { timeoutMs });
  return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(stdout)?.[1] ??
    USUAL_BRANCHES.find((name) => listedCommit(stdout, `refs/heads/${name}`)) ?? null;
}

async function remoteDefault(git: Git, remote: string, timeoutMs: number | null): Promise<string | null> {
  const prefix = `refs/remotes/${remote}/`;
  // It gives nothing where the recorded branch has been pruned.
  const recorded = await git.ask([
    "rev-parse",
    "--verify",
    "--quiet",
    "--symbolic-full-name",
    `${prefix}HEAD`,
  ]);
  if (recorded?.startsWith(prefix) && recorded !== `${prefix}HEAD`) return recorded.slice(prefix.length);
  return (timeoutMs === null ? null : await askDefault(git, remote, timeoutMs)) ??
    await usualBranch(git, prefix);
}

/** The branch whose log says that `git branch -m` made it from `branch`, if that was after `since`. */
export async function renamedTo(git: Git, branch: string, since = 0): Promise<string | null> {
  const entries = await git.ask([
    ...["log", "--walk-reflogs", "--branches", "--no-show-signature", "--date=unix", "--format=%gD"],
    ...["--fixed-strings", `--grep-reflog=Branch: renamed refs/heads/${branch} to `],
  ]);
  const names = new Set(
    linesOf(entries ?? "").flatMap((entry) => {
      const [, name, seconds] = /^(?:refs\/heads\/)?(\S+)@\{(\d+)\}$/.exec(entry) ?? [];
      return name && Number(seconds) >= Math.floor(since / 1000) ? [name] : [];
    }),
  );
  return names.size === 1 ? [...names][0]! : null;
}

export async function findTarget(git: Git, settings: Config["preflight"], offline = false): Promise<Target> {
  const remote = await chooseRemote(git, settings.remote);
  const branch = settings.default_branch ||
    (remote && await remoteDefault(git, remote, offline ? null : settings.fetch_timeout * 1000)) ||
    await usualBranch(git, "refs/heads/") ||
    await git.ask(["symbolic-ref", "--quiet", "--short", "HEAD"]) ||
    refuse("OAH_REMOTE_UNKNOWN", "The default branch cannot be told from a detached head.");
  return { remote, branch };
}

/** The commit that the target is at now, asked of the remote where there is one. Null if there is no such branch. */
async function tipOf(git: Git, target: Target, timeoutMs: number): Promise<string | null> {
  const { remote, branch } = target;
  if (remote) {
    const args = [...QUIET_FETCH, "--", remote, `+refs/heads/${branch}:${targetRef(target)}`];
    const fetched = await git.attempt(args, { timeoutMs });
    if (!fetched.ok) {
      const probe = ["ls-remote", "--exit-code", "--", remote, `refs/heads/${branch}`];
      const { code } = fetched.code === -1 ? fetched : await git.attempt(probe, { timeoutMs });
      if (code === 2) return null;
      // The remote answers, so another fetch was updating the same ref.
      if (code !== 0 || !(await git.attempt(args, { timeoutMs })).ok) {
        refuse("OAH_REMOTE_UNREACHABLE", `${targetName(target)} could not be fetched.`, {
          details: lastLines(fetched.stderr, 6),
        });
      }
    }
  }
  return await git.commitOf(targetRef(target));
}

function refuseAbsent(target: Target): never {
  const { remote, branch } = target;
  if (!remote) refuse("OAH_BASE_INVALID", `The default branch ${branch} was deleted, or does not exist yet.`);
  refuse("OAH_REMOTE_EMPTY", `${remote} has no branch ${branch}: it was deleted, or never pushed.`, {
    next: `git push -u ${operands(remote, branch)}`,
  });
}

interface Fetched {
  target: Target;
  tip: string;
}

/** The branch that has taken the place of a default branch. It has all that the old one was known to have. */
async function successorOf(
  git: Git,
  old: Target,
  timeoutMs: number,
  expected?: string,
): Promise<Fetched | null> {
  const { remote } = old;
  const branch = remote
    ? await askDefault(git, remote, timeoutMs)
    : await renamedTo(git, old.branch) ?? await usualBranch(git, "refs/heads/");
  if (branch === null || branch === old.branch || branch !== (expected ?? branch)) return null;
  const target = { remote, branch };
  const [tip, last] = await Promise.all([tipOf(git, target, timeoutMs), git.commitOf(targetRef(old))]);
  if (!tip || (last && !await git.contains(tip, last))) return null;
  // As `git remote set-head` would, so that commands which stay offline know too.
  const head = `refs/remotes/${remote}/HEAD`;
  if (remote && await git.ask(["symbolic-ref", "--quiet", head]) === targetRef(old)) {
    await git.attempt(["symbolic-ref", head, targetRef(target)]);
  }
  return { target, tip };
}

/** Fetches the default branch, under its new name if it was renamed. A name that the config sets is the user's to correct. */
export async function fetchDefault(
  git: Git,
  target: Target,
  settings: Pick<Config["preflight"], "default_branch" | "fetch_timeout">,
): Promise<Fetched> {
  const timeoutMs = settings.fetch_timeout * 1000;
  const isPinned = settings.default_branch === target.branch;
  const [tip, local] = await Promise.all([
    tipOf(git, target, timeoutMs),
    target.remote && git.commitOf(`refs/heads/${target.branch}`),
  ]);
  if (tip) {
    // The old branch may linger on the remote. Asking costs a round trip, so that takes a rename in this clone.
    const renamed = !target.remote || local || isPinned ? null : await renamedTo(git, target.branch);
    return (renamed && await successorOf(git, target, timeoutMs, renamed)) || { target, tip };
  }
  const found = await successorOf(git, target, timeoutMs) ?? refuseAbsent(target);
  if (!isPinned) return found;
  refuse("OAH_TARGET_RENAMED", `${targetName(target)} was renamed to ${found.target.branch}.`);
}

/** The commit that exactly this branch is at now. */
export async function fetchTarget(git: Git, target: Target, timeoutSeconds: number): Promise<string> {
  return await tipOf(git, target, timeoutSeconds * 1000) ?? refuseAbsent(target);
}

/** For oah's own refs. They hold no code for a pre-push hook to judge, and nothing may travel with them. */
export const OWN_REF = {
  fetch: [...QUIET_FETCH, "--no-recurse-submodules", "--refmap="],
  push: ["push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--no-recurse-submodules"],
};
