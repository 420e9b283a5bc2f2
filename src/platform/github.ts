import type { Env } from "./context.ts";
import { captureProgram } from "./process.ts";
import { findProgram } from "./programs.ts";
import type { Session } from "./repository.ts";
import { lastLines } from "./text.ts";

const TIMEOUT_MS = 60_000;
const EXIT_NO_LOGIN = 4;

export interface GitHubRepository {
  host: string;
  /** `owner/name` */
  path: string;
}

export type Pages =
  | { kind: "pages"; pages: unknown[] }
  /** oah has no way to ask. */
  | { kind: "unavailable"; why: string }
  | { kind: "error"; status: number | null; why: string };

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

/** Every page of one REST listing, through the user's own gh and its sign-in. */
export async function readPages(
  session: Session,
  repository: GitHubRepository,
  path: string,
): Promise<Pages> {
  const gh = findProgram("gh", session);
  if (!gh) return { kind: "unavailable", why: "gh is not installed" };
  const { GH_FORCE_TTY: _tty, CLICOLOR_FORCE: _colour, ...env } = session.env;
  const run = (...args: string[]) =>
    captureProgram(session, {
      argv: [gh, ...args, "--hostname", repository.host],
      cwd: session.root,
      env: { ...env, GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1" },
      totalMs: TIMEOUT_MS,
    });
  const result = await run("api", "--paginate", "--slurp", `repos/${repository.path}/${path}`);
  if (!result.ok) {
    const signIn = `gh auth login --hostname ${repository.host}`;
    const status = Number(/\bHTTP (\d{3})\b/.exec(result.stderr)?.[1]) || null;
    // Once gh knows of any host, it asks the others anonymously, and a private repository is then not found.
    // `auth status` cannot tell a missing token from a bad one; `auth token` can, by its exit code alone.
    const isSignedOut = result.code === EXIT_NO_LOGIN ||
      ((status === 401 || status === 404) && (await run("auth", "token")).code === 1);
    if (isSignedOut) return { kind: "unavailable", why: `gh is not signed in (${signIn})` };
    const why = lastLines(result.stderr, 1)[0]?.replace(/^gh: /, "") ?? "gh gave no answer";
    return { kind: "error", status, why: status === 401 ? `${why}; sign in again (${signIn})` : why };
  }
  try {
    return { kind: "pages", pages: [JSON.parse(result.stdout)].flat() };
  } catch {
    return { kind: "error", status: null, why: "gh printed something that is not JSON" };
  }
}
