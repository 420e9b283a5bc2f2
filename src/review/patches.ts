// Compares two diffs of one change that were made on different bases.
import { structuredPatch } from "diff";

/** Past this many changed lines in one file, the comparison is slow and harder to read than the diff. */
const MAX_EDITS = 2000;

/** Each file's part of a diff, by its first line. */
export function byFile(diff: string): Map<string, string> {
  const parts = diff.split(/(?<=\n)(?=diff --git )/).filter(Boolean);
  const files = new Map<string, string>();
  for (const part of parts) {
    const header = part.slice(0, part.indexOf("\n"));
    // A file that becomes a link has two parts.
    files.set(header, (files.get(header) ?? "") + part);
  }
  return files;
}

/** Without the line numbers and ids that any new base changes. The ids stay where the text does not show every byte. */
function withoutPlaces(patch = ""): string {
  const isAllShown = !patch.includes("\nBinary files ") && !patch.includes("\ufffd");
  const text = patch.replace(/\n@@ -[\d,]+ \+[\d,]+ @@/g, "\n@@");
  return isAllShown ? text.replace(/\nindex [^\n]*/g, "") : text;
}

/** For each file whose patch differs, a diff of the two patches. Null where they are too far apart. */
export function rangeDifference(before: string, after: string): Map<string, string> | null {
  const [old, now] = [byFile(before), byFile(after)];
  const files = new Map<string, string>();
  for (const header of new Set([...now.keys(), ...old.keys()])) {
    const [from, to] = [withoutPlaces(old.get(header)), withoutPlaces(now.get(header))];
    if (from === to) continue;
    const patch = structuredPatch("", "", from, to, "", "", { context: 3, maxEditLength: MAX_EDITS });
    if (!patch) return null;
    files.set(header, [header, ...patch.hunks.flatMap(({ lines }) => ["@@", ...lines]), ""].join("\n"));
  }
  return files;
}
