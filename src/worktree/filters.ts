// Clean and smudge filters, such as git-crypt's, in a worktree that is not the one in which they were set up.
import { relative } from "pathe";
import { exists, listFolder, makeLink, remove } from "../platform/files.ts";
import { type Git, joinNul, NO_HOOKS, splitNul } from "../platform/git.ts";
import { posixWord } from "../platform/shell_words.ts";
import { gitFolder, settleIndex } from "../platform/snapshot.ts";

/** The names of filters that encrypt, and of their folders. */
export const ENCRYPTS = /crypt/i;

/** What git and oah keep in a git folder. Anything else there is some tool's. */
const KNOWN = new RegExp(
  `^([A-Z_]+(\\..*)?|(shared|next-)?index.*|config.*|gc\\..*|fsmonitor.*|rebase-.*|oah.*|.*\\.lock|${
    `branches common commondir description gitdir hooks info lfs locked logs lost-found modules objects packed-refs
    refs reftable remotes rr-cache sequencer shallow svn worktrees`.split(/\s+/).join("|")
  })$`,
);

/** Git LFS knows of worktrees, and nearly every machine has it set up. */
export const LFS = "lfs";

interface Filter {
  name: string;
  /** `clean`, `smudge` or `process`. */
  job: string;
  command: string;
}

export async function filtersOf(git: Git): Promise<Filter[]> {
  const settings = new Map(await git.config("^filter\\..*\\.(clean|smudge|process)$"));
  return [...settings].filter(([, command]) => command).map(([key, command]) => {
    const at = key.lastIndexOf(".");
    return { name: key.slice("filter.".length, at), job: key.slice(at + 1), command };
  });
}

/** The filter that each of these paths has, for those that have one. */
export async function filterNames(git: Git, paths: string[], index?: string): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const fields = (await git.run(["check-attr", "-z", "--stdin", ...index ? ["--cached"] : [], "filter"], {
    input: joinNul(paths),
    env: index ? { GIT_INDEX_FILE: index } : {},
  })).split("\0");
  return new Map(paths.flatMap((path, n) => {
    const name = fields[3 * n + 2]!;
    return /^(unspecified|unset|set|)$/.test(name) ? [] : [[path, name]];
  }));
}

/**
 * A filter looks for its key in the git folder of the worktree that it runs in. This links what the checkout's has
 * into that one, so no key is copied. Returns whether anything was missing.
 */
export function lendKeys(checkout: string, worktree: string, wanted = /./): boolean {
  const [from, to] = [gitFolder(checkout), gitFolder(worktree)];
  const names = listFolder(from).map(({ name }) => name)
    .filter((name) => wanted.test(name) && !KNOWN.test(name) && !exists(`${to}/${name}`));
  for (const name of names) {
    remove(`${to}/${name}`);
    makeLink(relative(to, `${from}/${name}`), `${to}/${name}`);
  }
  return names.length > 0;
}

/** Writes the files of a worktree that has none yet. No hook runs. */
export async function checkOutFiles(git: Git, checkout: string, signal: AbortSignal): Promise<void> {
  const args = [...NO_HOOKS, "checkout", "--quiet", "--force", "--no-recurse-submodules"];
  const filters = (await filtersOf(git)).filter(({ name }) => name !== LFS);
  if (filters.length === 0) {
    await git.run(args);
    return await settleIndex(git, signal);
  }
  lendKeys(checkout, git.cwd);
  const { ok, stderr } = await git.attempt(args);
  signal.throwIfAborted();
  if (ok && !stderr) return await settleIndex(git, signal);
  // The filter may be a script that git has not written yet, or need what set-up brings. The checkout has those.
  const inCheckout = filters.flatMap(({ name, job, command }) => [
    "-c",
    `filter.${name}.${job}=cd ${
      posixWord(checkout).replaceAll("%", job === "process" ? "%" : "%%")
    } && ${command}`,
  ]);
  for (const { name } of listFolder(git.cwd)) if (name !== ".git") remove(`${git.cwd}/${name}`);
  remove(`${gitFolder(git.cwd)}/index`);
  await git.run([...inCheckout, ...args]);
  // Until set-up has run, git must have no reason to read those files again.
  await settleIndex(git, signal, inCheckout);
}

/** For a worktree that was made while the repository was locked: decrypts the files that nobody has changed. */
export async function followUnlocking(git: Git, checkout: string): Promise<void> {
  if (!lendKeys(checkout, git.cwd, ENCRYPTS)) return;
  const entries = splitNul(await git.run(["ls-files", "-z", "--stage"])).map((each) => each.split(/\t(.*)/s));
  const blobs = new Map(entries.map(([head, path]) => [path!, head!.split(" ")[1]]));
  for (const [path, name] of await filterNames(git, [...blobs.keys()])) {
    if (!ENCRYPTS.test(name) || await rawId(git, path) !== blobs.get(path)) continue;
    remove(`${git.cwd}/${path}`);
    await git.run(["checkout-index", "--index", "--", path]);
  }
}

/** The id that a file would have without any filter. */
export const rawId = (git: Git, path: string): Promise<string | null> =>
  git.ask(["hash-object", "--no-filters", "--", path]);
