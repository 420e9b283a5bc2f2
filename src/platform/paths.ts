import { join, normalize } from "pathe";
import type { Context, Platform } from "./context.ts";
import { refuse } from "./errors.ts";

export const CONFIG_FILE = ".oah/config.toml";
export const POLICY_FILE = ".oah/policy.json";
export const STANDING_FILE = ".oah/GATES.md";
export const TASKS_FOLDER = ".oah/tasks";
export const WIKI_FOLDER = "docs/wiki";
export const IGNORE_FILE = ".gitignore";
export const RULE_FILES = { config: CONFIG_FILE, gates: STANDING_FILE, policy: POLICY_FILE } as const;
export const RULE_PATHS: readonly string[] = Object.values(RULE_FILES);
/** These count as `init`'s whoever wrote them. */
export const INIT_FILES: readonly string[] = [...RULE_PATHS, IGNORE_FILE];

export const packetFile = (task: string): string => `${TASKS_FOLDER}/${task}/PACKET.md`;
export const ledgerFile = (task: string): string => `${TASKS_FOLDER}/${task}/GATES.md`;
/** The part of a wiki that oah alone writes: one page for each task. */
export const recordsFolder = (wiki: string): string => `${wiki}/task-records`;

export const stateFolder = (env: Context["env"], commonDir: string): string =>
  env.OAH_STATE_DIR ? normalize(env.OAH_STATE_DIR) : `${commonDir}/oah`;

/** In the state folder: which files name something outside the checkout. It can be made again. */
export const SIBLINGS_FILE = "siblings.json";

/** Has a folder for each task whose command is under the safety net, or died there. */
export const netFolder = (stateDir: string): string => `${stateDir}/net`;

/** Has what browser tests wrote, in a folder for each content that they ran on. */
export const evidenceFolder = (stateDir: string): string => `${stateDir}/evidence`;
export const keptFolder = (stateDir: string, content: string): string =>
  `${evidenceFolder(stateDir)}/${content.slice(0, 16)}`;

/** Compares whole segments, so `src/a` does not hold `src/ab`. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/**
 * What oah writes about tasks: packets, ledgers and pages of the wiki. It goes by the name alone, so it serves for
 * advice and display, and never for proof.
 */
export const isPaperwork = (path: string): boolean =>
  isWithin(TASKS_FOLDER, path) || /\/task-records\/\d{4}-\d\d-\d\d-[^/]+\.md$/.test(path);

export const listSeparator = (platform: Platform): string => platform === "windows" ? ";" : ":";

/** In a corner: copies that reviewers may get again. */
export const SPARES_FOLDER = "spares";
/** In a corner: files that new worktrees may take over. */
export const CHECKOUTS_FOLDER = "checkouts";

/** Where oah keeps its caches, and what it knows of this machine. */
export function dataFolder({ env, platform }: Pick<Context, "env" | "platform">): string {
  if (env.OAH_DATA_DIR) return normalize(env.OAH_DATA_DIR);
  if (platform === "windows" && env.LOCALAPPDATA) return join(env.LOCALAPPDATA, "oah");
  return join(env.XDG_DATA_HOME || join(homeFolder(env), ".local/share"), "oah");
}

export function homeFolder(env: Context["env"]): string {
  return env.HOME || env.USERPROFILE || refuse("OAH_HOME_MISSING", "HOME is not set.");
}

/** Where the engines keep the user's own settings. */
export const codexFolder = (env: Context["env"]): string => env.CODEX_HOME || join(homeFolder(env), ".codex");
export const claudeUserFile = (env: Context["env"]): string =>
  join(env.CLAUDE_CONFIG_DIR || homeFolder(env), ".claude.json");
