import { checkText, readText, removeAndPrune, writeText } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { CONFIG_FILE, POLICY_FILE, STANDING_FILE } from "../platform/paths.ts";
import { readStatus, type Status } from "../platform/snapshot.ts";
import { linesOf, shortSha } from "../platform/text.ts";
import type { Rules } from "./events.ts";

export const IGNORE_FILE = ".gitignore";
const RULE_FILES = { config: CONFIG_FILE, gates: STANDING_FILE, policy: POLICY_FILE } as const;
/** What `oah init` writes. The first task takes these along while the base lacks them. */
export const INIT_FILES: readonly string[] = [...Object.values(RULE_FILES), IGNORE_FILE];

const IGNORE_BEGIN = "# OAH:IGNORE:BEGIN";
const IGNORE_END = "# OAH:IGNORE:END";
const IGNORE_BLOCK = new RegExp(`^${IGNORE_BEGIN}$[^]*?^${IGNORE_END}\\r?\\n?`, "m");
const IGNORED = [
  ".env",
  ".env.*",
  "!.env.example",
  "*.pem",
  "*.key",
  ".oah/secrets*",
  ".claude/settings.local.json",
];

/** Puts `block` first, where it cannot override an exception that the user wrote. */
function withBlock(text: string, block: string): string {
  return IGNORE_BLOCK.test(text)
    ? text
    : block.replace(/\r?\n/g, text.includes("\r\n") ? "\r\n" : "\n") + text;
}

export function withIgnoreEntries(text: string): string {
  const present = new Set(linesOf(text).map((line) => line.trim()));
  const missing = IGNORED.filter((entry) => !present.has(entry));
  return missing.length === 0 ? text : withBlock(text, [IGNORE_BEGIN, ...missing, IGNORE_END, ""].join("\n"));
}

export async function rulesAt(git: Git, commit: string): Promise<Rules> {
  const [config = null, gates = null, policy = null] = await Promise.all(
    Object.values(RULE_FILES).map(async (path) => {
      const text = await git.show(commit, path);
      return text && checkText(text, `${shortSha(commit)}:${path}`);
    }),
  );
  return { config, gates, policy, fromCheckout: false };
}

/** The base's rules, or the checkout's where the base has no config yet. */
export async function loadRules(git: Git, base: string, checkout: string): Promise<Rules> {
  const rules = await rulesAt(git, base);
  const local = rules.config === null ? readText(`${checkout}/${CONFIG_FILE}`) : null;
  return local === null ? rules : {
    config: local,
    gates: rules.gates ?? readText(`${checkout}/${STANDING_FILE}`),
    policy: rules.policy ?? readText(`${checkout}/${POLICY_FILE}`),
    fromCheckout: true,
  };
}

/**
 * Writes the checkout's `init` files into a worktree. Where the base has a `.gitignore`, only oah's block
 * goes along, and none of the user's own edits to it.
 */
export function carryInitFiles(rules: Rules, checkout: string, worktree: string): void {
  for (const [name, path] of Object.entries(RULE_FILES)) {
    const text = rules[name as keyof typeof RULE_FILES];
    if (text !== null && readText(`${worktree}/${path}`) !== text) writeText(`${worktree}/${path}`, text);
  }
  const local = readText(`${checkout}/${IGNORE_FILE}`) ?? "";
  const block = IGNORE_BLOCK.exec(local)?.[0];
  const path = `${worktree}/${IGNORE_FILE}`;
  const present = readText(path);
  if (block) writeText(path, present === null ? local : withBlock(present, block));
}

/** One of `init`'s uncommitted writes that a landed commit holds too. */
export interface InitCopy {
  path: string;
  text: string;
  /** The file without that write; null where nothing is left of it. */
  rest: string | null;
  /** Whether `rest` still differs from the commit that is checked out. */
  hasOwnEdits: boolean;
  staged: boolean;
}

export async function findInitCopies(git: Git, status: Status, landed: string): Promise<InitCopy[]> {
  const same = (a: string | null, b: string | null) =>
    a !== null && b !== null && linesOf(a).join("\n") === linesOf(b).join("\n");
  const copies = await Promise.all(
    INIT_FILES.filter((path) => status.dirty.includes(path)).map(async (path): Promise<InitCopy[]> => {
      const text = readText(`${git.cwd}/${path}`);
      const staged = status.staged.includes(path);
      // A staged version that differs from the file exists nowhere else.
      if (text === null || status.conflicted.includes(path) || (staged && status.unstaged.includes(path))) {
        return [];
      }
      const [committed, landedText] = await Promise.all([
        status.head ? git.show(status.head, path) : null,
        git.show(landed, path),
      ]);
      const copy = { path, text, staged, rest: null, hasOwnEdits: false };
      if (path !== IGNORE_FILE) return committed === null && same(text, landedText) ? [copy] : [];
      if (
        !IGNORE_BLOCK.test(text) || IGNORE_BLOCK.test(committed ?? "") || !IGNORE_BLOCK.test(landedText ?? "")
      ) return [];
      if (committed === null) {
        const kept = new Set(linesOf(landedText!));
        return linesOf(text).every((line) => !line || kept.has(line)) ? [copy] : [];
      }
      const rest = text.replace(IGNORE_BLOCK, "");
      return [{ ...copy, rest, hasOwnEdits: !same(rest, committed) }];
    }),
  );
  return copies.flat();
}

/**
 * git refuses to pull over an uncommitted file, even an identical one. This takes back those of `init`'s
 * writes whose content has landed. The pull brings them again.
 */
export async function withdrawInitFiles(
  git: Git,
  landed: string,
): Promise<{ paths: string[]; putBack(): void }> {
  const copies = await findInitCopies(git, await readStatus(git), landed);
  const staged = copies.filter((copy) => copy.staged).map(({ path }) => path);
  if (staged.length > 0) await git.run(["reset", "--quiet", "--", ...staged]);
  for (const { path, rest } of copies) {
    if (rest === null) removeAndPrune(git.cwd, path);
    else writeText(`${git.cwd}/${path}`, rest);
  }
  return {
    paths: copies.map(({ path }) => path),
    putBack: () => copies.forEach(({ path, text }) => writeText(`${git.cwd}/${path}`, text)),
  };
}
