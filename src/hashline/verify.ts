// Holds a batch against the snapshot that its rev names. The tags only address; the fingerprints decide.
import { refuse } from "../platform/errors.ts";
import { count } from "../platform/text.ts";
import type { Edit } from "./edits.ts";
import { commonStart, isSame, Relocator } from "./relocate.ts";
import { type LineChange, type LineRange, placesAfter, type TextFile } from "./text/text_file.ts";

export interface ShownFile {
  prints: Float64Array;
  /** 1 for each line that was shown under this rev, at this number. */
  shown: Uint8Array;
}

export interface EditCheck {
  /** Where the edit's lines are now, or, with a fault, where to look for them. */
  edit: Edit;
  shift: number;
  fault: string | null;
}

export const spanOf = ({ from, to }: LineRange): string =>
  to - from > 1 ? `lines ${from + 1}-${to}` : `line ${from + 1}`;

export function verify(edits: Edit[], { prints, shown }: ShownFile, file: TextFile): EditCheck[] {
  const relocator = isSame(prints, file.prints) ? null : new Relocator(prints, file.prints);
  return edits.map((edit) => {
    const faulty = (fault: string, place: LineRange = relocator?.guess(edit) ?? edit): EditCheck => (
      { edit: { ...edit, ...place }, shift: 0, fault: `Edit ${edit.number}: ${fault}.` }
    );
    if (edit.anchors.length === 0) {
      if (prints.length > 0) refuse("OAH_EDIT_INVALID", `Edit ${edit.number} needs "after" or "before".`);
      return file.count === 0 ? { edit, shift: 0, fault: null } : faulty("the file is no longer empty");
    }
    if (edit.to > prints.length) {
      return faulty(`this rev has only ${count(prints.length, "line")}`, {
        from: file.count - 1,
        to: file.count,
      });
    }
    const unseen = shown.subarray(edit.from, edit.to).indexOf(0);
    if (unseen >= 0) return faulty(`line ${edit.from + unseen + 1} was not shown under this rev`);
    const shift = relocator ? relocator.shiftOf(edit) : 0;
    if (shift === null) {
      return faulty(`${spanOf(edit)} changed since this rev, or could now be in two places`);
    }
    const moved = { ...edit, from: edit.from + shift, to: edit.to + shift };
    const wrong = edit.anchors.find(({ index, tag }) => file.tag(index + shift, index) !== tag);
    return wrong
      ? faulty(`${wrong.index + 1}#${wrong.tag} is not that line's tag under this rev`, moved)
      : { edit: moved, shift, fault: null };
  });
}

// A new rev vouches for what the reply shows, and for lines shown earlier whose number and text are as they
// were. Otherwise it would let the next edit overwrite a change that its author has never seen.

/** The lines of `file` that are still as the snapshot showed them. */
export function stillShown({ prints, shown }: ShownFile, file: TextFile): Uint8Array {
  const kept = new Uint8Array(file.count);
  const start = commonStart(prints, file.prints);
  kept.set(shown.subarray(0, start));
  if (start < file.count && prints.length === file.count) {
    const end = file.count - commonStart(prints.toReversed(), file.prints.toReversed());
    kept.set(shown.subarray(end), end);
  }
  return kept;
}

/** Of the lines in `shown`, those that `changes` neither replace nor move. */
export function shownAfter(shown: Uint8Array, changes: LineChange[], count: number): Uint8Array {
  const kept = new Uint8Array(count);
  kept.set(shown.subarray(0, changes[0]?.from));
  placesAfter(changes).forEach(({ to }, index) => {
    if (to === changes[index]!.to && to < count) {
      kept.set(shown.subarray(to, Math.min(changes[index + 1]?.from ?? count, count)), to);
    }
  });
  return kept;
}
