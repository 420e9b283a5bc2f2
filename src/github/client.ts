import { type Env, sleep } from "../platform/context.ts";
import { Git } from "../platform/git.ts";
import { type Captured, captureProgram } from "../platform/process.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import { clockTime, duration } from "../platform/text.ts";
import {
  causeIn,
  complaintIn,
  type HttpReply,
  isUsageError,
  limitIn,
  repliesIn,
  replyIn,
} from "./gh_output.ts";

const TIMEOUT_MS = 60_000;
const EXIT_NO_LOGIN = 4;
/** A rate limit that ends this soon is waited out within the call, this many times. */
const [SHORT_LIMIT_MS, LIMIT_RETRIES] = [65_000, 2];

/** Until when each host's REST or GraphQL API must be left alone. GitHub may ban a client that goes on asking. */
const limits = new Map<string, number>();

export interface GitHubRepository {
  host: string;
  /** `owner/name` */
  path: string;
}

export type GitHubFailure =
  /** oah has no way to ask. */
  | { kind: "unavailable"; why: string }
  | { kind: "error"; status: number | null; why: string };

export type PagedAnswer = { kind: "pages"; pages: unknown[] } | GitHubFailure;
export type GitHubAnswer = { kind: "answer"; body: unknown } | GitHubFailure;
type Variables = Record<string, string | number>;

/** GitHub is github.com, a ghe.com host, or the host that `GH_HOST` names. */
export function parseGitHubUrl(url: string, env: Env): GitHubRepository | null {
  const [, written, path] =
    /^(?:[\w+]+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::\d+(?=\/.+\/))?[:/]+([\w.-]+\/[\w.-]+?)(?:\.git)?\/*$/.exec(
      url,
    ) ??
      [];
  // `github.com-work` is the usual way to name a second account in an ssh config.
  const host = written?.toLowerCase().replace(/^(?:ssh\.|www\.)?github\.com(?:-[\w-]+)?$/, "github.com");
  const isGitHub = host === "github.com" || host?.endsWith(".ghe.com") || host === env.GH_HOST?.toLowerCase();
  return host && path && isGitHub ? { host, path } : null;
}

export async function findGitHubRepository(
  session: Session,
  remote: string,
): Promise<GitHubRepository | null> {
  // As written, and after `insteadOf`: either may be the one that names GitHub.
  const urls = await Promise.all([
    session.git.ask(["config", "--get", `remote.${remote}.url`]),
    session.git.ask(["remote", "get-url", "--", remote]),
  ]);
  return urls.map((url) => url && parseGitHubUrl(url, session.env)).find(Boolean) || null;
}

/** How long the rate limits that this process has met still last. */
export function limitLeft({ host }: GitHubRepository): number {
  return Math.max(0, ...["rest", "graphql"].map((api) => (limits.get(`${host} ${api}`) ?? 0) - Date.now()));
}

const limited = (until: number): GitHubFailure => (
  { kind: "error", status: 429, why: `its rate limit holds until ${clockTime(until)}` }
);

type Gh = (args: string[], input?: string) => Promise<Captured>;

async function failureOf(
  gh: Gh,
  host: string,
  { code, stderr }: Captured,
  last: HttpReply,
): Promise<GitHubFailure> {
  if (isUsageError(stderr)) {
    return { kind: "unavailable", why: `gh is too old (${causeIn(stderr)}); see https://cli.github.com` };
  }
  const signIn = `gh auth login --hostname ${host}`;
  const status = Number([...stderr.matchAll(/\bHTTP (\d{3})\b/g)].at(-1)?.[1]) || null;
  // Once gh knows of any host, it asks the others anonymously, and a private repository is then not found.
  // `auth status` cannot tell a missing token from a bad one; `auth token` can.
  const token = status === 401 || status === 404 ? await gh(["auth", "token"]) : null;
  if (code === EXIT_NO_LOGIN || (token?.code === 1 && !isUsageError(token.stderr))) {
    return { kind: "unavailable", why: `gh is not signed in (${signIn})` };
  }
  const complaint = complaintIn(last);
  const why = complaint ? `${complaint}${status ? ` (HTTP ${status})` : ""}` : causeIn(stderr);
  return { kind: "error", status, why: status === 401 ? `${why}; sign in again (${signIn})` : why };
}

/** One `gh api` call, through the user's own gh and its sign-in. It uses no flag that gh 2.23 lacks. */
async function callApi(
  session: Session,
  { host }: GitHubRepository,
  args: string[],
  input?: string,
): Promise<Captured & { kind: "printed" } | GitHubFailure> {
  const program = findProgram("gh", session);
  if (!program) return { kind: "unavailable", why: "gh is not installed" };
  const { GH_FORCE_TTY: _tty, CLICOLOR_FORCE: _colour, GH_DEBUG: _debug, ...env } = session.git.env;
  const gh: Gh = (args, input) =>
    captureProgram(session, {
      argv: [program, ...args, "--hostname", host],
      cwd: session.root,
      env: { ...env, GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1" },
      input,
      totalMs: TIMEOUT_MS,
    });
  const api = `${host} ${args[0] === "graphql" ? "graphql" : "rest"}`;
  if (Date.now() < (limits.get(api) ?? 0)) return limited(limits.get(api)!);
  for (let retries = LIMIT_RETRIES;; retries--) {
    const result = await gh(["api", ...args, "--include"], input);
    if (result.ok) return { ...result, kind: "printed" };
    const last = repliesIn(result.stdout).at(-1)!;
    const limit = limitIn(last, Date.now());
    if (!limit) return await failureOf(gh, host, result, last);
    if (!limit.isStated || limit.waitMs > SHORT_LIMIT_MS || retries === 0) {
      limits.set(api, Date.now() + limit.waitMs);
      return limited(limits.get(api)!);
    }
    session.report({ kind: "doing", text: `waiting ${duration(limit.waitMs)} for GitHub's rate limit` });
    await sleep(limit.waitMs, session.signal);
  }
}

function asPages(result: Awaited<ReturnType<typeof callApi>>): PagedAnswer {
  if (result.kind !== "printed") return result;
  if (result.isCut) return { kind: "error", status: null, why: "its answer is larger than 8 MiB" };
  try {
    const pages = repliesIn(result.stdout).map(({ body }) => body.trim() ? JSON.parse(body) : null);
    return { kind: "pages", pages };
  } catch {
    return { kind: "error", status: null, why: "gh printed something that is not JSON" };
  }
}

const asAnswer = (answer: PagedAnswer): GitHubAnswer =>
  answer.kind === "pages" ? { kind: "answer", body: answer.pages[0] } : answer;

/** `path` is below the repository's own, unless it starts with a slash. Its parts must be URL-encoded. */
const endpoint = (repository: GitHubRepository, path: string): string =>
  path.startsWith("/") ? path.slice(1) : `repos/${repository.path}${path && `/${path}`}`;

/** Whether the token lacks a permission. */
export const isDenied = (answer: GitHubAnswer | PagedAnswer): boolean =>
  answer.kind === "error" && answer.status === 403;

/** Where GH_TOKEN and GITHUB_TOKEN differ, gh takes the first. This is the session in which it takes the second. */
export function withSecondToken(session: Session): Session | null {
  const { GH_TOKEN: first, ...env } = session.git.env;
  const hasTwo = first && env.GITHUB_TOKEN && first !== env.GITHUB_TOKEN;
  return hasTwo ? { ...session, git: new Git(session.git.cwd, env) } : null;
}

/** Every page of one REST listing. */
export async function readPages(
  session: Session,
  repository: GitHubRepository,
  path: string,
): Promise<PagedAnswer> {
  return asPages(await callApi(session, repository, ["--paginate", endpoint(repository, path)]));
}

/** One REST request. An answer without content has the body null. */
export async function request(
  session: Session,
  repository: GitHubRepository,
  method: "GET" | "POST" | "PATCH" | "PUT" | "DELETE",
  path: string,
  body?: object,
): Promise<GitHubAnswer> {
  const args = ["--method", method, endpoint(repository, path), ...body ? ["--input", "-"] : []];
  return asAnswer(asPages(await callApi(session, repository, args, body && JSON.stringify(body))));
}

/** The end of a plain-text answer, terminal escapes included; or null. */
export async function readLog(
  session: Session,
  repository: GitHubRepository,
  path: string,
): Promise<string | null> {
  const get = (...flags: string[]) => callApi(session, repository, [...flags, endpoint(repository, path)]);
  // Newer versions of gh print a coloured log only with this flag, and older ones do not know it.
  let answer = await get();
  if (answer.kind === "error" && answer.why.includes("--allow-escape-sequences")) {
    answer = await get("--allow-escape-sequences");
  }
  return answer.kind === "printed" && replyIn(answer.stdout).body || null;
}

/** One GraphQL query or mutation. The body is `{ data }`; GraphQL's `errors` are a failure. */
export async function graphql(
  session: Session,
  repository: GitHubRepository,
  query: string,
  variables: Variables,
): Promise<GitHubAnswer> {
  const input = JSON.stringify({ query, variables });
  return asAnswer(asPages(await callApi(session, repository, ["graphql", "--input", "-"], input)));
}

/**
 * Every page of a GraphQL query, each `{ data }`. gh sets `$endCursor` from the first
 * `pageInfo { hasNextPage endCursor }` of the answer, so the query must have only one.
 */
export async function graphqlPages(
  session: Session,
  repository: GitHubRepository,
  query: string,
  variables: Variables,
): Promise<PagedAnswer> {
  // A `--field` that starts with @ would name a file, so text goes by `--raw-field`.
  const fields = Object.entries(variables).map(([name, value]) =>
    `--${typeof value === "string" ? "raw-" : ""}field=${name}=${value}`
  );
  const args = ["graphql", "--paginate", "--field=query=@-", ...fields];
  return asPages(await callApi(session, repository, args, query));
}

/** The variables `$owner` and `$name`, by which GraphQL finds a repository. */
export function repositoryVariables({ path }: GitHubRepository): Variables {
  const [owner = "", name = ""] = path.split("/");
  return { owner, name };
}

/** A validator in the Standard Schema form, as valibot's are. */
interface Shape<T> {
  "~standard": { types?: { output: T }; validate(value: unknown): unknown };
}

export type Read<T> = { kind: "read"; value: T } | GitHubFailure;

/** An answer's body, or the list of its pages, if it has the expected shape. No pages at all is no answer. */
export function shaped<T>(shape: Shape<T>, answer: GitHubAnswer | PagedAnswer): Read<T> {
  if (answer.kind !== "answer" && answer.kind !== "pages") return answer;
  const given = answer.kind === "answer" ? answer.body : answer.pages.length > 0 ? answer.pages : null;
  const { value, issues } = shape["~standard"].validate(given) as { value: T; issues?: unknown };
  return issues
    ? { kind: "error", status: null, why: "its answer has an unexpected shape" }
    : { kind: "read", value };
}
