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
  const usual = ["main", "master", "trunk"];
  const refs = linesOf(
    await git.run(["for-each-ref", "--format=%(refname)", ...usual.map((n) => prefix + n)]),
  );
  return usual.find((name) => refs.includes(prefix + name)) ?? null;
}

async function remoteDefault(git: Git, remote: string, timeoutMs: number | null): Promise<string | null> {
  const prefix = `refs/remotes/${remote}/`;
  const recorded = await git.ask(["symbolic-ref", "--quiet", `${prefix}HEAD`]);
  if (recorded?.startsWith(prefix)) return recorded.slice(prefix.length);
  const listing = timeoutMs === null
    ? ""
    : (await git.attempt(["ls-remote", "--symref", "--", remote, "HEAD"], { timeoutMs })).stdout;
  return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? await usualBranch(git, prefix);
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

/** The commit that the target is at now, asked of the remote where there is one. */
export async function fetchTarget(git: Git, target: Target, timeoutSeconds: number): Promise<string> {
  const { remote, branch } = target;
  if (remote) {
    const options = { timeoutMs: timeoutSeconds * 1000 };
    const refspec = `+refs/heads/${branch}:${targetRef(target)}`;
    const args = [...QUIET_FETCH, "--", remote, refspec];
    const fetched = await git.attempt(args, options);
    if (!fetched.ok) {
      const probe = ["ls-remote", "--exit-code", "--", remote, `refs/heads/${branch}`];
      const { code } = fetched.code === -1 ? fetched : await git.attempt(probe, options);
      if (code === 2) {
        refuse("OAH_REMOTE_EMPTY", `${remote} has no branch ${branch} yet.`, {
          next: `git push -u ${operands(remote, branch)}`,
        });
      }
      // The remote answers, so another fetch was updating the same ref.
      if (code !== 0 || !(await git.attempt(args, options)).ok) {
        refuse("OAH_REMOTE_UNREACHABLE", `${targetName(target)} could not be fetched.`, {
          details: lastLines(fetched.stderr, 6),
        });
      }
    }
  }
  return await git.commitOf(targetRef(target)) ??
    refuse("OAH_BASE_INVALID", `The default branch ${targetName(target)} does not exist.`);
}

/** For oah's own refs. They hold no code for a pre-push hook to judge, and nothing may travel with them. */
export const OWN_REF = {
  fetch: [...QUIET_FETCH, "--no-recurse-submodules", "--refmap="],
  push: ["push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--no-recurse-submodules"],
};
