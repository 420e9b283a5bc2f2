import { refuse } from "../platform/errors.ts";
import { MAX_INPUT_BYTES } from "../platform/files.ts";
import type { WrittenEdit } from "./edit_schema.ts";
import type { LineRange, NumberedChange } from "./text/text_file.ts";

const MAX_EDITS = 1000;

interface Anchor {
  index: number;
  tag: string;
}

/** Its range is the lines that it relies on: those that it replaces, or the one that it goes beside. */
export interface Edit extends LineRange {
  /** Its place in the batch, from 1. */
  number: number;
  kind: "replace" | "after" | "before";
  anchors: Anchor[];
  lines: string[];
}

const invalid = (number: number, fault: string): never =>
  refuse("OAH_EDIT_INVALID", `Edit ${number} ${fault}.`);

/** A whole line as it was shown is an anchor too. */
function parseAnchor(written: string, number: number): Anchor {
  const [, line, tag] = /^\s*([1-9]\d{0,6})#([A-Za-z]{2})\s*(?:\||$)/.exec(written) ??
    invalid(
      number,
      `has ${JSON.stringify(written.slice(0, 40))} for an anchor, which must look like "12#WS"`,
    );
  return { index: Number(line) - 1, tag: tag!.toUpperCase() };
}

/** Refuses what could not be written as UTF-8 text. */
export function checkNewText(text: string): void {
  if (text.length > MAX_INPUT_BYTES) refuse("OAH_EDIT_INVALID", "The new text is larger than 1 MiB.");
  if (text.includes("\0") || !text.isWellFormed()) {
    refuse("OAH_EDIT_INVALID", "The new text holds a NUL or half a surrogate pair, which is not text.");
  }
}

function parseEdit({ op, from, to, after, before, lines }: WrittenEdit, number: number): Edit {
  if (op === "replace" && (!from || after || before)) {
    invalid(number, 'replaces, so it takes "from" and may take "to"');
  }
  if (op === "insert" && (from || to || after && before)) {
    invalid(number, 'inserts, so it takes "after" or "before"');
  }
  const anchors = [from, to, after, before].flatMap((each) => each ? parseAnchor(each, number) : []);
  const range = { from: anchors[0]?.index ?? 0, to: (anchors.at(-1)?.index ?? -1) + 1 };
  if (to && range.to <= range.from) invalid(number, 'has "to" above "from"');
  return {
    ...range,
    number,
    kind: op === "replace" ? op : after ? "after" : "before",
    anchors,
    // The file decides how lines end, so a line break within an item only parts lines.
    lines: lines.flatMap((line) => line.replace(/\r?\n$|\r$/, "").split(/\r?\n/)),
  };
}

export function parseEdits(written: WrittenEdit[]): Edit[] {
  if (written.length === 0 || written.length > MAX_EDITS) {
    refuse("OAH_EDIT_INVALID", `A batch holds 1 to ${MAX_EDITS} edits, not ${written.length}.`);
  }
  checkNewText(written.flatMap(({ lines }) => lines).join("\n"));
  return written.map((edit, index) => parseEdit(edit, index + 1));
}

/** In the file's order. In one gap, what goes after the line above comes first; then the batch's order decides. */
export function changesOf(edits: Edit[]): NumberedChange[] {
  const changes = edits
    .map(({ number, kind, from, to, lines }) => (
      { number, kind, lines, from: kind === "after" ? to : from, to: kind === "before" ? from : to }
    ))
    .sort((a, b) =>
      a.from - b.from || a.to - b.to || Number(b.kind === "after") - Number(a.kind === "after")
    );
  changes.forEach(({ number, from }, index) => {
    const above = changes[index - 1];
    if (above && from < above.to) invalid(number, `overlaps edit ${above.number}; make one edit of the two`);
  });
  return changes;
}
