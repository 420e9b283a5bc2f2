// Other texts for files that `init` has written, after which oah still knows its parts in them as its own.
import { editPart } from "../platform/settings_edit/edit.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { isAsRecorded, recordOf } from "../platform/settings_edit/mend.ts";
import { withLineEnd } from "../platform/settings_edit/part.ts";
import { SetupDraft } from "./draft.ts";

/** The text of a file without those of its `changes` that are only parts of it. */
export const withoutParts = (text: string | null, changes: SettingsChange[]): string | null =>
  changes.filter(({ kind }) => kind !== "file")
    .reduceRight((rest, part) => editPart(rest, part, part.path).take(), text);

export async function rewrite(session: Session, path: string, text: string): Promise<void> {
  const draft = new SetupDraft(session);
  const [file, { changes }] = [draft.file(path), draft.journal({ path })];
  const own = changes.filter((each) => each.path === path);
  for (const record of own) {
    const at = changes.indexOf(record);
    // A file that the user has edited stays theirs.
    if (record.kind === "file" && await isAsRecorded(record, withoutParts(file.text, own) ?? "")) {
      changes[at] = await recordOf({ ...record, text: withoutParts(text, own) ?? "" });
    } else if (record.kind === "block" && editPart(text, record, path).found === "current") {
      const inner = text.slice(text.indexOf(record.begin) + record.begin.length, text.indexOf(record.end));
      changes[at] = { ...record, text: withLineEnd(inner, "\n").trim() };
    }
  }
  file.text = text;
  draft.save();
}
