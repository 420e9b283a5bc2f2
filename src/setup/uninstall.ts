import { snapshotFolder } from "../hashline/snapshots.ts";
import { refuseWorker } from "../loop/control.ts";
import { knownStateFolders } from "../loop/updates.ts";
import { ASIDE_FOLDER } from "../platform/aside.ts";
import type { Context } from "../platform/context.ts";
import { checked, type Refusal, refuse } from "../platform/errors.ts";
import { exists, listFolder, lstat, remove } from "../platform/files.ts";
import { isCorner, workFolder } from "../platform/layout.ts";
import {
  CHECKOUTS_FOLDER,
  CONFIG_FILE,
  dataFolder,
  SIBLINGS_FILE,
  SPARES_FOLDER,
  STANDING_FILE,
  TASKS_FOLDER,
} from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { isSamePart, type SettingsChange } from "../platform/settings_edit/journal.ts";
import { count } from "../platform/text.ts";
import { openTaskNames, Task } from "../task/task.ts";
import { keepAnswers } from "./answers.ts";
import { type Planned, recordedChanges, undoChanges } from "./changes.ts";
import { IGNORE_BLOCK, privateBlock, unignoredSecrets } from "./core_files.ts";
import type { SetupTarget } from "./draft.ts";
import { ABOUT } from "./engine_hooks.ts";
import { ABOUT_GIT } from "./git_hooks.ts";
import { programRemoval } from "./program.ts";
import type { Action } from "./step.ts";
import { partsOf, STEPS } from "./steps.ts";
import { unlazyRemoval } from "./unlazy.ts";
import { workIn, workOnMachine } from "./work.ts";

export interface Removal {
  planned: Planned[];
  /** What stays on purpose, one line each. */
  kept: string[];
  problems: Refusal[];
}

/** What oah keeps in the data folder, beside the folders of worktrees. All of it can be made again. */
const CACHES = ["models", "updates", "projects", "fetched", "scratch", "said", SPARES_FOLDER];
const STORE_FILES = [
  "state.db",
  "state.db-wal",
  "state.db-shm",
  "locks",
  "hooks",
  "address.json",
  SIBLINGS_FILE,
  "copied-paths",
  "impact.db",
];

function refuseIfBusy(work: string[]): void {
  if (work.length > 0) refuse("OAH_UNINSTALL_BUSY", "oah is still at work:", { details: work });
}

function removeWithin(folder: string, names: string[]): void {
  for (const name of names) remove(`${folder}/${name}`);
  if (lstat(folder)?.isDirectory && listFolder(folder).length === 0) remove(folder);
}

/** What is on record, and what is there by its marks alone, as in a teammate's clone. Hooks take themselves out. */
async function ownChanges(session: Session): Promise<SettingsChange[]> {
  const steps = Object.values(STEPS).filter(({ undo }) => !undo);
  const found = await Promise.all(steps.map((step) => checked(() => partsOf(session, step))));
  const known = [IGNORE_BLOCK, ...found.flatMap(({ value }) => value?.changes ?? [])];
  const hooks: string[] = [...Object.values(ABOUT), ABOUT_GIT];
  const recorded = recordedChanges(session).filter((change) =>
    !hooks.includes(change.about) && !isSamePart(change, privateBlock(session))
  );
  return [
    ...known.filter((change) => !recorded.some((each) => isSamePart(each, change))),
    ...recorded.map((change) => known.find((each) => isSamePart(each, change)) ?? change),
  ];
}

/** One file that cannot be edited does not keep oah's parts in the others. */
async function undoWhatCanBe(
  place: SetupTarget,
  changes: SettingsChange[],
  dryRun: boolean,
): Promise<Planned[]> {
  const planned = await undoChanges(place, changes, { dryRun: true });
  if (dryRun) return planned;
  const blocked = planned.filter(({ problem }) => problem);
  const clear = changes.filter((change) => !blocked.some((each) => each.change === change));
  return [...await undoChanges(place, clear), ...blocked];
}

function keptInProject(session: Session, planned: Planned[], hasHistory: boolean): string[] {
  const isLeft = (path: string) =>
    exists(`${session.root}/${path}`) &&
    !planned.some(({ change }) => change.path === path && change.kind === "file");
  const open = openTaskNames(session).map((name) => new Task(session, name).state);
  return [
    ...[CONFIG_FILE, STANDING_FILE, TASKS_FOLDER].filter(isLeft).map((path) => `Kept ${path}`),
    ...(hasHistory ? [`Kept the tasks' history in ${session.stateDir}`] : []),
    ...[`${session.stateDir}/${ASIDE_FOLDER}`].filter(exists).map((path) =>
      `Kept the files set aside in ${path}`
    ),
    ...open.map(({ name, worktree }) => `Kept the unlanded work of ${name} in ${worktree}`),
  ];
}

/** Takes out what oah added to one project. Tasks, the wiki and unlanded work stay. */
export async function uninstallProject(session: Session, dryRun: boolean): Promise<Removal> {
  refuseWorker(session);
  refuseIfBusy(workIn(session));
  const hooks = await checked(() => STEPS.hooks.undo!(session, dryRun));
  const planned = [
    ...hooks.value ?? [],
    ...await undoWhatCanBe(session, await ownChanges(session), dryRun),
    // It went in before the list of local files that shares its file, and so comes out after that.
    ...await undoWhatCanBe(session, [privateBlock(session)], dryRun),
  ];
  const hasHistory = (await checked(() => session.store.verify())).value !== 0;
  const kept = keptInProject(session, planned, hasHistory);
  if (!dryRun) {
    const hadEntries = planned.some(({ change, action }) =>
      change.kind === "block" && change.begin === IGNORE_BLOCK.begin && action === "remove"
    );
    const exposed = hadEntries ? await unignoredSecrets(session) : [];
    if (exposed.length > 0) kept.push(`Kept ${exposed.join(", ")}, which git no longer ignores`);
    keepAnswers(session, null);
    session.store.close();
    if (!hasHistory) removeWithin(session.stateDir, STORE_FILES);
  }
  return { planned, kept, problems: [hooks, ...planned].flatMap(({ problem }) => problem ?? []) };
}

/** What oah added outside any project. The program itself comes last. */
export async function planGlobalRemoval(context: Context): Promise<{ actions: Action[]; kept: string[] }> {
  refuseWorker(context);
  refuseIfBusy(await workOnMachine(context));
  const [folder, work] = [dataFolder(context), workFolder(context)];
  const folders = [...new Set([work, folder])];
  const byFile = Map.groupBy(recordedChanges(context, true), ({ path }) => path);
  const files = [...byFile].map(([path, changes]): Action => ({
    about: `Remove ${
      changes[0]!.kind === "file"
        ? `${path}, unless you have edited it`
        : `from ${path}: ${changes[0]!.about}`
    }`,
    run: () => undoChanges(context, changes),
  }));
  const inside = (each: string) => listFolder(each).map(({ name }) => `${each}/${name}`);
  const corners = inside(work).filter(isCorner);
  const caches = [
    ...CACHES.map((name) => `${folder}/${name}`),
    ...corners.flatMap((corner) => [`${corner}/${SPARES_FOLDER}`, `${corner}/${CHECKOUTS_FOLDER}`]),
    snapshotFolder(context.env),
  ].filter(exists);
  const clearing: Action = {
    about: `Remove oah's caches: ${caches.join(", ")}`,
    run() {
      caches.forEach(remove);
      for (const each of [...corners.flatMap(inside), ...corners, ...folders]) removeWithin(each, []);
    },
  };
  return {
    actions: [
      ...files,
      ...await unlazyRemoval(context),
      ...caches.length > 0 ? [clearing] : [],
      ...programRemoval(context),
    ],
    kept: [
      ...folders.flatMap((each) => {
        const { length } = inside(each).flatMap((corner) => listFolder(`${corner}/worktrees`));
        return length > 0
          ? `Kept ${count(length, "worktree")} in ${each}; oah clean removes landed ones`
          : [];
      }),
      ...[folder, ...folders.flatMap(inside)].map((each) => `${each}/${ASIDE_FOLDER}`)
        .filter(exists).map((path) => `Kept the files set aside in ${path}`),
      ...knownStateFolders(context).filter((each) => exists(`${each}/changes.json`))
        .map((each) => `Kept oah's parts in the project of ${each}; oah uninstall there removes them`),
    ],
  };
}
