// The section of a packet that `--evolve` writes. It stands outside the intent block, which stays as it was accepted.
import preamble from "../../templates/packet-additions.md" with { type: "text" };
import { linesOf } from "../platform/text.ts";

/** Of a packet's conditions, and of its additions. */
export const MAX_ITEMS = 1000;
export const ADDITIONS_HEADING = /^\s*#{2,6}\s*Added while evolving[\s:]*$/i;
const ADDITION = /^[-*+]\s+(E\d{1,6})\s*\((goal|condition|constraint|assumption)\)\s*:\s*(\S.*)$/is;

export interface Addition {
  id: string;
  /** Only an assumption may be withdrawn again. */
  kind: "goal" | "condition" | "constraint" | "assumption";
  text: string;
}

export const describeAddition = ({ id, kind, text }: Addition): string => `${id} (${kind}): ${text}`;

/** `lines` are those of the section. Any but a list item is prose. */
export function readAdditions(lines: string[], fail: (line: number, why: string) => never): Addition[] {
  const additions: Addition[] = [];
  for (const [index, line] of lines.map((each) => each.trim()).entries()) {
    if (!/^[-*+]\s/.test(line)) continue;
    const [, written, kind, text] = ADDITION.exec(line) ??
      fail(index, 'an addition is written "- E1 (condition): text", or with goal, constraint or assumption');
    const id = written!.toUpperCase();
    if (additions.some((each) => each.id === id)) fail(index, `${id} appears twice`);
    if (additions.length === MAX_ITEMS) fail(index, `a packet holds at most ${MAX_ITEMS} additions`);
    additions.push({ id, kind: kind!.toLowerCase() as Addition["kind"], text: text! });
  }
  return additions;
}

/** The whole section, or no lines for no additions. */
export function additionLines(additions: Addition[]): string[] {
  return additions.length === 0
    ? []
    : [...linesOf(preamble), ...additions.map((each) => `- ${describeAddition(each)}`), ""];
}
