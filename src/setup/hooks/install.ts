import { eventsOf, type HookEngine, type HookEvent } from "../../engines/hooks.ts";
import { insist, refuse } from "../../platform/errors.ts";
import type { Session } from "../../platform/repository.ts";
import { refuseWorker } from "../../workflow/control.ts";
import {
  applyChanges,
  type Change,
  type ChangeOptions,
  type Planned,
  recordedChanges,
  undoChanges,
} from "../changes.ts";
import { CLAUDE_FILES, engineChange, entryIn } from "./engine_files.ts";
import { ABOUT_GIT, BACKUP, gitHook } from "./git_file.ts";

export type Hook = { source: HookEngine; hook: HookEvent } | { source: "git"; hook: "pre-push" };

const HOOKS: Hook[] = [
  ...(["claude", "codex"] as const).flatMap((source) => eventsOf(source).map((hook) => ({ source, hook }))),
  { source: "git", hook: "pre-push" },
];

export interface HookOptions extends ChangeOptions {
  /** Sources and hooks by name. None means all. */
  kinds?: string[];
  shared?: boolean;
}

export function chooseHooks(kinds: string[] = []): Hook[] {
  const plain = (name: string) => name.replaceAll("-", "").toLowerCase();
  const names = (kind: string, { source, hook }: Hook) => kind === source || plain(kind) === plain(hook);
  const unknown = kinds.find((kind) => !HOOKS.some((each) => names(kind, each)));
  if (unknown !== undefined) {
    refuse(
      "OAH_USAGE",
      `There is no hook "${unknown}". Name claude, codex, git, or one that the status lists.`,
      {
        next: "oah hooks status",
      },
    );
  }
  return HOOKS.filter((each) => kinds.length === 0 || kinds.some((kind) => names(kind, each)));
}

function engineChanges(session: Session, hooks: Hook[], shared?: boolean): Change[] {
  return hooks.flatMap(({ source, hook }) =>
    source === "git" ? [] : engineChange(session, source, hook, shared)
  );
}

const isOahsAlone = (session: Session, change: Change): boolean =>
  change.kind !== "item" || !entryIn(session, change.path, change.at[1] as HookEvent)?.isMixed;

/** Claude Code's entries as they would stand in its local file, for those that are in the shared one. */
const localTwins = (changes: Change[]): Change[] =>
  changes.filter(({ path }) => path === CLAUDE_FILES.shared).map((change) => ({
    ...change,
    path: CLAUDE_FILES.local,
  }));

/** What `oah init` writes. A pre-push hook that would need `--force` is left out, and the status says so. */
export async function hookChanges(session: Session, kinds?: string[]): Promise<Change[]> {
  const hooks = chooseHooks(kinds);
  const git = hooks.some(({ source }) => source === "git") ? await gitHook(session) : null;
  return [
    ...engineChanges(session, hooks).filter((each) => isOahsAlone(session, each)),
    ...git && !git.objection ? git.changes : [],
  ];
}

export async function installHooks(
  session: Session,
  { kinds, shared, ...options }: HookOptions,
): Promise<Planned[]> {
  refuseWorker(session);
  const hooks = chooseHooks(kinds);
  const git = hooks.some(({ source }) => source === "git") ? await gitHook(session) : null;
  if (git && !(options.force && git.changes.length > 0)) insist(git.objection);
  const mine = (changes: Change[]) => changes.filter((each) => isOahsAlone(session, each));
  const engines = engineChanges(session, hooks, shared);
  const planned = await applyChanges(session, [...mine(engines), ...git?.changes ?? []], options);
  return [...planned, ...await undoChanges(session, mine(localTwins(engines)), options)];
}

/** Also what was written before `core.hooksPath` changed. */
async function gitChangesToUndo(session: Session): Promise<Change[]> {
  const { path, changes } = await gitHook(session);
  const recorded = [
    ...recordedChanges(session),
    ...recordedChanges(session, true).filter((each) => each.path.startsWith(path)),
  ]
    .filter(({ about }) => about === ABOUT_GIT);
  const present = changes.filter((each) => !each.path.endsWith(BACKUP));
  // A file of oah's that the user has added to loses oah's lines only, and still runs their earlier hook.
  const isEdited = present.some(({ kind }) => kind === "block");
  return [
    ...recorded.filter((each) => !each.path.startsWith(path) || (!isEdited && each.path.endsWith(BACKUP))),
    ...changes.length > present.length ? [] : present,
  ];
}

export async function uninstallHooks(session: Session, { kinds, dryRun }: HookOptions): Promise<Planned[]> {
  refuseWorker(session);
  const hooks = chooseHooks(kinds);
  const engines = engineChanges(session, hooks);
  const changes = [
    ...[...engines, ...localTwins(engines)].filter((each) => isOahsAlone(session, each)),
    ...hooks.some(({ source }) => source === "git") ? await gitChangesToUndo(session) : [],
  ];
  const planned = await undoChanges(session, changes, { dryRun });
  return planned.filter(({ action, problem }) => action !== "keep" || problem);
}
