// A repository's issues, as GitHub has them.
import * as v from "valibot";
import { graphql, repositoryVariables, request, shaped } from "../github/client.ts";
import { type GitHubReader, PAGE, readAll, valueOf } from "../github/feedback/reader.ts";
import {
  actor,
  handsOn,
  isCollaborator,
  learnWho,
  nameOf,
  SAID,
  said,
  type Trust,
} from "../github/feedback/trust.ts";
import { refuse } from "../platform/errors.ts";
import { comment, type Conversation, type Marker, readConversation, withNote } from "./conversation.ts";

export const issue = v.object({
  ...said.entries,
  number: v.pipe(v.number(), v.integer(), v.minValue(1)),
  title: v.string(),
  state: v.string(),
  labels: v.object({ nodes: v.array(v.object({ name: v.string() })) }),
  timelineItems: v.object({ nodes: v.array(v.object({ actor })) }),
});
export type Issue = v.InferOutput<typeof issue>;

const ISSUE = `${SAID} number title state labels(first: 100) { nodes { name } }
  timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) {
    nodes { ... on RenamedTitleEvent { actor { __typename login } } } }`;

// Unlike REST's, GraphQL's issues hold no pull requests, and they say who edited them.
const LABELLED = `query($owner: String!, $name: String!, $label: String!, $endCursor: String) {
  repository(owner: $owner, name: $name) {
    issues(first: 50, after: $endCursor, labels: [$label], states: OPEN,
      orderBy: { field: CREATED_AT, direction: ASC }) { ${PAGE} nodes { ${ISSUE} } } } }`;
const ONE = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { ${ISSUE} } } }`;
const COMMENTS = `query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    comments(first: 100, after: $endCursor) { ${PAGE} nodes { ${SAID} viewerDidAuthor } } } } }`;

export function readLabelled(github: GitHubReader, label: string): Promise<Issue[]> {
  const variables = { ...repositoryVariables(github.repository), label };
  return readAll(github, "The issues", {
    query: LABELLED,
    variables,
    path: ["repository", "issues"],
    node: issue,
  });
}

export async function readIssue({ session, repository }: GitHubReader, number: number): Promise<Issue> {
  const answer = await graphql(session, repository, ONE, { ...repositoryVariables(repository), number });
  const shape = v.object({ data: v.object({ repository: v.object({ issue }) }) });
  return valueOf(`Issue #${number}`, shaped(shape, answer)).data.repository.issue;
}

/** Why the factory leaves an issue alone, or null. Its title and its text must both be a collaborator's. */
export async function whyIgnored(
  github: GitHubReader,
  trust: Trust,
  issue: Issue,
  label: string,
): Promise<string | null> {
  if (issue.state !== "OPEN") return "it is closed";
  if (!issue.labels.nodes.some(({ name }) => name.toLowerCase() === label.toLowerCase())) {
    return `it does not have the label "${label}"`;
  }
  const hands = [...handsOn(issue), ...issue.timelineItems.nodes.map(({ actor }) => actor)];
  await learnWho(github, trust, hands);
  const at = hands.findIndex((who) => !isCollaborator(who, trust));
  return at < 0
    ? null
    : `it was ${at === 0 ? "written" : "last edited"} by ${nameOf(hands[at] ?? null)}, not by a collaborator`;
}

export async function readTalk(github: GitHubReader, trust: Trust, number: number): Promise<Conversation> {
  const comments = await readAll(github, `The comments on #${number}`, {
    query: COMMENTS,
    variables: { ...repositoryVariables(github.repository), number },
    path: ["repository", "issue", "comments"],
    node: comment,
  });
  await learnWho(github, trust, comments.flatMap(handsOn));
  return readConversation(comments, trust);
}

export async function post(
  { session, repository }: GitHubReader,
  number: number,
  note: Marker,
  text: string,
) {
  const body = withNote(note, text);
  const answer = await request(session, repository, "POST", `issues/${number}/comments`, { body });
  if (answer.kind !== "answer") {
    refuse("OAH_GITHUB_WRITE_FAILED", `The comment on #${number} failed: ${answer.why}.`);
  }
}
