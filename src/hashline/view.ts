import { refuse } from "../platform/errors.ts";
import { type LineChange, type LineRange, MARGIN_BYTES, type TextFile } from "./text/text_file.ts";

const CUT_LINE_LENGTH = 500;

const cutMark = (size: number): string => `[cut: the line has ${size} bytes]`;
const cutMarkOf = (line: string): string => line.slice(line.lastIndexOf("[cut: "));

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

function merged(ranges: LineRange[], count: number): LineRange[] {
  const stretches: LineRange[] = [];
  for (const range of ranges.toSorted((a, b) => a.from - b.from)) {
    const [from, to] = [Math.max(range.from, 0), Math.min(range.to, count)];
    const last = stretches.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else if (from < to) stretches.push({ from, to });
  }
  return stretches;
}

export const widened = ({ from, to }: LineRange, lines: number): LineRange => ({
  from: from - lines,
  to: to + lines,
});

/** Shows as much of `ranges` as the budget allows. Only a line that could never fit is cut. */
export function display(file: TextFile, ranges: LineRange[], budget: Budget): View {
  const shown = new Uint8Array(file.count);
  const stretches: string[] = [];
  let { lines, bytes } = budget;
  let cutAt: number | null = null;
  for (const { from, to } of merged(ranges, file.count)) {
    const parts: string[] = [];
    let [start, end] = [from, from];
    const flush = () => end > start && parts.push(file.tagged(start, end));
    for (; end < to && lines > 0; end++, lines--) {
      const size = file.size(end);
      const isHuge = size + MARGIN_BYTES > budget.bytes;
      bytes -= (isHuge ? 4 * CUT_LINE_LENGTH : size) + MARGIN_BYTES;
      if (bytes < 0) break;
      if (!isHuge) continue;
      flush();
      parts.push(file.tagged(end, end + 1).slice(0, CUT_LINE_LENGTH).toWellFormed() + cutMark(size));
      start = end + 1;
    }
    flush();
    if (end > from) stretches.push(parts.join("\n"));
    shown.fill(1, from, end);
    if (end < to) {
      cutAt = end;
      break;
    }
  }
  return { text: stretches.join("\n...\n"), shown, cutAt };
}

/** A line that was shown cut and is sent back like that would lose the rest of its text. */
export function refuseCutLines(file: TextFile, changes: LineChange[]): void {
  for (const { from, to, lines } of changes) {
    let marks: Set<string> | undefined;
    for (let index = from; index < to; index++) {
      const size = file.size(index);
      if (size > CUT_LINE_LENGTH && (marks ??= new Set(lines.map(cutMarkOf))).has(cutMark(size))) {
        refuse("OAH_EDIT_INVALID", `Line ${index + 1} was shown cut, and would be written cut.`, {
          next: "Leave that line out of the range, or get its whole text with `oah read`.",
        });
      }
    }
  }
}
