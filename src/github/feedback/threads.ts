// A pull request's review threads and reviews, as GitHub has them.
import * as v from "valibot";
import { refuse } from "../../platform/errors.ts";
import { graphql, repositoryVariables, shaped } from "../client.ts";
import { type GitHubReader, PAGE, readAll } from "./reader.ts";
import { SAID, type Said, said } from "./trust.ts";

export const thread = v.object({
  id: v.string(),
  isResolved: v.boolean(),
  isOutdated: v.boolean(),
  path: v.nullish(v.string(), null),
  line: v.nullish(v.number(), null),
  comments: v.object({ totalCount: v.number(), nodes: v.array(said) }),
});

export type Thread = Omit<v.InferOutput<typeof thread>, "comments" | "isResolved"> & { comments: Said[] };

const ofPull = (connection: string, fields: string) =>
  `query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
    repository(owner: $owner, name: $name) { pullRequest(number: $number) {
      ${connection}(first: 100, after: $endCursor) { ${PAGE} nodes { ${fields} } } } } }`;

const COMMENTS = `query($id: ID!, $endCursor: String) { node(id: $id) { ... on PullRequestReviewThread {
  comments(first: 100, after: $endCursor) { ${PAGE} nodes { ${SAID} state } } } } }`;
const RESOLVE =
  `mutation($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { isResolved } } }`;

export function readComments(github: GitHubReader, id: string): Promise<Said[]> {
  const ask = { query: COMMENTS, variables: { id }, path: ["node", "comments"], node: said };
  return readAll(github, "A review thread", ask);
}

/** The threads that are not resolved, each with all its comments. */
export async function readOpenThreads(github: GitHubReader, number: number): Promise<Thread[]> {
  const fields =
    `id isResolved isOutdated path line comments(first: 100) { totalCount nodes { ${SAID} state } }`;
  const all = await readAll(github, `The review threads of #${number}`, {
    query: ofPull("reviewThreads", fields),
    variables: { ...repositoryVariables(github.repository), number },
    path: ["repository", "pullRequest", "reviewThreads"],
    node: thread,
  });
  const open: Thread[] = [];
  for (const { isResolved, comments: { totalCount, nodes }, ...rest } of all) {
    if (isResolved) continue;
    open.push({ ...rest, comments: nodes.length < totalCount ? await readComments(github, rest.id) : nodes });
  }
  return open;
}

/** The reviews that ask for changes, and that their authors have not since replaced with an approval. */
export async function readChangeRequests(github: GitHubReader, number: number): Promise<Said[]> {
  const reviews = await readAll(github, `The reviews of #${number}`, {
    query: ofPull("latestOpinionatedReviews", `state ${SAID}`),
    variables: { ...repositoryVariables(github.repository), number },
    path: ["repository", "pullRequest", "latestOpinionatedReviews"],
    node: v.object({ ...said.entries, state: v.string() }),
  });
  return reviews.filter(({ state }) => state === "CHANGES_REQUESTED");
}

export async function resolveThread({ session, repository }: GitHubReader, id: string): Promise<void> {
  const resolved = v.object({ thread: v.object({ isResolved: v.literal(true) }) });
  const read = shaped(
    v.object({ data: v.object({ resolveReviewThread: resolved }) }),
    await graphql(session, repository, RESOLVE, { id }),
  );
  if (read.kind !== "read") refuse("OAH_GITHUB_WRITE_FAILED", `A thread was not resolved: ${read.why}.`);
}
