import { refuse } from "../errors.ts";
import { linesOf } from "../text.ts";
import {
  append,
  type BlockPart,
  cutParagraph,
  lineEndOf,
  type SettingsEdit,
  splice,
  withLineEnd,
  wordingOf,
} from "./part.ts";

const markerLines = (
  text: string,
  marker: string,
) => [...text.matchAll(new RegExp(`^[ \\t]*${RegExp.escape(marker)}[ \\t]*(\\r?\\n|$)`, "gm"))];

export function editBlock(text: string, part: BlockPart, name: string): SettingsEdit {
  const lines = [part.begin, part.text.trimEnd(), part.end].join(part.isSpaced ? "\n\n" : "\n");
  const block = withLineEnd(`${lines}\n`, lineEndOf(text));
  const [begins, ends] = [markerLines(text, part.begin), markerLines(text, part.end)];
  const [begin, end] = [begins[0], ends[0]];
  if (!begin && !end) {
    const top = /^#!.*\r?\n/.exec(text)?.[0].length ?? 0;
    return {
      found: "missing",
      put: () => part.first ? splice(text, top, top, block) : append(text, block),
      take: () => text,
    };
  }
  if (!begin || !end || end.index < begin.index || begins.length + ends.length > 2) {
    const stray = begins[1] ?? ends[1] ?? end ?? begin!;
    refuse(
      "OAH_BLOCK_BROKEN",
      `${name}:${linesOf(text.slice(0, stray.index)).length}: ${
        stray[0].trim()
      } is not one of a single pair.`,
    );
  }
  const [from, to] = [begin.index, end.index + end[0].length];
  const plain = (lines: string) => wordingOf(lines, name).trimEnd();
  return {
    found: plain(text.slice(from, to)) === plain(block) ? "current" : "different",
    put: () => splice(text, from, to, block),
    take: () => part.first ? splice(text, from, to) : cutParagraph(text, from, to),
  };
}
