// Lays oah's own Markdown out so that the project's formatter leaves it. It knows only the forms that those texts use.
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { wrap } from "../platform/wrap.ts";
import { type ProseLayout, proseLayoutOf } from "./layout.ts";

const ITEM = /^(?:- |\d+\. )/;
/** Code and links are not broken. */
const WORD = /(?:`[^`]*`|\[[^\]]*\]\([^)]*\)|\S)+/g;
/** At the start of a line, such a word would begin a list, a heading or a quotation. */
const OPENS_BLOCK = /^(?:>|(?:[*+-]|#{1,6}|\d+[.)])$)/;

function fill(words: string[], width: number, first: string, margin: string): string {
  const pieces: string[] = [];
  for (const word of words) {
    pieces.push(OPENS_BLOCK.test(word) && pieces.length > 0 ? `${pieces.pop()} ${word}` : word);
  }
  return wrap(pieces, width, (_, isFirst) => isFirst ? first : margin);
}

function layOutBlock(block: string, { width, bullet, step }: ProseLayout): string {
  if (/^(#|<!--|```|\|| {4})/.test(block)) return block;
  return block.split(/\n(?=- |\d+\. )/).map((item) => {
    const mark = ITEM.exec(item)?.[0] ?? "";
    const first = mark === "- " ? bullet : mark;
    // Markdown lets an item go on without any indent.
    const margin = " ".repeat(first.length);
    const fits = step === null || margin.replaceAll(step, "") === "";
    return fill(
      item.slice(mark.length).match(WORD) ?? [""],
      width,
      first,
      fits ? margin : "",
    );
  }).join("\n");
}

function layOutFields(fields: string, { isSpaced, keptFrom }: ProseLayout): string {
  // Prettier would fold a long value, or change its quotes.
  if (keptFrom === "prettier") return fields.replace(/^\w+: .*[ "'].*$/gm, "# prettier-ignore\n$&");
  return isSpaced ? `\n${fields}` : fields;
}

/** The headings and markers at either end stay outside, and so does what people add below them. */
function fenced(blocks: string[], formatter: string): string[] {
  const isText = (block: string) => !/^(#+ .*|<!--.*-->)$/.test(block);
  return blocks.toSpliced(blocks.findLastIndex(isText) + 1, 0, `<!-- ${formatter}-ignore-end -->`)
    .toSpliced(Math.max(0, blocks.findIndex(isText)), 0, `<!-- ${formatter}-ignore-start -->`);
}

export function layOut(text: string, layout: ProseLayout): string {
  const [head = "", fields] = /^---\n(.*?)\n---\n\n/s.exec(text) ?? [];
  const blocks = text.slice(head.length).trimEnd().split("\n\n").map((block) => layOutBlock(block, layout));
  const body = (layout.keptFrom ? fenced(blocks, layout.keptFrom) : blocks).join("\n\n");
  return `${fields ? `---\n${layOutFields(fields, layout)}\n---\n\n` : ""}${body}\n`;
}

/** Whole files of oah's own prose, as the project at `root` would have them. */
export const laidOut = (root: string, changes: SettingsChange[]): SettingsChange[] =>
  changes.map((change) =>
    change.kind === "file"
      ? { ...change, text: layOut(change.text, proseLayoutOf(root, change.path)) }
      : change
  );
