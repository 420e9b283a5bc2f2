import { basename } from "pathe";
import { eventsOf, type HookEngine, type HookEvent } from "../engines/hooks.ts";
import { refuseWorker } from "../loop/control.ts";
import { oah } from "../platform/advice.ts";
import { insist, refuse } from "../platform/errors.ts";
import { isPrivateProject } from "../platform/git.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { applyChanges, type ChangeOptions, type Planned, recordedChanges, undoChanges } from "./changes.ts";
import { CLAUDE_FILES, engineChange, entryIn } from "./engine_hooks.ts";
import { ABOUT_GIT, BACKUP, GIT_HOOKS, type GitHook, gitHook, type GitHookName } from "./git_hooks.ts";
import { keptFromGit } from "./private.ts";

export type Hook = { source: HookEngine; hook: HookEvent } | { source: "git"; hook: GitHookName };

const HOOKS: Hook[] = [
  ...(["claude", "codex"] as const).flatMap((source) => eventsOf(source).map((hook) => ({ source, hook }))),
  ...GIT_HOOKS.map((hook) => ({ source: "git" as const, hook })),
];

interface HookOptions extends ChangeOptions {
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
        next: oah`hooks status`,
      },
    );
  }
  return HOOKS.filter((each) => kinds.length === 0 || kinds.some((kind) => names(kind, each)));
}

function engineChanges(session: Session, hooks: Hook[], shared?: boolean): SettingsChange[] {
  return hooks.flatMap(({ source, hook }) =>
    source === "git" ? [] : engineChange(session, source, hook, shared)
  );
}

const isOahsAlone = (session: Session, change: SettingsChange): boolean =>
  change.kind !== "item" || !entryIn(session, change.path, change.at[1] as HookEvent)?.isMixed;

/** Claude Code's entries as they would stand in its local file, for those that are in the shared one. */
const localTwins = (changes: SettingsChange[]): SettingsChange[] =>
  changes.filter(({ path }) => path === CLAUDE_FILES.shared).map((change) => ({
    ...change,
    path: CLAUDE_FILES.local,
  }));

const gitHooks = (session: Session, hooks: Hook[]): Promise<GitHook[]> =>
  Promise.all(hooks.flatMap(({ source, hook }) => source === "git" ? gitHook(session, hook) : []));

/** What `oah init` writes. A git hook that would need `--force` is left out, and the status says so. */
export async function hookChanges(session: Session, kinds?: string[]): Promise<SettingsChange[]> {
  const hooks = chooseHooks(kinds);
  return [
    ...engineChanges(session, hooks).filter((each) => isOahsAlone(session, each)),
    ...(await gitHooks(session, hooks)).flatMap(({ objection, changes }) => objection ? [] : changes),
  ];
}

export async function installHooks(
  session: Session,
  { kinds, shared, ...options }: HookOptions,
): Promise<Planned[]> {
  refuseWorker(session);
  const hooks = chooseHooks(kinds);
  const git = (await gitHooks(session, hooks)).flatMap(({ name, objection, changes }) => {
    if (options.force && changes.length > 0) return changes;
    // The link check is not worth going without the rest. The status says that it is left out.
    if (name !== "pre-commit" || hooks.length === 1) insist(objection);
    return objection ? [] : changes;
  });
  const mine = (changes: SettingsChange[]) => changes.filter((each) => isOahsAlone(session, each));
  const engines = engineChanges(session, hooks, shared);
  const all = [...mine(engines), ...git];
  // Forced or shared, a hook goes where the user says.
  const isHidden = !shared && !options.force && await isPrivateProject(session.git);
  const planned = await applyChanges(
    session,
    isHidden ? (await keptFromGit(session, all)).changes : all,
    options,
  );
  return [...planned, ...await undoChanges(session, mine(localTwins(engines)), options)];
}

/** Also what was written before `core.hooksPath` changed. */
function gitChangesToUndo(session: Session, { name, path, changes }: GitHook): SettingsChange[] {
  const recorded = [
    ...recordedChanges(session),
    ...recordedChanges(session, true).filter((each) => each.path.startsWith(path)),
  ]
    .filter((each) => each.about === ABOUT_GIT && basename(each.path).startsWith(name));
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
    ...(await gitHooks(session, hooks)).flatMap((hook) => gitChangesToUndo(session, hook)),
  ];
  const planned = await undoChanges(session, changes, { dryRun });
  return planned.filter(({ action, problem }) => action !== "keep" || problem);
}
