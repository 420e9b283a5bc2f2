// One call or command under the net: what git's shared config and hooks were before it, and putting them back.
import { basename, dirname } from "pathe";
import { exists, listFolder, remove, writeText } from "../../platform/files.ts";
import type { Git } from "../../platform/git.ts";
import { isLocked } from "../../platform/locks.ts";
import { netFolder } from "../../platform/paths.ts";
import { shellWord } from "../../platform/shell_words.ts";
import { checkoutsAround } from "../../platform/site.ts";
import { capped, digestOf } from "../../platform/text.ts";
import type { Task } from "../../task/task.ts";
import {
  BREAKS_CHECKOUT,
  type ConfigFile,
  isMadeBy,
  isUpkeep,
  readConfigFile,
  restoreConfigFile,
  settingsChanged,
  undoCommand,
  undoSetting,
} from "./shared_config.ts";
import {
  type HookChange,
  type Hooks,
  hooksChanged,
  isKept,
  readHooks,
  textOf,
  writeHook,
} from "./shared_hooks.ts";
import { refsLostSince, type SharedRefs } from "./shared_refs.ts";
import type { GitRun } from "./trace.ts";
import { keepHook, keepHooksPath } from "./worktree_hooks.ts";

/** The user's own `oah hooks install` writes the first kind. Git LFS writes the second at any use, and pushes need it. */
const WELCOME_HOOK = /\boah hook |\bgit lfs /;
const FINDS_HOOKS = /^(--git-common-dir|--(absolute-)?git-dir|hooks(\/.*)?)$/s;

export interface WatchedWork {
  kind: "call" | "setup" | "check" | "commit";
  /** Follows "During". */
  label: string;
  /** A worker may change the files in the task's own worktree. */
  edits?: boolean;
  /** A barrier keeps it from git's shared files, so whatever changes there is the user's doing. */
  confined?: boolean;
  /** Where it runs, if that may be another folder than the task's worktree. */
  folder?: string;
}

/** On disk for as long as it is open, so that the next command can close it after a crash. */
export interface Span extends WatchedWork {
  /** Null where the task works in the user's own checkout. */
  worktree: string | null;
  commonDir: string;
  /** Of its task. */
  lockFile: string;
  hookPlaces: string[];
  hooks: Hooks;
  config: ConfigFile | null;
  refs: SharedRefs;
}

export const displacedFolder = (stateDir: string): string => `${stateDir}/displaced`;

/** Null where it is gone, as when its process has just closed it. */
export function readJournal<T>(path: string): T | null {
  try {
    return JSON.parse(Deno.readTextFileSync(path));
  } catch {
    return null;
  }
}

/** The spans in one task's folder, by their own folders, oldest first. */
export function spansIn(folder: string): [string, Span][] {
  return listFolder(folder).map(({ name }) => `${folder}/${name}`).sort().flatMap((path) => {
    const span = readJournal<Span>(`${path}/span.json`);
    return span ? [[path, span] as [string, Span]] : [];
  });
}

/**
 * Another task or lane may be half way through changing the config or the hooks. So this starts from what will be
 * there once those are put back.
 */
export function openSpan(
  task: Task,
  folder: string,
  activity: WatchedWork,
  hookPlaces: string[],
  refs: SharedRefs,
) {
  const { session: { commonDir, stateDir }, state: { own, worktree }, lockFile } = task;
  const now = readConfigFile(`${commonDir}/config`);
  let [hooks, config] = [readHooks(hookPlaces), now];
  const others = listFolder(netFolder(stateDir)).flatMap(({ name }) =>
    spansIn(`${netFolder(stateDir)}/${name}`)
  )
    .sort(([a], [b]) => basename(b).localeCompare(basename(a))).map(([, span]) => span);
  for (const other of others.filter((span) => !span.confined && isLocked(span.lockFile))) {
    if (other.kind === "call") hooks = { ...hooks, ...other.hooks };
    else {[hooks, config] = [
        other.hooks,
        other.config && { ...other.config, identity: now?.identity ?? null },
      ];}
  }
  const span: Span = {
    ...activity,
    worktree: activity.folder && activity.folder !== worktree ? activity.folder : own ? worktree : null,
    commonDir,
    lockFile,
    hookPlaces,
    hooks,
    config,
    refs,
  };
  writeText(`${folder}/span.json`, JSON.stringify(span), 0o600);
  return span;
}

/** Where a version that is about to be replaced is kept. The same versions always go to the same place. */
async function placeFor({ session }: Task, { kind }: Span, content: unknown): Promise<string> {
  const folder = `${displacedFolder(session.stateDir)}/${kind}-${(await digestOf(content)).slice(0, 12)}`;
  remove(folder);
  return folder;
}

const say = (task: Task, { label }: Span, text: string): void =>
  task.notice("OAH_SHARED_STATE_CHANGED", `During ${label}: ${text}`);

/** An installer does this in every task, so it is no notice. */
const mention = (task: Task, { label }: Span, what: string): void =>
  task.session.report({ kind: "did", ok: true, text: `put back what ${label} did to ${what}` });

/** With `isUrgent`, only what keeps git from working. */
async function putConfigBack(
  task: Task,
  git: Git,
  span: Span,
  runs: GitRun[],
  isUrgent = false,
): Promise<void> {
  const path = `${span.commonDir}/config`;
  const now = readConfigFile(path);
  if (!span.config || now?.bytes === span.config.bytes) return;
  const keepAside = async () => {
    const kept = `${await placeFor(task, span, now!.bytes)}/config`;
    writeHook(kept, { bytes: now!.bytes, mode: 0o600 });
    return ` The other version is ${kept}`;
  };
  const changed = await settingsChanged(git, span.config, now);
  if (!changed) {
    const kept = now ? await keepAside() : "";
    if (restoreConfigFile(path, span.config, now)) {
      say(task, span, `git's config was ruined, and is put back.${kept}`);
    }
    return;
  }
  // No git command writes into the file, so nothing tells whose change that was.
  const isInPlace = now!.identity !== null && now!.identity === span.config.identity;
  const ours = changed.filter((setting) =>
    BREAKS_CHECKOUT.test(setting.key) || (span.kind === "setup" && setting.key === "core.hookspath") ||
    (!isUpkeep(setting) && (isInPlace || isMadeBy(runs, setting))) ||
    setting.after.some((value) => span.worktree && value.includes(span.worktree))
  ).filter(({ key }) => !isUrgent || BREAKS_CHECKOUT.test(key));
  const undone = span.kind === "call" ? ours.filter(({ key }) => BREAKS_CHECKOUT.test(key)) : ours;
  for (const setting of ours.filter((each) => !undone.includes(each))) {
    const how = setting.before.length > 0 ? "changed. To restore it" : "is new. To remove it";
    say(task, span, `The git setting ${shellWord(setting.key)} ${how}: ${undoCommand(setting)}`);
  }
  if (undone.length === 0) return;
  const hooksPath = undone.find(({ key, before }) => key === "core.hookspath" && before.length === 0);
  if (hooksPath && span.kind === "setup" && span.worktree) {
    keepHooksPath(span.worktree, hooksPath.after.at(-1)!);
  }
  const kept = isInPlace ? await keepAside() : "";
  if (undone.length < changed.length || !restoreConfigFile(path, span.config, now)) {
    for (const setting of undone) await undoSetting(git, path, setting);
  }
  const keys = capped(undone.map(({ key }) => key), 6).join(", ");
  if (isInPlace || span.kind === "call") {
    say(task, span, `git's config changed, and is put back: ${keys}.${kept}`);
  } else mention(task, span, `git's config: ${keys}`);
}

async function putHooksBack(task: Task, span: Span, runs: GitRun[]): Promise<void> {
  const changes = hooksChanged(span.hooks, readHooks(span.hookPlaces))
    .filter(({ before, after }) => isKept(before) && isKept(after))
    .filter(({ before, after }) => !WELCOME_HOOK.test(textOf(after)) || WELCOME_HOOK.test(textOf(before)));
  if (changes.length === 0) return;
  // From a linked worktree, a program has to ask git where the hooks are.
  const isSurelyOurs = span.kind === "setup" ||
    runs.some(({ verb, words }) => verb === "rev-parse" && words.some((word) => FINDS_HOOKS.test(word))) ||
    changes.some(({ after }) => span.worktree && textOf(after).includes(span.worktree));
  const names = (some: HookChange[]) => capped(some.map(({ path }) => basename(path)), 6).join(", ");
  const isSample = ({ path }: HookChange) => path.endsWith(".sample");
  const left = changes.filter((change) => !isSurelyOurs && !change.before && !isSample(change));
  const undone = changes.filter((change) => !left.includes(change));
  const news = left[0] && `New git hooks are in ${dirname(left[0].path)}: ${names(left)}.`;
  // Two spans that overlap see the same ones.
  if (news && !task.state.notices.some(({ text }) => text.endsWith(news))) say(task, span, news);

  const displaced = undone.filter((change) => change.after && !isSample(change));
  const folder = await placeFor(task, span, displaced);
  for (const { path, after } of displaced) {
    writeHook(`${folder}/${basename(path)}`, after!);
    const isInstalled = span.kind === "setup" && dirname(path) === `${span.commonDir}/hooks`;
    if (isInstalled && span.worktree) keepHook(span.worktree, basename(path), after!);
  }
  // First, since a new link may stand where a folder of hooks was.
  for (const { path, before } of undone) if (!before) remove(path);
  for (const { path, before } of undone) if (before) writeHook(path, before);
  const shown = undone.filter((change) => !isSample(change));
  if (shown.length === 0) return;
  const kept = displaced.length > 0 ? ` The other versions are in ${folder}` : "";
  if (isSurelyOurs && span.kind !== "call") mention(task, span, `git's hooks: ${names(shown)}.${kept}`);
  else say(task, span, `git's hooks changed, and are put back: ${names(shown)}.${kept}`);
}

/**
 * `runs` are the git commands that ran under the span, in any repository. If there is a `later`, it is given all that
 * can wait.
 */
export async function closeSpan(
  task: Task,
  git: Git,
  span: Span,
  runs: GitRun[],
  later?: (putBack: () => Promise<void>) => void,
): Promise<void> {
  if (span.confined) return;
  const places = Map.groupBy(runs, ({ worktree }) => worktree);
  const here = [...places].flatMap(([worktree, some]) =>
    !worktree || (exists(worktree) && checkoutsAround(worktree).next().value?.commonDir === span.commonDir)
      ? some
      : []
  );
  const putBack = async () => {
    await putConfigBack(task, git, span, runs);
    await putHooksBack(task, span, here);
  };
  await (later ? putConfigBack(task, git, span, runs, true) : putBack());
  later?.(putBack);
  // A commit of oah's in the user's own checkout only adds to its branch.
  const others = here.filter(({ verb }) => span.kind !== "commit" || !/^(commit|rebase|reset)$/.test(verb));
  for (const loss of await refsLostSince(git, span.refs, others, span.worktree)) say(task, span, loss);
}
