import { entry } from "./entry.ts";

// deno-fmt-ignore
export const setup = {
  OAH_BLOCK_BROKEN: entry(1, "A marker line of one of oah's blocks is missing, doubled or out of order.", "Leave one BEGIN line above one END line, or remove both; then run the command again."),
  OAH_SETTINGS_INVALID: entry(1, "A settings file does not parse, or has another shape than its program expects. oah has not changed it.", "Correct that line, then run the command again."),
  OAH_LINK_OUTSIDE: entry(1, "A file that oah would change is a link to somewhere outside the project.", "If you made that link, run the command again with --force."),
  OAH_LOCAL_FILE_TRACKED: entry(1, "A file that would hold paths of this machine is committed.", "git rm --cached FILE, then run the command again."),
  OAH_JOURNAL_INVALID: entry(69, "The record of what oah added to your files is damaged.", "Move that file aside. oah then finds its parts by their marks."),
};
