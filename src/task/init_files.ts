import { readText, removeAndPrune, writeText } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { CONFIG_FILE, POLICY_FILE, STANDING_FILE } from "../platform/paths.ts";
import { readStatus } from "../platform/snapshot.ts";
import { linesOf } from "../platform/text.ts";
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
    Object.values(RULE_FILES).map((path) => git.show(commit, path)),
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

/** Writes the checkout's `init` files into a worktree. Of `.gitignore`, only oah's block goes along. */
export function carryInitFiles(rules: Rules, checkout: string, worktree: string): void {
  for (const [name, path] of Object.entries(RULE_FILES)) {
    const text = rules[name as keyof typeof RULE_FILES];
    if (text !== null && readText(`${worktree}/${path}`) !== text) writeText(`${worktree}/${path}`, text);
  }
  const block = IGNORE_BLOCK.exec(readText(`${checkout}/${IGNORE_FILE}`) ?? "")?.[0];
  const path = `${worktree}/${IGNORE_FILE}`;
  if (block) writeText(path, withBlock(readText(path) ?? "", block));
}

/**
 * git refuses to pull over an uncommitted file, even an identical one. This takes back those of `init`'s
 * writes whose exact content has landed. The pull brings them again.
 */
export async function withdrawInitFiles(
  git: Git,
  landed: string,
): Promise<{ paths: string[]; putBack(): void }> {
  const { untracked, unstaged, staged } = await readStatus(git);
  const same = (a: string | null, b: string | null) =>
    a !== null && b !== null && `${linesOf(a)}` === `${linesOf(b)}`;
  const withdrawn = new Map<string, string>();
  for (const path of INIT_FILES) {
    const text = readText(`${git.cwd}/${path}`);
    if (text === null || staged.includes(path)) continue;
    const landedText = await git.show(landed, path);
    if (untracked.includes(path) && same(text, landedText)) removeAndPrune(git.cwd, path);
    else if (path === IGNORE_FILE && unstaged.includes(path) && IGNORE_BLOCK.test(landedText ?? "")) {
      const without = text.replace(IGNORE_BLOCK, "");
      if (!same(without, await git.show("HEAD", path))) continue;
      writeText(`${git.cwd}/${path}`, without);
    } else continue;
    withdrawn.set(path, text);
  }
  return {
    paths: [...withdrawn.keys()],
    putBack: () => withdrawn.forEach((text, path) => writeText(`${git.cwd}/${path}`, text)),
  };
}
