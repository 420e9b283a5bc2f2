import { refuse } from "../platform/errors.ts";
import type { Change, Range, TextFile } from "./text_file.ts";

/** The most that a line's number, tag and line break add. */
const MARGIN_BYTES = 12;
const CUT_LINE_LENGTH = 500;

const cutMark = (size: number): string => `[cut: the line has ${size} bytes]`;

export interface Budget {
  lines: number;
  bytes: number;
}

export interface View {
  /** Lines as `12#WS|text`, with `...` between stretches. */
  text: string;
  /** 1 for each line of the file that is in `text`. */
  shown: Uint8Array;
  /** The first line that was asked for and did not fit. */
  cutAt: number | null;
}

function merged(ranges: Range[], count: number): Range[] {
  const stretches: Range[] = [];
  for (const range of ranges.toSorted((a, b) => a.from - b.from)) {
    const [from, to] = [Math.max(range.from, 0), Math.min(range.to, count)];
    const last = stretches.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else if (from < to) stretches.push({ from, to });
  }
  return stretches;
}

export const widened = ({ from, to }: Range, lines: number): Range => ({
  from: from - lines,
  to: to + lines,
});

/** Shows as much of `ranges` as the budget allows. Only a line that could never fit is cut. */
export function display(file: TextFile, ranges: Range[], budget: Budget): View {
  const shown = new Uint8Array(file.count);
  const stretches: string[] = [];
  const isHuge = (index: number) => file.size(index) + MARGIN_BYTES > budget.bytes;
  let { lines, bytes } = budget;
  let cutAt: number | null = null;
  for (const { from, to } of merged(ranges, file.count)) {
    let end = from;
    for (; end < to && lines > 0; end++, lines--) {
      bytes -= (isHuge(end) ? 4 * CUT_LINE_LENGTH : file.size(end)) + MARGIN_BYTES;
      if (bytes < 0) break;
    }
    const tagged = file.lines(from, end).map((line, offset) => {
      const index = from + offset;
      const text = isHuge(index)
        ? line.slice(0, CUT_LINE_LENGTH).toWellFormed() + cutMark(file.size(index))
        : line;
      return `${index + 1}#${file.tag(index)}|${text}`;
    });
    if (end > from) stretches.push(tagged.join("\n"));
    shown.fill(1, from, end);
    if (end < to) {
      cutAt = end;
      break;
    }
  }
  return { text: stretches.join("\n...\n"), shown, cutAt };
}

/** A line that was shown cut and is sent back like that would lose the rest of its text. */
export function refuseCutLines(file: TextFile, changes: Change[]): void {
  for (const { from, to, lines } of changes) {
    for (let index = from; index < to; index++) {
      const size = file.size(index);
      if (size > CUT_LINE_LENGTH && lines.some((line) => line.endsWith(cutMark(size)))) {
        refuse("OAH_EDIT_INVALID", `Line ${index + 1} was shown cut, and would be written cut.`, {
          next: "Leave that line out of the range, or get its whole text with `oah read`.",
        });
      }
    }
  }
}
