// The engines' tools cut what they show. Codex drops the middle of anything over 10,000 tokens. Claude Code's Read
// refuses more than 25,000, and shows 2,000 lines of 2,000 characters. A part stays within all of these.
import { encode, linesOf } from "../platform/text.ts";

const MAX_WEIGHT = 24_000;
/** What a line costs beside its bytes, as for its number. It also holds a part to 1,850 lines. */
const LINE_WEIGHT = 12;
const PIECE = /.{1,900}/gsu;
/** No line of a diff starts so. */
const CONTINUES = "\\+";
/** Masks change a few lines between a part and the log. A filter or a skipped stretch takes far more. */
const MAX_UNSEEN_SHARE = 0.05;

const weightOf = (line: string): number => encode(line).length + LINE_WEIGHT;
const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

/** The diff's lines, none too long, in parts of about equal weight. */
export function splitDiff(diff: string): string[][] {
  const lines = diff.replace(/\n$/, "").split("\n").flatMap((line) =>
    // Some tools end a line at a lone carriage return, and all of them hide it.
    (line.replace(/\r$/, "").replaceAll("\r", "␍").match(PIECE) ?? [""])
      .map((piece, index) => index > 0 ? CONTINUES + piece : piece)
  );
  const weights = lines.map(weightOf);
  const total = sum(weights);
  const share = total / Math.ceil(total / MAX_WEIGHT);
  const parts: string[][] = [];
  let before = 0;
  for (const [index, line] of lines.entries()) {
    (parts[Math.floor(before / share)] ??= []).push(line);
    before += weights[index]!;
  }
  return parts;
}

/** One token stands where a cut of this part would fall, and one where a cut of two joined parts would. */
export function withTokens(lines: string[], [middle, last]: string[]): string {
  const sizes = lines.map((line) => encode(line).length + 1);
  let left = sum(sizes) / 2;
  const at = sizes.findIndex((size) => (left -= size) < 0);
  return [...lines.toSpliced(at, 0, `oah-token: ${middle}`), `oah-token: ${last}`, ""].join("\n");
}

/** The indexes of the parts that `outputs` do not hold. A tool may put a number before each line. */
export function unseenParts(parts: string[], outputs: string[]): number[] {
  const seen = new Set(
    outputs.flatMap(linesOf).flatMap((line) => [line.trim(), line.replace(/^ {0,9}\d+[\t→:]/, "").trim()]),
  );
  return parts.flatMap((part, index) => {
    const unseen = linesOf(part).filter((line) => !seen.has(line.trim()));
    return sum(unseen.map(({ length }) => length)) > part.length * MAX_UNSEEN_SHARE ? [index] : [];
  });
}
