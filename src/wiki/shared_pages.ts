// The index and the log, which people edit too. oah adds lines to them, and leaves every other byte as it is.
import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { lockBlocking } from "../platform/locks.ts";
import { outboxOf } from "../platform/outbox.ts";
import { readExactly } from "../platform/settings_edit/user_file.ts";
import { gitFolder } from "../platform/snapshot.ts";
import { placeOf, type Wiki } from "./pages.ts";

/** Far above the size at which a rollover is due, so that a log which grew on can still be rolled over. */
const MAX_MIB = 32;

/** With its byte order mark and line ends; null where there is no such file. */
export function readShared(wiki: Wiki, path: string): string | null {
  return readExactly(placeOf(wiki, path), path, MAX_MIB);
}

export const withLineEndsOf = (page: string, text: string): string =>
  page.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;

/** In the worktree's own git folder, where no commit or `git clean` reaches it. */
export const journalFile = ({ session }: Wiki): string => `${gitFolder(session.root)}/oah-wiki-rollover.json`;

/** A worker is alone in its worktree, and cannot write the shared lock. */
export const lockWiki = ({ session }: Wiki): Disposable =>
  lockBlocking(`${outboxOf(session) ?? session.stateDir}/locks/wiki.lock`);

export function refuseIfInterrupted(wiki: Wiki): void {
  if (exists(journalFile(wiki))) {
    refuse("OAH_WIKI_RECOVERY_PENDING", "A rollover of the log was interrupted.");
  }
}

/** Runs `change` with no other oah writing to the wiki. */
export function changeWiki<T>(wiki: Wiki, change: () => T): T {
  using _lock = lockWiki(wiki);
  refuseIfInterrupted(wiki);
  return change();
}
