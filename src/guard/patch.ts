import type { FileEdit } from "./caller.ts";

const HOW = { Add: "whole", Update: "part", Delete: "other" } as const;

/** Every path of a patch. Codex takes a header with space around it, except among the lines of an update. */
export function editsInPatch(patch: string): FileEdit[] {
  const edits: FileEdit[] = [];
  let edit: FileEdit | undefined;
  let isInHunk = false;
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, path]: (string | undefined)[] =
      /^\*\*\* (?:(Add|Update|Delete) File|Move to): (.+)/s.exec(isInHunk ? line : line.trimStart()) ?? [];
    if (path) {
      edits.push({
        path: path.trim(),
        how: verb ? HOW[verb as keyof typeof HOW] : "other",
        added: "",
        removed: "",
      });
      if (verb) edit = edits.at(-1);
      // hashline cannot move a file.
      else if (edit) edit.how = "other";
      isInHunk = verb !== "Add" && verb !== "Delete";
    } else if (edit && line.startsWith("+")) edit.added += `${line.slice(1)}\n`;
    else if (edit && /^[- ]/.test(line)) edit.removed += `${line.slice(1)}\n`;
  }
  return edits;
}
