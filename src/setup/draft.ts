import { dirname, isAbsolute, relative, resolve } from "pathe";
import { ASIDE_FOLDER, asideMessage, folderFor, putAside, SETUP_SHELF } from "../platform/aside.ts";
import type { Context } from "../platform/context.ts";
import { exists, listFolder, lstat } from "../platform/files.ts";
import { dataFolder, isWithin } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import {
  type Journal,
  readJournal,
  type SettingsChange,
  writeJournal,
} from "../platform/settings_edit/journal.ts";
import { readExactly, writeExactly } from "../platform/settings_edit/user_file.ts";
import { realPath } from "../platform/site.ts";

/** Outside a repository there are only global changes. */
export type SetupTarget = Session | Context;

export const isProject = (place: SetupTarget): place is Session => "commonDir" in place;

export function isInProject(place: SetupTarget, path: string): boolean {
  return isProject(place) &&
    [place.root, place.commonDir].some((top) => isWithin(top, path) || isWithin(realPath(top), path));
}

export const isGlobal = (place: SetupTarget, { path }: Pick<SettingsChange, "path">): boolean =>
  isAbsolute(path) && !isInProject(place, path);

export const journalFolder = (place: SetupTarget, global: boolean): string =>
  global || !isProject(place) ? dataFolder(place) : place.stateDir;

interface DraftFile {
  before: string | null;
  text: string | null;
  executable?: boolean;
  /** Somebody's own text in it is replaced or removed. */
  losesEdits?: boolean;
}

/** Files and journals as they would be. Nothing is written before `save`, so a refusal leaves no half. */
export class SetupDraft {
  /** By real path, since one file may be a link to another. */
  readonly #files = new Map<string, DraftFile>();
  readonly #journals = new Map<string, { before: string; journal: Journal }>();
  readonly #spareFolders: string[] = [];

  constructor(readonly place: SetupTarget) {}

  fullPath(path: string): string {
    return resolve(isProject(this.place) ? this.place.root : this.place.cwd, path);
  }

  file(path: string): DraftFile {
    const real = realPath(this.fullPath(path));
    if (!this.#files.has(real)) {
      const before = readExactly(real, path);
      this.#files.set(real, { before, text: before });
    }
    return this.#files.get(real)!;
  }

  journal(change: Pick<SettingsChange, "path">): Journal {
    const folder = journalFolder(this.place, isGlobal(this.place, change));
    if (!this.#journals.has(folder)) {
      const journal = readJournal(folder);
      this.#journals.set(folder, { before: JSON.stringify(journal), journal });
    }
    return this.#journals.get(folder)!.journal;
  }

  noteNewFolders(change: SettingsChange): void {
    const { folders } = this.journal(change);
    for (let folder = dirname(change.path); !exists(this.fullPath(folder)); folder = dirname(folder)) {
      if (folder === dirname(folder)) return;
      if (!folders.includes(folder)) folders.push(folder);
    }
  }

  /** For a file that came with a clone, in which git made the folders for its sake. */
  pruneAbove(change: SettingsChange): void {
    if (isAbsolute(change.path)) return;
    for (let folder = dirname(change.path); folder !== "."; folder = dirname(folder)) {
      this.#spareFolders.push(folder);
    }
  }

  /** A write that fails puts back the ones before it. */
  save(): void {
    this.#keepEdited();
    const undo: (() => void)[] = [];
    try {
      // First, so that whatever a crash leaves is on record.
      for (const [folder, { before, journal }] of this.#journals) {
        if (JSON.stringify(journal) === before) continue;
        writeJournal(folder, journal);
        undo.push(() => writeJournal(folder, JSON.parse(before)));
      }
      for (const [path, { before, text, executable }] of this.#files) {
        if (text === before && !executable) continue;
        writeExactly(path, text, executable, this.place.platform);
        undo.push(() => writeExactly(path, before));
      }
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw error;
    } finally {
      this.#pruneFolders();
    }
  }

  #keepEdited(): void {
    const { place } = this;
    const edited = [...this.#files].filter(([, { losesEdits, before, text }]) =>
      losesEdits && text !== before
    );
    const top = isProject(place) ? realPath(place.root) : null;
    const byRoot = Map.groupBy(
      edited.map(([path]) => path),
      (path) => top && isWithin(top, path) ? top : dirname(path),
    );
    for (const [root, files] of byRoot) {
      const shelf = `${journalFolder(place, !isInProject(place, root))}/${ASIDE_FOLDER}/${SETUP_SHELF}`;
      const paths = files.map((path) => relative(root, path));
      const folder = folderFor(shelf, root, paths);
      putAside(folder, root, paths, "copy");
      const text = asideMessage(`Your earlier version, from ${root}`, paths, folder);
      place.report({ kind: "notice", code: "OAH_SET_ASIDE", text });
    }
  }

  #pruneFolders(): void {
    const made = [...this.#journals.values()].flatMap(({ journal }) => journal.folders);
    for (
      const folder of [...made, ...this.#spareFolders].map((each) => this.fullPath(each)).sort().reverse()
    ) {
      if (lstat(folder)?.isDirectory && listFolder(folder).length === 0) Deno.removeSync(folder);
    }
  }
}
