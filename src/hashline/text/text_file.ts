// A file as lines, kept as its own bytes, so that whatever no edit touches is written back as it was.
import { refuse } from "../../platform/errors.ts";
import { encode } from "../../platform/text.ts";
import { fingerprint, viewOf } from "./xxhash32.ts";

export const MAX_FILE_BYTES = 16 << 20;
const MAX_LINES = 1_000_000;
/** The most that a line's number, tag and line break add when it is shown. */
export const MARGIN_BYTES = 12;

const LF = 0x0a;
const CR = 0x0d;
const HASH = 0x23;
const BAR = 0x7c;
const TAG_LETTERS = "ZPMQVRWSNKTXJBYH";
/** For each tag, the four bytes of `#WS|` as one word. */
const MARKS = new Int32Array(256).map((_, byte) =>
  HASH | TAG_LETTERS.charCodeAt(byte >> 4) << 8 | TAG_LETTERS.charCodeAt(byte & 15) << 16 | BAR << 24
);
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Lines count from 0 here, and `to` is the first line that is left out. */
export interface LineRange {
  from: number;
  to: number;
}

/** Lines that take the place of a range, which is empty for an insertion. */
export interface LineChange extends LineRange {
  lines: string[];
}

/** `number` is the place in its batch of the edit that asks for it, from 1. */
export type NumberedChange = LineChange & { number: number };

/** Building this class costs a millisecond, so it waits for the first line that needs it. */
let letterOrDigit: RegExp | undefined;

const MAX_SCRATCH_BYTES = 1 << 20;
let scratch = new Uint8Array(0);

/** Room that holds until the next call. Fresh pages from the system cost as much as filling them. */
function scratchOf(size: number): Uint8Array {
  if (size > MAX_SCRATCH_BYTES) return new Uint8Array(size);
  return size <= scratch.length ? scratch : scratch = new Uint8Array(size);
}

function concat(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** Where each line starts, from `first` on, and where the one after the last line break would. */
function lineStarts(bytes: Uint8Array, first: number, name: string): number[] {
  const view = viewOf(bytes);
  const { length } = bytes;
  const starts = [first];
  let allBits = 0;
  for (let at = first; at < length; at++) {
    // Passes over four bytes at once while all of them are plain ASCII.
    for (; at + 4 < length; at += 4) {
      const word = view.getInt32(at, true);
      const others = (word - 0x0b0b0b0b | word) & 0x80808080;
      if (others === 0) continue;
      at += 31 - Math.clz32(others & -others) >> 3;
      break;
    }
    const byte = bytes[at]!;
    allBits |= byte;
    if (byte === LF && starts.push(at + 1) > MAX_LINES + 1) {
      refuse("OAH_FILE_UNREADABLE", `${name} has more than a million lines.`);
    }
    if (byte === 0) {
      refuse("OAH_FILE_NOT_TEXT", `${name}:${starts.length}: a NUL byte, so this is binary or UTF-16.`);
    }
  }
  if (allBits > 0x7f && !isUtf8(bytes)) {
    const line = starts.findIndex((start, index) => !isUtf8(bytes.subarray(start, starts[index + 1])));
    refuse("OAH_FILE_NOT_TEXT", `${name}:${line + 1}: this is not UTF-8.`);
  }
  return starts;
}

function textEnd(bytes: Uint8Array, start: number, next: number): number {
  return next - start > 1 && bytes[next - 2] === CR ? next - 2 : next - 1;
}

function fingerprints(bytes: Uint8Array, starts: number[]): Float64Array {
  const view = viewOf(bytes);
  const prints = new Float64Array(starts.length - 1);
  for (let index = 0; index < prints.length; index++) {
    const start = starts[index]!;
    prints[index] = fingerprint(view, start, textEnd(bytes, start, starts[index + 1]!));
  }
  return prints;
}

export class TextFile {
  readonly count: number;
  readonly #view: DataView;

  private constructor(
    readonly name: string,
    /** Every line has an ending here. The last one's is lent if `endsOpen`. */
    private readonly bytes: Uint8Array,
    private readonly starts: number[],
    /** One for each line's text, without its ending and the byte order mark. */
    readonly prints: Float64Array,
    private readonly endsOpen: boolean,
  ) {
    this.count = prints.length;
    this.#view = viewOf(bytes);
  }

  static parse(content: Uint8Array, name: string): TextFile {
    const hasBom = content[0] === 0xef && content[1] === 0xbb && content[2] === 0xbf;
    const starts = lineStarts(content, hasBom ? 3 : 0, name);
    const last = starts.at(-1)!;
    const endsOpen = last < content.length;
    // After a CR, a lone LF would make that byte part of the ending.
    const lent = content[last - 2] === CR || content.at(-1) === CR ? "\r\n" : "\n";
    const bytes = endsOpen ? concat([content, encode(lent)]) : content;
    if (endsOpen) starts.push(bytes.length);
    return new TextFile(name, bytes, starts, fingerprints(bytes, starts), endsOpen);
  }

  get content(): Uint8Array {
    return this.endsOpen && this.count > 0 ? this.bytes.subarray(0, this.#end(this.count - 1)) : this.bytes;
  }

  /** These lines with their endings. A range may reach past either end of the file. */
  text(from = 0, to = this.count): string {
    const clamp = (index: number) => this.starts[Math.max(0, Math.min(index, this.count))];
    return decoder.decode(this.bytes.subarray(clamp(from), clamp(to)));
  }

  lines(from: number, to: number): string[] {
    const text = this.text(from, to);
    const lines = text.split(text.includes("\r") ? /\r?\n/ : "\n");
    lines.pop();
    return lines;
  }

  size(index: number): number {
    return this.#end(index) - this.starts[index]!;
  }

  /** The tag that this line has at position `shownAt`. */
  tag(index: number, shownAt = index): string {
    const byte = this.#tagByte(index, shownAt);
    return TAG_LETTERS[byte >> 4]! + TAG_LETTERS[byte & 15];
  }

  /** These lines as `12#WS|text`. Built as bytes, since a string for each line would double the time of a read. */
  tagged(from: number, to: number): string {
    const { bytes, starts } = this;
    const out = scratchOf(starts[to]! - starts[from]! + (to - from) * MARGIN_BYTES);
    const target = viewOf(out);
    let [at, digits] = [0, String(from + 1).length];
    let nextPower = 10 ** digits;
    for (let index = from; index < to; index++) {
      if (index + 1 === nextPower) [digits, nextPower] = [digits + 1, nextPower * 10];
      for (let rest = index + 1, place = at + digits - 1; rest > 0; rest = rest / 10 | 0) {
        out[place--] = 0x30 + rest % 10;
      }
      target.setInt32(at + digits, MARKS[this.#tagByte(index, index)]!, true);
      at += digits + 4;
      // For a line of usual length, a call that copies costs more than this loop.
      for (let next = starts[index]!, end = this.#end(index); next < end; next++) out[at++] = bytes[next]!;
      out[at++] = LF;
    }
    return decoder.decode(out.subarray(0, Math.max(at - 1, 0)));
  }

  /** `changes` are in order and do not overlap. Only their own lines are hashed anew. */
  with(changes: LineChange[]): TextFile {
    const growth = changes.reduce((sum, { from, to, lines }) => sum + lines.length - (to - from), 0);
    const prints = new Float64Array(this.count + growth);
    const starts = [this.starts[0]!];
    const parts = [this.bytes.subarray(0, starts[0])];
    const take = (
      source: Pick<TextFile, "prints">,
      bytes: Uint8Array,
      offsets: number[],
      from: number,
      to: number,
    ) => {
      const shift = starts.at(-1)! - offsets[from]!;
      prints.set(source.prints.subarray(from, to), starts.length - 1);
      parts.push(bytes.subarray(offsets[from], offsets[to]));
      for (let index = from + 1; index <= to; index++) starts.push(offsets[index]! + shift);
    };
    let done = 0;
    for (const change of changes) {
      take(this, this.bytes, this.starts, done, change.from);
      const bytes = encode(this.#withEndings(change));
      const offsets = lineStarts(bytes, 0, this.name);
      take({ prints: fingerprints(bytes, offsets) }, bytes, offsets, 0, change.lines.length);
      done = change.to;
    }
    take(this, this.bytes, this.starts, done, this.count);
    const next = new TextFile(this.name, concat(parts), starts, prints, this.endsOpen);
    // An empty last line with no ending is no line.
    const endsEmpty = next.endsOpen && next.count > 0 && next.size(next.count - 1) === 0;
    return endsEmpty ? TextFile.parse(next.content, this.name) : next;
  }

  /** A line that is only restated keeps its ending. A new one ends like the line that it replaces, or stands beside. */
  #withEndings({ from, to, lines }: LineChange): string {
    const places = Map.groupBy([...this.lines(from, to).entries()].reverse(), ([, line]) => line);
    return lines.map((line, index) => {
      const like = from + (places.get(line)?.pop()?.[0] ?? Math.min(index, to - from - 1));
      const at = Math.max(like, 0);
      const isCrLf = line.endsWith("\r") || this.count > 0 && this.starts[at + 1]! - this.#end(at) === 2;
      return line + (isCrLf ? "\r\n" : "\n");
    }).join("");
  }

  #end(index: number): number {
    return textEnd(this.bytes, this.starts[index]!, this.starts[index + 1]!);
  }

  #tagByte(index: number, shownAt: number): number {
    const hash = this.#hasWord(index)
      ? this.prints[index]!
      : fingerprint(this.#view, this.starts[index]!, this.#end(index), shownAt + 1);
    return hash & 0xff;
  }

  #hasWord(index: number): boolean {
    for (let at = this.starts[index]!, end = this.starts[index + 1]!; at < end; at++) {
      const byte = this.bytes[at]!;
      if (byte > 0x7f) {
        return (letterOrDigit ??= new RegExp("[\\p{L}\\p{N}]", "u")).test(this.text(index, index + 1));
      }
      if (byte >= 0x30 && byte <= 0x39 || (byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a) return true;
    }
    return false;
  }
}

/** Where each change's lines stand once all are made. */
export function placesAfter(changes: LineChange[]): LineRange[] {
  let growth = 0;
  return changes.map(({ from, to, lines }) => {
    const place = { from: from + growth, to: from + growth + lines.length };
    growth += lines.length - (to - from);
    return place;
  });
}
