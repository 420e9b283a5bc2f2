import { isAbsolute, relative } from "pathe";
import { checked, insist, type Refusal, refuse } from "../platform/errors.ts";
import { stat } from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import { isWithin } from "../platform/paths.ts";
import { contentOf, editPart } from "../platform/settings_edit/edit.ts";
import { isSamePart, readJournal, type SettingsChange } from "../platform/settings_edit/journal.ts";
import { isAsRecorded, mendFor, recordOf, takeBack } from "../platform/settings_edit/mend.ts";
import { isTable, withLineEnd } from "../platform/settings_edit/part.ts";
import { realPath } from "../platform/site.ts";
import { unique } from "../platform/text.ts";
import { isGlobal, isInProject, isProject, journalFolder, SetupDraft, type SetupTarget } from "./draft.ts";
import { layoutOf } from "./layout.ts";

// Every write to a user's file is described as a `Change`, and planned, shown, made and undone here.

/**
 * `outdated` is oah's own part in another form. `edited` is a whole file that differs and is not as oah
 * left it: it stays unless forced. `blocked` comes with its `problem`.
 */
type State = "missing" | "current" | "outdated" | "edited" | "blocked";

export interface Planned {
  change: SettingsChange;
  /** As it was found. */
  state: State;
  action: "add" | "update" | "remove" | "keep";
  global: boolean;
  problem: Refusal | null;
}

export interface ChangeOptions {
  /** Replace or remove edited files too, and follow a link that leaves the project. */
  force?: boolean;
  dryRun?: boolean;
}

async function stateOf(draft: SetupDraft, change: SettingsChange): Promise<State> {
  const { text } = draft.file(change.path);
  const { found } = editPart(text, change, change.path);
  if (found === "missing") return found;
  if (change.kind !== "file") return found === "current" ? found : "outdated";
  if (change.keep) return "current";
  if (found === "current") {
    const mode = draft.place.platform === "windows" ? null : stat(draft.fullPath(change.path))?.mode;
    return change.executable && mode && !(mode & 0o100) ? "outdated" : found;
  }
  const written = draft.journal(change).changes.find((each) => isSamePart(each, change));
  return await isAsRecorded(written, text!) || (change.mark && text!.includes(change.mark))
    ? "outdated"
    : "edited";
}

/** Marks a file in which oah's part is about to go, and is neither as oah would write it nor as oah left it. */
async function noteEdits(draft: SetupDraft, change: SettingsChange): Promise<void> {
  const { place } = draft;
  const file = draft.file(change.path);
  // The draft's text, which no longer has the other parts that oah added to a file of its own.
  const { before, text } = file;
  const foundAs = (part: SettingsChange) => editPart(text, part, part.path).found;
  if (before === null || text === null || foundAs(change) !== "different") return;
  const written = draft.journal(change).changes.find((each) => isSamePart(each, change));
  const isAsLeft = written?.kind === "file"
    ? await isAsRecorded(written, text)
    : written && foundAs(written) === "current";
  if (isAsLeft) return;
  // A clone has no record of what an earlier oah wrote, but git has that version.
  const committed = isProject(place) && !isAbsolute(change.path)
    ? await place.git.show("HEAD", change.path)
    : null;
  if (committed === null || contentOf(committed) !== contentOf(before)) file.losesEdits = true;
}

async function put(draft: SetupDraft, wanted: SettingsChange, state: State): Promise<void> {
  const { place } = draft;
  const isFormatted = isProject(place) && !isAbsolute(wanted.path) && /\.(md|json|toml)$/.test(wanted.path);
  const layout = isFormatted ? layoutOf(place.root, wanted.path) : undefined;
  const change = wanted.kind === "entry" || wanted.kind === "item" ? { ...wanted, layout } : wanted;
  await noteEdits(draft, change);
  const [file, journal] = [draft.file(change.path), draft.journal(change)];
  const edited = editPart(file.text, change, change.path).put();
  const after = file.text === null && layout?.lineEnd === "\r\n"
    ? withLineEnd(edited, layout.lineEnd)
    : edited;
  const known = journal.changes.findIndex((each) => isSamePart(each, change));
  // What oah replaced of someone else's comes back too. A table is not copied, since it may hold a key.
  const isOthers = known < 0 && (state === "edited" || (change.kind === "entry" && !isTable(change.value)));
  if (state === "missing" || isOthers) {
    const mend = await mendFor(change, file.text, after);
    if (mend) journal.mends.push(mend);
  }
  journal.changes[known < 0 ? journal.changes.length : known] = await recordOf(change);
  draft.noteNewFolders(change);
  Object.assign(file, { text: after, executable: change.kind === "file" && change.executable });
}

async function take(draft: SetupDraft, change: SettingsChange): Promise<void> {
  await noteEdits(draft, change);
  const [file, journal] = [draft.file(change.path), draft.journal(change)];
  file.text = await takeBack(journal, change, file.text);
}

function forget(draft: SetupDraft, change: SettingsChange): void {
  const journal = draft.journal(change);
  journal.changes = journal.changes.filter((each) => !isSamePart(each, change));
  if (journal.changes.some(({ path }) => path === change.path)) return;
  journal.mends = journal.mends.filter(({ path }) => path !== change.path);
}

const EXCLUDED = { kind: "block", begin: "# OAH:LOCAL:BEGIN", end: "# OAH:LOCAL:END" } as const;

/** Has git pass over the files that hold machine paths, in the list that is never committed itself. */
async function excludeLocalFiles(draft: SetupDraft): Promise<void> {
  if (!isProject(draft.place)) return;
  const path = `${draft.place.commonDir}/info/exclude`;
  const { changes } = draft.journal({ path });
  const local = unique(
    changes.filter((each) => each.local && !isAbsolute(each.path)).map((each) => each.path),
  );
  const text = local.map((each) => `/${each.replace(/[\\*?[]/g, "\\$&")}`).join("\n");
  const change: SettingsChange = {
    ...EXCLUDED,
    path,
    text,
    about: "files with machine paths stay out of commits",
  };
  if (local.length > 0) {
    const state = await stateOf(draft, change);
    if (state !== "current") await put(draft, change, state);
  } else if (changes.some((each) => isSamePart(each, change))) {
    await take(draft, change);
    forget(draft, change);
  }
}

async function trackedAmong(place: SetupTarget, changes: readonly SettingsChange[]): Promise<string[]> {
  const paths = changes.filter((each) => each.local && !isAbsolute(each.path)).map((each) => each.path);
  if (paths.length === 0 || !isProject(place)) return [];
  return splitNul(await place.git.run(["--literal-pathspecs", "ls-files", "-z", "--", ...paths]));
}

/** A checkout may come from anyone, and so may its links. */
function refuseEscape(draft: SetupDraft, { path }: SettingsChange, force?: boolean): void {
  const real = realPath(draft.fullPath(path));
  if (force || isAbsolute(path) || isInProject(draft.place, real)) return;
  refuse("OAH_LINK_OUTSIDE", `${path} leads out of the project, to ${real}.`);
}

async function walk(
  place: SetupTarget,
  changes: readonly SettingsChange[],
  dryRun: boolean | undefined,
  act: (draft: SetupDraft, change: SettingsChange) => Promise<Pick<Planned, "state" | "action">>,
): Promise<Planned[]> {
  const draft = new SetupDraft(place);
  const planned: Planned[] = [];
  for (const change of changes) {
    const { value, problem } = await checked(() => act(draft, change));
    planned.push({
      change,
      state: "blocked",
      action: "keep",
      ...value,
      global: isGlobal(place, change),
      problem,
    });
  }
  if (dryRun) return planned;
  for (const { problem } of planned) insist(problem);
  await excludeLocalFiles(draft);
  draft.save();
  return planned;
}

/** Writes what is missing or outdated: all of it, or with a refusal none. A dry run refuses nothing. */
export async function applyChanges(
  place: SetupTarget,
  changes: readonly SettingsChange[],
  { force, dryRun }: ChangeOptions = {},
): Promise<Planned[]> {
  const tracked = await trackedAmong(place, changes);
  return await walk(place, changes, dryRun, async (draft, change) => {
    const found = await stateOf(draft, change);
    const record = draft.journal(change).changes.find((each) => isSamePart(each, change));
    // The project has turned private, and git has yet to be told of this file.
    const isShown = change.local && record && !record.local && !tracked.includes(change.path);
    const state = found === "current" && isShown ? "outdated" : found;
    if (state === "current" || (state === "edited" && !force)) return { state, action: "keep" };
    refuseEscape(draft, change, force);
    if (change.local && tracked.includes(change.path)) {
      refuse(
        "OAH_LOCAL_FILE_TRACKED",
        `${change.path} is committed, and oah's part would hold machine paths.`,
      );
    }
    await put(draft, change, state);
    return { state, action: state === "missing" ? "add" : "update" };
  });
}

/** What `applyChanges` would do, which is also the status of each change. */
export const planChanges = (
  place: SetupTarget,
  changes: readonly SettingsChange[],
  force = false,
): Promise<Planned[]> => applyChanges(place, changes, { force, dryRun: true });

/** Takes oah's parts out. A file that nobody has touched since gets its earlier bytes back. */
export function undoChanges(
  place: SetupTarget,
  changes: readonly SettingsChange[],
  { force, dryRun }: ChangeOptions = {},
): Promise<Planned[]> {
  return walk(place, changes.toReversed(), dryRun, async (draft, change) => {
    const state = await stateOf(draft, change);
    const stays = state === "missing" || (state === "edited" && !force) ||
      (change.kind === "file" && change.keep);
    if (!stays) {
      const isOnRecord = draft.journal(change).changes.some((each) => isSamePart(each, change));
      refuseEscape(draft, change, force || isOnRecord);
      await take(draft, change);
      if (!isOnRecord) draft.pruneAbove(change);
    }
    forget(draft, change);
    return { state, action: stays ? "keep" : "remove" };
  });
}

/** What oah has written here, oldest first. These serve to undo, not to apply: whole files lack their text. */
export const recordedChanges = (place: SetupTarget, global = false): SettingsChange[] =>
  readJournal(journalFolder(place, global)).changes.filter((each) =>
    each.kind !== "block" || each.begin !== EXCLUDED.begin
  );

const VERBS = {
  file: { add: ["write", "Wrote"], update: ["update", "Updated"], remove: ["remove", "Removed"] },
  part: {
    add: ["add to", "Added to"],
    update: ["update", "Updated"],
    remove: ["remove from", "Removed from"],
  },
} as const;

/** One line for each file and action. */
export function describeChanges(
  place: SetupTarget,
  planned: readonly Planned[],
  tense: "Would" | "Will" | "Did",
): string[] {
  const lineOf = ({ change, action, state, global, problem }: Planned): [string, string | null] => {
    const isInside = isProject(place) && isWithin(place.root, change.path);
    const name = (global ? "[global] " : "") + (isInside ? relative(place.root, change.path) : change.path);
    if (problem) return [`Cannot change ${name}`, problem.message];
    if (state === "edited" && action === "keep") return [`Kept ${name}, which differs from oah's`, null];
    if (action === "keep") return [state === "missing" ? "" : `Kept ${name} as it is`, null];
    const [planned, done] = VERBS[change.kind === "file" ? "file" : "part"][action];
    return [`${tense === "Did" ? done : `${tense} ${planned}`} ${name}`, change.about];
  };
  const touched = new Set(planned.filter(({ action }) => action !== "keep").map(({ change }) => change.path));
  const shown = planned.filter((each) =>
    each.action !== "keep" || each.problem || !touched.has(each.change.path)
  );
  return [...Map.groupBy(shown.map(lineOf), ([head]) => head)].filter(([head]) => head).map(
    ([head, lines]) => {
      const abouts = unique(lines.flatMap(([, about]) => about ?? []));
      return abouts.length > 0 ? `${head}: ${abouts.join("; ")}` : head;
    },
  );
}
