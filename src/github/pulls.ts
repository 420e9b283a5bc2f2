// A task's pull request on GitHub.
import * as v from "valibot";
import { oah } from "../platform/advice.ts";
import type { Code } from "../platform/codes.ts";
import { refuse } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import {
  findGitHubRepository,
  type GitHubFailure,
  type GitHubRepository,
  graphqlPages,
  type PagedAnswer,
  type Read,
  repositoryVariables,
  request,
  shaped,
} from "./client.ts";

const objectId = v.pipe(v.string(), v.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/));
const address = v.pipe(v.string(), v.regex(/^https?:\/\/[\w./:-]+$/));
const number = v.pipe(v.number(), v.safeInteger());

// Newer versions of the REST API no longer say which commit a merge made.
const PULLS = `query BranchPulls($owner: String!, $name: String!, $branch: String!, $endCursor: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(headRefName: $branch, first: 20, after: $endCursor, orderBy: {field: CREATED_AT, direction: DESC}) {
      pageInfo { hasNextPage endCursor }
      nodes {
        number url state isDraft isCrossRepository baseRefName headRefOid body
        mergeCommit { oid }
        commits(last: 100) { nodes { commit { oid } } }
      }
    }
  }
}`;

const node = v.object({
  number,
  url: address,
  state: v.picklist(["OPEN", "CLOSED", "MERGED"]),
  isDraft: v.boolean(),
  isCrossRepository: v.boolean(),
  baseRefName: v.string(),
  headRefOid: objectId,
  body: v.string(),
  mergeCommit: v.nullable(v.object({ oid: objectId })),
  commits: v.object({ nodes: v.array(v.object({ commit: v.object({ oid: objectId }) })) }),
});
const pages = v.array(
  v.object({
    data: v.object({ repository: v.object({ pullRequests: v.object({ nodes: v.array(node) }) }) }),
  }),
);

export interface Pull {
  number: number;
  url: string;
  state: "open" | "closed" | "merged";
  draft: boolean;
  /** The branch that it would be merged into. */
  base: string;
  head: string;
  /** Its last hundred. */
  commits: string[];
  body: string;
  /** What the merge put on `base`. */
  mergeCommit: string | null;
}

export const remoteBranchOf = ({ name }: Pick<TaskState, "name">): string => `oah/${name}`;

/** The commits that the task has been at, as far as anyone else can have seen them. */
export function pastHeads({ pushed, finishedAt, reviews }: TaskState): string[] {
  return [pushed, finishedAt, ...reviews.rounds.map(({ head }) => head)].filter((head) => head !== null);
}

export async function repositoryOf({ session, state: { target } }: Task): Promise<GitHubRepository | null> {
  return target.remote ? await findGitHubRepository(session, target.remote) : null;
}

/** The pull requests of one of the repository's own branches, newest first. A fork may use the same name. */
export async function listPulls(
  session: Session,
  repository: GitHubRepository,
  branch: string,
): Promise<Read<Pull[]>> {
  const variables = { ...repositoryVariables(repository), branch };
  return pullsIn(await graphqlPages(session, repository, PULLS, variables));
}

export function pullsIn(answer: PagedAnswer): Read<Pull[]> {
  const read = shaped(pages, answer);
  if (read.kind !== "read") return read;
  const nodes = read.value.flatMap(({ data }) => data.repository.pullRequests.nodes);
  const value = nodes.filter(({ isCrossRepository }) => !isCrossRepository).map((pull): Pull => ({
    number: pull.number,
    url: pull.url,
    body: pull.body,
    draft: pull.isDraft,
    base: pull.baseRefName,
    head: pull.headRefOid,
    mergeCommit: pull.mergeCommit?.oid ?? null,
    state: pull.state.toLowerCase() as Pull["state"],
    commits: pull.commits.nodes.map(({ commit }) => commit.oid),
  }));
  return { kind: "read", value };
}

/**
 * The task's pull request: a merged one, else an open one, else the last to be closed. An earlier task, or a
 * teammate's, may have had the same name, so it must be on record or hold one of the task's commits.
 */
export function ownPull(state: TaskState, pulls: Pull[]): Pull | null {
  const heads = pastHeads(state);
  const own = pulls.filter(({ number, head, commits }) =>
    state.pull?.numbers.includes(number) || [head, ...commits].some((commit) => heads.includes(commit))
  );
  const onTarget = own.filter(({ base }) => base === state.target.branch);
  return onTarget.find((pull) => pull.state === "merged") ??
    [...onTarget, ...own].find((pull) => pull.state === "open") ?? onTarget[0] ?? null;
}

export async function readPull(task: Task, repository: GitHubRepository): Promise<Read<Pull | null>> {
  const read = await listPulls(task.session, repository, remoteBranchOf(task));
  return read.kind === "read" ? { kind: "read", value: ownPull(task.state, read.value) } : read;
}

function refuseFailure({ kind, why }: GitHubFailure, doing: string, code: Code = "OAH_PR_FAILED"): never {
  refuse(kind === "unavailable" ? "OAH_PR_UNAVAILABLE" : code, `${doing}: ${why}.`);
}

export async function requireRepository(task: Task): Promise<GitHubRepository> {
  const { remote } = task.state.target;
  return await repositoryOf(task) ??
    refuse(
      "OAH_PR_UNAVAILABLE",
      `${remote ? `${remote} is not on GitHub` : "There is no remote"}, so there can be no pull request.`,
      { next: oah`land ${task.name}` },
    );
}

/** Like `readPull`, for callers that cannot go on without GitHub. */
export async function findPull(task: Task): Promise<Pull | null> {
  const read = await readPull(task, await requireRepository(task));
  return read.kind === "read" ? read.value : refuseFailure(read, "GitHub's pull requests could not be read");
}

/** Keeps on record whether the task has an open pull request. */
export function notePull(task: Task, pull: Pick<Pull, "number" | "url" | "state"> | null): void {
  const open = pull?.state === "open" ? { number: pull.number, url: pull.url } : null;
  if (open?.number !== task.state.pull?.open?.number) task.record({ type: "pull-seen", pull: open });
}

const saved = v.object({ number, html_url: address });

export async function createPull(
  task: Task,
  repository: GitHubRepository,
  fields: { title: string; body: string; draft: boolean },
): Promise<Pick<Pull, "number" | "url">> {
  const branches = { head: remoteBranchOf(task), base: task.state.target.branch };
  const made = shaped(
    saved,
    await request(task.session, repository, "POST", "pulls", { ...fields, ...branches }),
  );
  if (made.kind !== "read") {
    refuseFailure(made, `${branches.head} is pushed, but its pull request was not opened`);
  }
  return { number: made.value.number, url: made.value.html_url };
}

export async function describePull(
  { session }: Task,
  repository: GitHubRepository,
  { number }: Pull,
  body: string,
): Promise<void> {
  const answer = shaped(saved, await request(session, repository, "PATCH", `pulls/${number}`, { body }));
  if (answer.kind !== "read") refuseFailure(answer, `The summary in pull request #${number} was not updated`);
}
