import type { Env } from "./context.ts";
import { captureProgram } from "./process.ts";
import { findProgram } from "./programs.ts";
import type { Session } from "./repository.ts";
import { lastLines, oneLine } from "./text.ts";

const TIMEOUT_MS = 60_000;
const EXIT_NO_LOGIN = 4;

export interface GitHubRepository {
  host: string;
  /** `owner/name` */
  path: string;
}

export type Failure =
  /** oah has no way to ask. */
  | { kind: "unavailable"; why: string }
  | { kind: "error"; status: number | null; why: string };

export type Pages = { kind: "pages"; pages: unknown[] } | Failure;
export type Answer = { kind: "answer"; body: unknown } | Failure;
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

/** gh prints only the last line of a message of several, and none of a validation's reasons. */
function complaintIn(stdout: string): string {
  try {
    const { message, errors } = [JSON.parse(stdout)].flat().at(-1);
    const reasons = [errors ?? []].flat().map((error) => error?.message ?? error);
    return oneLine([message, ...reasons].filter((part) => typeof part === "string").join(" ")).slice(0, 400);
  } catch {
    return "";
  }
}

/** One `gh api` call, through the user's own gh and its sign-in. */
async function callApi(
  session: Session,
  { host }: GitHubRepository,
  args: string[],
  input?: string,
  parse: (stdout: string) => unknown = JSON.parse,
): Promise<Answer> {
  const gh = findProgram("gh", session);
  if (!gh) return { kind: "unavailable", why: "gh is not installed" };
  const { GH_FORCE_TTY: _tty, CLICOLOR_FORCE: _colour, GH_DEBUG: _debug, ...env } = session.git.env;
  const run = (args: string[], input?: string) =>
    captureProgram(session, {
      argv: [gh, ...args, "--hostname", host],
      cwd: session.root,
      env: { ...env, GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1" },
      input,
      totalMs: TIMEOUT_MS,
    });
  const result = await run(["api", ...args], input);
  if (!result.ok) {
    const signIn = `gh auth login --hostname ${host}`;
    const status = Number([...result.stderr.matchAll(/\bHTTP (\d{3})\b/g)].at(-1)?.[1]) || null;
    // Once gh knows of any host, it asks the others anonymously, and a private repository is then not found.
    // `auth status` cannot tell a missing token from a bad one; `auth token` can, by its exit code alone.
    const isSignedOut = result.code === EXIT_NO_LOGIN ||
      ((status === 401 || status === 404) && (await run(["auth", "token"])).code === 1);
    if (isSignedOut) return { kind: "unavailable", why: `gh is not signed in (${signIn})` };
    const complaint = complaintIn(result.stdout);
    const why = complaint
      ? `${complaint}${status ? ` (HTTP ${status})` : ""}`
      : lastLines(result.stderr, 1)[0]?.replace(/^gh: /, "") ?? "gh gave no answer";
    return { kind: "error", status, why: status === 401 ? `${why}; sign in again (${signIn})` : why };
  }
  // Only a log is of use without its start.
  if (result.isCut && parse !== String) {
    return { kind: "error", status: null, why: "its answer is larger than 8 MiB" };
  }
  try {
    return { kind: "answer", body: result.stdout.trim() ? parse(result.stdout) : null };
  } catch {
    return { kind: "error", status: null, why: "gh printed something that is not JSON" };
  }
}

const asPages = (answer: Answer): Pages =>
  answer.kind === "answer" ? { kind: "pages", pages: [answer.body].flat() } : answer;

/** `path` is below the repository's own, unless it starts with a slash. Its parts must be URL-encoded. */
const endpoint = (repository: GitHubRepository, path: string): string =>
  path.startsWith("/") ? path.slice(1) : `repos/${repository.path}${path && `/${path}`}`;

/** Every page of one REST listing. */
export async function readPages(
  session: Session,
  repository: GitHubRepository,
  path: string,
): Promise<Pages> {
  return asPages(await callApi(session, repository, ["--paginate", "--slurp", endpoint(repository, path)]));
}

/** One REST request. An answer without content has the body null. */
export function request(
  session: Session,
  repository: GitHubRepository,
  method: "GET" | "POST" | "PATCH" | "PUT" | "DELETE",
  path: string,
  body?: object,
): Promise<Answer> {
  const args = ["--method", method, endpoint(repository, path), ...body ? ["--input", "-"] : []];
  return callApi(session, repository, args, body && JSON.stringify(body));
}

/** The end of a plain-text answer, terminal escapes included; or null. */
export async function readLog(
  session: Session,
  repository: GitHubRepository,
  path: string,
): Promise<string | null> {
  const get = (...flags: string[]) =>
    callApi(session, repository, [...flags, endpoint(repository, path)], undefined, String);
  // Newer versions of gh print a coloured log only with this flag, and older ones do not know it.
  let answer = await get();
  if (answer.kind === "error" && answer.why.includes("--allow-escape-sequences")) {
    answer = await get("--allow-escape-sequences");
  }
  return answer.kind === "answer" ? answer.body as string | null : null;
}

/** One GraphQL query or mutation. The body is `{ data }`; GraphQL's `errors` are a failure. */
export function graphql(
  session: Session,
  repository: GitHubRepository,
  query: string,
  variables: Variables,
): Promise<Answer> {
  return callApi(session, repository, ["graphql", "--input", "-"], JSON.stringify({ query, variables }));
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
): Promise<Pages> {
  // A `--field` that starts with @ would name a file, so text goes by `--raw-field`.
  const fields = Object.entries(variables).map(([name, value]) =>
    `--${typeof value === "string" ? "raw-" : ""}field=${name}=${value}`
  );
  const args = ["graphql", "--paginate", "--slurp", "--field=query=@-", ...fields];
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

export type Read<T> = { kind: "read"; value: T } | Failure;

/** An answer's body, or the list of its pages, if it has the expected shape. No pages at all is no answer. */
export function shaped<T>(shape: Shape<T>, answer: Answer | Pages): Read<T> {
  if (answer.kind !== "answer" && answer.kind !== "pages") return answer;
  const given = answer.kind === "answer" ? answer.body : answer.pages.length > 0 ? answer.pages : null;
  const { value, issues } = shape["~standard"].validate(given) as { value: T; issues?: unknown };
  return issues
    ? { kind: "error", status: null, why: "its answer has an unexpected shape" }
    : { kind: "read", value };
}
