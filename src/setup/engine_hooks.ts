import { basename, dirname } from "pathe";
import { hookCommand, type HookEngine, type HookEvent, hookGroup } from "../engines/hooks.ts";
import { ownProgram } from "../engines/kit.ts";
import { exists, readText } from "../platform/files.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { isTable, type Json } from "../platform/settings_edit/part.ts";
import { recordedChanges } from "./changes.ts";

export const CLAUDE_FILES = { local: ".claude/settings.local.json", shared: ".claude/settings.json" };
export const CODEX_FILE = ".codex/hooks.json";
export const ABOUT = { claude: "hooks for Claude Code", codex: "hooks for Codex" };

/** Ends the command in every entry of oah's, as JSON. */
const MARK = 'oah hook"';

/** An entry in a settings file that runs `oah hook`, and where it stands. */
export interface HookEntry {
  group: number;
  index: number;
  matcher: string | undefined;
  hook: { command: string; timeout?: number };
  /** The user has put hooks of their own into its group, which is then theirs to change. */
  isMixed: boolean;
}

export const fullPath = ({ root }: Session, path: string): string =>
  path.startsWith(".") ? `${root}/${path}` : path;

/** Codex reads a linked worktree's hooks from the main checkout. */
function codexFile({ root, commonDir }: Session): string {
  return basename(commonDir) === ".git" && dirname(commonDir) !== root
    ? `${dirname(commonDir)}/${CODEX_FILE}`
    : CODEX_FILE;
}

/** A file that cannot be read has none; planning a change to it says what is wrong. */
export function entryIn(session: Session, path: string, event: HookEvent): HookEntry | null {
  let groups: unknown;
  try {
    groups = JSON.parse(readText(fullPath(session, path)) ?? "{}").hooks[event];
  } catch {
    return null;
  }
  for (const [group, each] of (Array.isArray(groups) ? groups : []).entries()) {
    const hooks = isTable(each) && Array.isArray(each.hooks) ? each.hooks : [];
    const index = hooks.findIndex((hook) => JSON.stringify(hook).includes(MARK));
    if (index >= 0) {
      return { group, index, matcher: each.matcher, hook: hooks[index], isMixed: hooks.length > 1 };
    }
  }
  return null;
}

/** A file of the user's own is never hidden from git, and so gets no machine path. */
function placeFor(
  session: Session,
  engine: HookEngine,
  event: HookEvent,
  shared: boolean,
): [path: string, local: boolean] {
  if (engine === "claude") {
    const isShared = shared || entryIn(session, CLAUDE_FILES.shared, event) !== null;
    return isShared ? [CLAUDE_FILES.shared, false] : [CLAUDE_FILES.local, true];
  }
  const path = codexFile(session);
  const isOwn = !exists(fullPath(session, path)) ||
    recordedChanges(session).some((each) => each.path === path && each.local);
  return [path, !shared && isOwn];
}

/** `path` is given to name the same entry in another file. */
export function engineChange(
  session: Session,
  engine: HookEngine,
  event: HookEvent,
  shared = false,
): SettingsChange {
  const [path, local] = placeFor(session, engine, event, shared);
  const program = local && !findProgram("oah", session) ? ownProgram(session) : "oah";
  const value = hookGroup(event, hookCommand(program)) as unknown as Json;
  return { kind: "item", path, local, about: ABOUT[engine], at: ["hooks", event], value, mark: MARK };
}
