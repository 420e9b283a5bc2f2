// The board on the remote: the message of one commit that has no parent, so that no history builds up.
// The ref is no branch and no tag, so a plain clone does not fetch it and a push to it starts no CI.
import { refuse } from "../../platform/errors.ts";
import type { Git, GitResult } from "../../platform/git.ts";
import { listedCommit, OWN_IDENTITY, OWN_REF } from "../../platform/remote.ts";
import { lastLines } from "../../platform/text.ts";
import { BOARD_REF, type Claim } from "./board.ts";
import { formatBoard, MAX_BOARD_BYTES, parseBoard, refuseUnreadable } from "./format.ts";

const SUBJECT = "oah leases [skip ci]\n\n";
/** The ref may move between the look and the fetch, each time by another clone's success. */
const READ_TRIES = 30;
const FETCH_FAILURES = 3;

export interface LeaseRemote {
  git: Git;
  name: string;
  timeoutMs: number;
}

/** `commit` is empty where the ref does not exist. */
interface Version {
  commit: string;
  claims: Claim[];
}

function refuseUnreachable({ name }: LeaseRemote, { stderr }: Pick<GitResult, "stderr">): never {
  refuse("OAH_LEASES_UNREACHABLE", `Leases are shared through ${name}, which could not be reached.`, {
    details: lastLines(stderr, 6),
  });
}

/** Null if the commit is not here. */
async function claimsIn({ git, name }: LeaseRemote, commit: string): Promise<Claim[] | null> {
  const size = await git.ask(["cat-file", "-s", commit]);
  if (size === null) return null;
  if (Number(size) > MAX_BOARD_BYTES) refuseUnreadable(name, "is larger than 1 MiB");
  const text = await git.ask(["cat-file", "-p", commit]) ?? "";
  return parseBoard(text.slice(text.indexOf(SUBJECT) + SUBJECT.length), name);
}

export async function readRef(remote: LeaseRemote): Promise<Version> {
  const { git, name, timeoutMs } = remote;
  for (let tries = 0, failures = 0; tries < READ_TRIES; tries++) {
    const listed = await git.attempt(["ls-remote", "--", name, BOARD_REF], { timeoutMs });
    if (!listed.ok) refuseUnreachable(remote, listed);
    const commit = listedCommit(listed.stdout, BOARD_REF);
    if (!commit) return { commit: "", claims: [] };
    let claims = await claimsIn(remote, commit);
    if (!claims) {
      const fetched = await git.attempt([...OWN_REF.fetch, "--", name, BOARD_REF], { timeoutMs });
      if (fetched.code === -1 || (!fetched.ok && ++failures === FETCH_FAILURES)) {
        refuseUnreachable(remote, fetched);
      }
      claims = await claimsIn(remote, commit);
    }
    if (claims) return { commit, claims };
  }
  refuseUnreachable(remote, { stderr: `${BOARD_REF} moved each time that it was read.` });
}

/** Replaces the board only if it still is `expected`. The remote compares and swaps in one step. */
export async function swapRef(
  remote: LeaseRemote,
  expected: string,
  claims: Claim[],
): Promise<{ commit: string; pushed: GitResult }> {
  const { git, name, timeoutMs } = remote;
  const tree = await git.run(["mktree"], { input: "" });
  const commit = await git.run(["commit-tree", "--no-gpg-sign", tree], {
    input: SUBJECT + formatBoard(claims),
    env: OWN_IDENTITY,
  });
  const pushed = await git.attempt(
    [
      ...OWN_REF.push,
      `--force-with-lease=${BOARD_REF}:${expected}`,
      "--",
      name,
      `${commit}:${BOARD_REF}`,
    ],
    { timeoutMs },
  );
  if (pushed.code === -1) refuseUnreachable(remote, pushed);
  return { commit, pushed };
}
