import { entry } from "./entry.ts";

// deno-fmt-ignore
export const editing = {
  OAH_PATH_OUTSIDE: entry(1, "A path leads out of the worktree, also through a link, or into git's own files.", "Name a file in this worktree."),
  OAH_FILE_NOT_TEXT: entry(1, "The file is binary, or is not UTF-8.", "Convert it to UTF-8, or change it with a tool for its format."),
  OAH_FILE_EXISTS: entry(1, "`hashline_write` makes new files only.", "Read the file with hashline_read, then change it with hashline_edit."),
  OAH_FILE_BUSY: entry(1, "Another process kept writing the file. Nothing was written.", "Send the same edits again."),
  OAH_EDIT_INVALID: entry(1, "The edits are not JSON of the right shape, or they overlap. Nothing was written.", `Send an array such as [{"op":"replace","from":"12#WS","to":"14#KT","lines":["new"]},{"op":"insert","after":"20#PM","lines":["x"]}]`),
  OAH_EDIT_STALE: entry(1, "An edit names lines that have changed, or that its rev did not show. Nothing was written.", "Check the current lines that are shown, then send the whole batch again with their rev and tags."),
  OAH_REV_UNKNOWN: entry(1, "No snapshot of this file has that rev: it is mistyped, another file's, or pruned. Nothing was written.", "Read the file again, and use the rev and tags of that read."),
  OAH_EDIT_PLACEHOLDER: entry(1, "The new text holds a placeholder in place of code, which a lesson of this repository forbids. Nothing was written.", "Write the code out in full, and send it again."),
  OAH_SLIP_REPAIRED: entry(0, "Taken literally, an edit could only have been a slip, so oah wrote what it meant.", "Check the lines in the reply."),
  OAH_SLIP_SUSPECTED: entry(0, "An edit looks like a slip, but a correct one could look the same, so it was written as sent.", "Check the lines in the reply, and edit again if they are wrong."),
  OAH_PLACEHOLDER_WRITTEN: entry(0, "The new text holds a comment that stands in for code.", "Write the code out in full."),
  OAH_EDIT_NOTE: entry(0, "An edit was relocated, changed nothing, or touched a path that another worktree has leased.", "Check the lines in the reply."),
};
