// Puts skills where the engines look for them, so that interactive sessions have them too.
import { basename, dirname } from "pathe";
import { oah } from "../platform/advice.ts";
import { checked, insist, type Refusal, refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { suggestion } from "../platform/schema.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { capped, unique } from "../platform/text.ts";
import { SKILL_FOLDERS } from "../skills/committed.ts";
import { type Fetched, fetchSkills, parseSource, type SkillSource } from "../skills/fetch.ts";
import { foldersWith, userFolders } from "../skills/find.ts";
import { OWN_SKILLS } from "../skills/own.ts";
import { changedBetween, installedFiles, type Pin, PIN_FILE, pinOf, readPin } from "../skills/pin.ts";
import { SKILL_FILE } from "../skills/skill.ts";
import { applyChanges, type ChangeOptions, type Planned, undoChanges } from "./changes.ts";
import { isProject, SetupDraft, type SetupTarget } from "./draft.ts";
import { laidOut } from "./prose.ts";

export interface Where {
  /** In the home folder, for all of the user's projects. */
  global?: boolean;
  /** Both engines, unless one is named. */
  target?: "claude" | "codex";
}

export interface SkillUpdate {
  name: string;
  from: string | null;
  to: string | null;
  /** `available`: the source has moved on, and the pin has not. */
  result: "current" | "available" | "updated" | "failed";
  changed: string[];
  cautions: string[];
  problem: Refusal | null;
}

/** Named as a change names its file: from the checkout, or absolute. */
function parentsOf(place: SetupTarget, { global, target }: Where): string[] {
  const [claude, codex] = global || !isProject(place) ? userFolders(place.env) : SKILL_FOLDERS;
  return target ? [{ claude, codex }[target]] : [claude, codex];
}

const full = (place: SetupTarget, path: string): string => new SetupDraft(place).fullPath(path);
const file = (path: string, text: string, about: string): SettingsChange => ({
  kind: "file",
  path,
  text,
  about,
});

/** oah's own skills. Workers get them without this. */
export function ownSkillChanges(
  place: SetupTarget,
  where: Where = {},
  names = [...OWN_SKILLS.keys()],
): SettingsChange[] {
  return names.flatMap((name) => {
    const text = OWN_SKILLS.get(name) ??
      refuse("OAH_SKILL_NOT_FOUND", `oah has no skill ${name}.${suggestion(name, [...OWN_SKILLS.keys()])}`, {
        next: oah`skills install NAME --from ADDRESS`.after("oah skills list, or for another's skill:"),
      });
    const copies = parentsOf(place, where).map((parent) =>
      file(`${parent}/${name}/${SKILL_FILE}`, text, "a skill")
    );
    return isProject(place) && !where.global ? laidOut(place.root, copies) : copies;
  });
}

/** Each third party's skill, with the folders that hold it. */
function pinnedSkills(place: SetupTarget, where: Where): Map<string, string[]> {
  const folders = parentsOf(place, where).flatMap((parent) =>
    foldersWith(full(place, parent), PIN_FILE).map((folder) => `${parent}/${basename(folder)}`)
  );
  return Map.groupBy(folders, (folder) => basename(folder));
}

function installedOwn(place: SetupTarget, where: Where, names?: string[]): SettingsChange[] {
  return ownSkillChanges(place, where, names?.filter((name) => OWN_SKILLS.has(name))).filter(({ path }) =>
    exists(full(place, path)) && !exists(full(place, `${dirname(path)}/${PIN_FILE}`))
  );
}

function refuseToReplace(what: string, details: string[] = []): never {
  refuse("OAH_SKILL_EDITED", `${what} Nothing was changed.`, { details: capped(details) });
}

/** The files of the pinned skill in a folder, as they are now. Edits to them stop everything, unless forced. */
async function presentFiles(place: SetupTarget, folder: string, force?: boolean): Promise<SettingsChange[]> {
  const pin = readPin(full(place, folder));
  const files = pin ? await installedFiles(full(place, folder), pin) : [];
  const edited = files.filter((each) => each.edited).map(({ path }) => path);
  if (edited.length > 0 && !force) refuseToReplace(`${folder} has edits of yours.`, edited);
  return files.map(({ path, text }) => file(`${folder}/${path}`, text, "a skill"));
}

/** Puts a commit's files in the place of whatever earlier commit's are in these folders. */
async function putFetched(
  place: SetupTarget,
  wanted: [string, Fetched][],
  options: ChangeOptions,
): Promise<Planned[]> {
  const [old, fresh]: [SettingsChange[], SettingsChange[]] = [[], []];
  for (const [folder, skill] of wanted) {
    const isOthers = exists(full(place, `${folder}/${SKILL_FILE}`)) &&
      readPin(full(place, folder))?.url !== skill.url;
    if (isOthers && !options.force) refuseToReplace(`${folder} holds another skill of that name.`);
    old.push(...await presentFiles(place, folder, options.force));
    const pin = {
      path: PIN_FILE,
      text: `${JSON.stringify(await pinOf(skill), null, 2)}\n`,
      executable: false,
    };
    fresh.push(...[...skill.files, pin].map(({ path, text, executable }) => (
      { ...file(`${folder}/${path}`, text, "a skill"), executable }
    )));
  }
  const planned = await applyChanges(place, fresh, { ...options, dryRun: true });
  for (const { problem } of planned) insist(problem);
  const inTheWay = planned.filter(({ state, action, change }) =>
    state === "edited" && action === "keep" && !old.some(({ path }) => path === change.path)
  );
  if (inTheWay.length > 0) {
    refuseToReplace(
      "Files of yours are in the way.",
      inTheWay.map(({ change }) => change.path),
    );
  }
  if (options.dryRun) return planned;
  // Taken out first, since a teammate's clone has no record that oah wrote them.
  await undoChanges(place, old);
  return await applyChanges(place, fresh, options);
}

/** `names` is null for all that the source has. */
export async function installFrom(
  place: SetupTarget,
  source: SkillSource,
  names: string[] | null,
  options: Where & ChangeOptions,
): Promise<{ skills: Fetched[]; folders: string[] }> {
  const skills = await fetchSkills(place, source, names && unique(names));
  const wanted = skills.flatMap((skill) =>
    parentsOf(place, options).map((parent): [string, Fetched] => [`${parent}/${skill.name}`, skill])
  );
  await putFetched(place, wanted, options);
  return { skills, folders: wanted.map(([folder]) => folder) };
}

function requireInstalled(place: SetupTarget, where: Where, names: string[]): void {
  const installed = unique([
    ...pinnedSkills(place, where).keys(),
    ...installedOwn(place, where).map(({ path }) => basename(dirname(path))),
  ]);
  const missing = names.find((name) => !installed.includes(name));
  if (missing === undefined) return;
  const here = where.global ? "in your home folder" : "in this project";
  refuse(
    "OAH_SKILL_NOT_FOUND",
    `oah has installed no skill ${missing} ${here}.${suggestion(missing, installed)}`,
  );
}

async function updatePinned(
  place: SetupTarget,
  name: string,
  folders: string[],
  move: boolean,
  force?: boolean,
) {
  const pins = folders.map((folder) => readPin(full(place, folder))!);
  const [{ url, ref, commit }] = pins as [Pin];
  const [skill] = await fetchSkills(place, parseSource(place, url, ref), [name]) as [Fetched];
  const now = await pinOf(skill);
  const changed = unique(pins.flatMap((pin) => changedBetween(pin, now)));
  if (changed.length === 0) return { from: commit, to: commit, result: "current" } as const;
  if (move) await putFetched(place, folders.map((folder) => [folder, skill]), { force });
  return {
    from: commit,
    to: skill.commit,
    result: move ? "updated" : "available",
    changed,
    cautions: skill.cautions,
  } as const;
}

/** Refreshes oah's own skills. A third party's pin moves only where the user names the skill. */
export async function updateSkills(
  place: SetupTarget,
  names: string[],
  options: Where & ChangeOptions = {},
): Promise<{ own: Planned[]; pinned: SkillUpdate[] }> {
  requireInstalled(place, options, names);
  const own = await applyChanges(
    place,
    installedOwn(place, options, names.length > 0 ? names : undefined),
    options,
  );
  const pinned: SkillUpdate[] = [];
  for (const [name, folders] of pinnedSkills(place, options)) {
    if (names.length > 0 && !names.includes(name)) continue;
    const move = names.length > 0 && !options.dryRun;
    const { value, problem } = await checked(() => updatePinned(place, name, folders, move, options.force));
    place.signal.throwIfAborted();
    pinned.push({
      name,
      from: null,
      to: null,
      result: "failed",
      changed: [],
      cautions: [],
      ...value,
      problem,
    });
  }
  return { own, pinned };
}

export async function removeSkills(
  place: SetupTarget,
  names: string[],
  options: Where & ChangeOptions,
): Promise<Planned[]> {
  requireInstalled(place, options, names);
  const folders = names.flatMap((name) => pinnedSkills(place, options).get(name) ?? []);
  const theirs = await Promise.all(folders.map((folder) => presentFiles(place, folder, options.force)));
  return await undoChanges(place, [...installedOwn(place, options, names), ...theirs.flat()], options);
}
