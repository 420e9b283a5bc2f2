// What GitHub Actions says about the change that a job is for.
import * as v from "valibot";
import type { Env } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { stat } from "../platform/files.ts";
import { isAbsent } from "../platform/git.ts";
import { decode } from "../platform/text.ts";
import { objectId } from "../receipts/receipt.ts";

/** GitHub sends no larger payload. */
const MAX_EVENT_BYTES = 25 << 20;
const side = v.object({ sha: objectId });
const pullRequest = v.object({ pull_request: v.object({ base: side, head: side }) });
const mergeGroup = v.object({ merge_group: v.object({ base_sha: objectId, head_sha: objectId }) });
const push = v.object({
  ref: v.string(),
  before: objectId,
  after: objectId,
  repository: v.optional(v.object({ default_branch: v.optional(v.string()) })),
});

interface CiEvent {
  /** A commit, or the branch to judge against, or null for the default branch. */
  base: string | { branch: string } | null;
  head: string;
  /** A merge queue made the head, so nobody can have a receipt for it. */
  isQueued: boolean;
}

/** Null for an event that is about no change, such as a schedule. */
export function changeIn(payload: unknown): CiEvent | null {
  if (v.is(pullRequest, payload)) {
    const { base, head } = payload.pull_request;
    return { base: base.sha, head: head.sha, isQueued: false };
  }
  if (v.is(mergeGroup, payload)) {
    return { base: payload.merge_group.base_sha, head: payload.merge_group.head_sha, isQueued: true };
  }
  if (!v.is(push, payload) || isAbsent(payload.after)) return null;
  const branch = payload.repository?.default_branch;
  // On any other branch the commit before is the pusher's own, and so are its rules.
  const isDefault = payload.ref === `refs/heads/${branch}` && !isAbsent(payload.before);
  return {
    base: isDefault ? payload.before : branch ? { branch } : null,
    head: payload.after,
    isQueued: false,
  };
}

/** The event of this job; null outside GitHub Actions. Where it is `needed`, one that names no change is refused. */
export function readCiEvent({ GITHUB_EVENT_PATH: path }: Env, needed: boolean): CiEvent | null {
  if (!path) return null;
  const fail = (why: string) => needed ? refuse("OAH_CI_EVENT_INVALID", `GITHUB_EVENT_PATH ${why}.`) : null;
  const info = stat(path);
  if (!info?.isFile) return fail("names no file");
  if (info.size > MAX_EVENT_BYTES) return fail("names a file of more than 25 MiB");
  let payload: unknown;
  try {
    payload = JSON.parse(decode(Deno.readFileSync(path)));
  } catch {
    return fail("names a file that is not JSON");
  }
  return changeIn(payload) ?? fail("holds no pull request, merge group or pushed commit");
}
