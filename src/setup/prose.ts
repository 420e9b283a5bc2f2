// Lays oah's own Markdown out as the project's formatter would. It knows only the forms that those texts use.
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

function layOutBlock(block: string, { width, bullet, breaksCode, step }: ProseLayout): string {
  if (/^(#|<!--|```|\|| {4})/.test(block)) return block;
  return block.split(/\n(?=- |\d+\. )/).map((item) => {
    const mark = ITEM.exec(item)?.[0] ?? "";
    const first = mark === "- " ? bullet : mark;
    // Markdown lets an item go on without any indent.
    const margin = " ".repeat(first.length);
    const fits = step === null || margin.replaceAll(step, "") === "";
    return fill(
      item.slice(mark.length).match(breaksCode ? /\S+/g : WORD) ?? [""],
      width,
      first,
      fits ? margin : "",
    );
  }).join("\n");
}

function layOutFields(fields: string, { frontMatter, width, indent }: ProseLayout): string {
  if (frontMatter !== "folded") return frontMatter === "spaced" ? `\n${fields}` : fields;
  return fields.replace(
    /^(\w+:) (.*)$/gm,
    (line, key, value) =>
      line.length <= width ? line : `${key}\n${fill(value.split(" "), width, indent, indent)}`,
  );
}

export function layOut(text: string, layout: ProseLayout): string {
  const [head = "", fields] = /^---\n(.*?)\n---\n\n/s.exec(text) ?? [];
  const blocks = text.slice(head.length).trimEnd().split("\n\n").map((block) => layOutBlock(block, layout));
  return `${fields ? `---\n${layOutFields(fields, layout)}\n---\n\n` : ""}${blocks.join("\n\n")}\n`;
}

/** Whole files of oah's own prose, as the project at `root` would have them. */
export const laidOut = (root: string, changes: SettingsChange[]): SettingsChange[] =>
  changes.map((change) =>
    change.kind === "file"
      ? { ...change, text: layOut(change.text, proseLayoutOf(root, change.path)) }
      : change
  );
