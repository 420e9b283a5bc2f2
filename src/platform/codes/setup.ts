import { entry } from "./entry.ts";

// deno-fmt-ignore
export const setup = {
  OAH_INIT_INCOMPLETE: entry(1, "An option of `init` could not be set up. The others were.", "Do what the lines say and run oah init again, or leave that option out with its --without flag."),
  OAH_ALREADY_SHARED: entry(1, "`init --private` was asked for where git already has oah's settings.", "To use the project's settings in this clone: oah init"),
  OAH_TRIAL_FAILED: entry(1, "A set-up command failed in `init`'s trial, so no task could start. oah's files were written.", "Correct the cause, or [worktree] setup in .oah/config.toml, then: oah init --try"),
  OAH_TEMPLATE_INVALID: entry(1, "The project's packet template lacks something that a packet needs.", "Correct or remove .oah/templates/packet.md, then run the command again."),
  OAH_SETUP_DECLINED: entry(1, "You said no, or left a question.", "Run the command again when you want it."),
  OAH_TOOL_INSTALL_FAILED: entry(69, "A maker's install command failed.", "Run that command yourself, then: oah doctor"),
  OAH_DOCTOR_FAILED: entry(1, "Something that oah requires is missing or broken.", "Apply the fixes that it lists, then: oah doctor"),
  OAH_UPDATE_BUSY: entry(1, "Another update is under way.", "oah update status"),
  OAH_UPDATE_DEFERRED: entry(1, "A task on this machine holds a lease or is running, so nothing was updated.", "When those tasks have finished: oah update"),
  OAH_UPDATE_FAILED: entry(1, "A tool could not be updated. The others were tried.", "Update it the way that you installed it, then: oah doctor"),
  OAH_UNINSTALL_UNCONFIRMED: entry(2, "`uninstall` has no terminal to ask on.", "oah uninstall --yes"),
  OAH_UNINSTALL_BUSY: entry(1, "A task holds a lease or is running, so nothing was removed.", "Finish, cancel or release those tasks, then run the command again."),
  OAH_UNINSTALL_INCOMPLETE: entry(1, "A part of oah's could not be removed. The others were.", "Do what the lines say, then run the command again."),
  OAH_BLOCK_BROKEN: entry(1, "A marker line of one of oah's blocks is missing, doubled or out of order.", "Leave one BEGIN line above one END line, or remove both; then run the command again."),
  OAH_SETTINGS_INVALID: entry(1, "A settings file does not parse, or has another shape than its program expects. oah has not changed it.", "Correct that line, then run the command again."),
  OAH_LINK_OUTSIDE: entry(1, "A file that oah would change is a link to somewhere outside the project.", "If you made that link, run the command again with --force."),
  OAH_LOCAL_FILE_TRACKED: entry(1, "A file that would hold paths of this machine is committed.", "git rm --cached FILE, then run the command again."),
  OAH_JOURNAL_INVALID: entry(69, "The record of what oah added to your files is damaged.", "Move that file aside. oah then finds its parts by their marks."),
};
