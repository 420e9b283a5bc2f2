// The stand-in's people, issues, review threads and job logs.
import { connection, failure, VIEWER } from "./github_api.ts";

export const person = (login) => ({ __typename: "User", login });
export const bot = (login) => ({ __typename: "Bot", login });

/**
 * The server gains `access` (login to permission; the repository is open to read), `issues`, `threads`, `reviews`,
 * `annotations` and `logs`, and the means to add to them. `viewer` is whom a comment through the API is by.
 */
export function serveTalk(github) {
  let ids = 0;
  const said = (author, body, more = {}) => (
    { id: `C_${++ids}`, body, author, editor: null, lastEditedAt: null, ...more }
  );
  Object.assign(github, {
    ...{ said, viewer: person(VIEWER), access: { [VIEWER]: "admin" } },
    ...{ issues: [], threads: [], reviews: [], annotations: {}, logs: {} },
    openIssue(author, title, body, { labels = ["oah"], ...more } = {}) {
      const fields = {
        number: github.nextNumber(),
        title,
        state: "OPEN",
        labels,
        renamedBy: [],
        comments: [],
      };
      github.issues.push(said(author, body, { ...fields, ...more }));
      return github.issues.at(-1);
    },
    /** Each comment is `[author, body]`. */
    openThread(pull, comments, more = {}) {
      const place = { isResolved: false, isOutdated: false, path: "src/hi.sh", line: 1 };
      github.threads.push({
        id: `T_${++ids}`,
        pull,
        ...place,
        comments: comments.map((each) => said(...each)),
        ...more,
      });
      return github.threads.at(-1);
    },
  });

  const issueOf = (number) => github.issues.find((issue) => issue.number === Number(number));
  const threadOf = (id) => github.threads.find((thread) => thread.id === id);
  const node = ({ labels, renamedBy, comments: _, ...issue }) => ({
    ...issue,
    labels: { nodes: labels.map((name) => ({ name })) },
    timelineItems: { nodes: renamedBy.slice(-1).map((actor) => ({ actor })) },
  });
  const withIssue = (answer) => ({ number }, page) =>
    issueOf(number) ? { repository: { issue: answer(issueOf(number), page) } } : Response.json({
      data: { repository: { issue: null } },
      errors: [{ type: "NOT_FOUND", message: `Could not resolve to an Issue with the number of ${number}.` }],
    });

  github.route("GET", /^collaborators\/([^/]+)\/permission$/, (_, login) => (
    { permission: github.access[login] ?? "read" }
  ));
  github.graphql(/\bissues\(/, ({ label }, page) => {
    const open = github.issues.filter(({ state, labels }) => state === "OPEN" && labels.includes(label));
    return { repository: { issues: page(open.map(node)) } };
  });
  github.graphql(/\bissue\(/, withIssue(node));
  github.graphql(
    /\bissue\([^)]*\) \{\s*comments\(/,
    withIssue(({ comments }, page) => ({
      comments: page(comments.map((each) => ({ ...each, viewerDidAuthor: each.author === github.viewer }))),
    })),
  );
  github.route("POST", /^issues\/(\d+)\/comments$/, ({ body }, number) => {
    issueOf(number).comments.push(said(github.viewer, body.body));
    return Response.json({ id: ids }, { status: 201 });
  });

  github.graphql(/\breviewThreads\([^]*\bisOutdated\b/, ({ number }, page) => {
    const firstPage = ({ comments, pull: _, ...thread }) => {
      const { totalCount, nodes } = connection(comments);
      return { ...thread, comments: { totalCount, nodes } };
    };
    const threads = github.threads.filter(({ pull }) => pull === number).map(firstPage);
    return { repository: { pullRequest: { reviewThreads: page(threads) } } };
  });
  github.graphql(/on PullRequestReviewThread\b/, ({ id }, page) => (
    { node: { comments: page(threadOf(id).comments) } }
  ));
  github.graphql(/\blatestOpinionatedReviews\([^]*\blastEditedAt\b/, ({ number }, page) => {
    const latestOpinionatedReviews = page(github.reviews.filter(({ pull }) => pull === number));
    return { repository: { pullRequest: { latestOpinionatedReviews } } };
  });
  github.graphql(/\bresolveReviewThread\b/, ({ id }) => (
    { resolveReviewThread: { thread: { isResolved: threadOf(id).isResolved = true } } }
  ));

  github.route("GET", /^check-runs\/(\d+)\/annotations$/, (_, id) => github.annotations[id] ?? []);
  // GitHub sends a job's log from another address.
  github.route(
    "GET",
    /^actions\/jobs\/(\d+)\/logs$/,
    ({ url }, id) =>
      github.logs[id] ? Response.redirect(new URL(`/logs/${id}`, url), 302) : failure(410, "Gone"),
  );
  github.route("GET", /^\/logs\/(\d+)$/, (_, id) => new Response(github.logs[id]));
  return github;
}
