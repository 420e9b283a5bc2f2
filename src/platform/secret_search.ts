// Finds known values in a text, however the program that wrote it has spelled them.
import { type SecretRange, WORD_START } from "./secret_shapes.ts";
import type { Secret } from "./secret_values.ts";
import { encode } from "./text.ts";

interface Sighting extends SecretRange {
  secret: Secret;
}

/** A shorter value, or a number, counts only as a word of its own. */
const MIN_INSIDE_WORDS = 8;
/** So much of a value's start gives it away where the rest was cut off. */
const HEAD_LENGTH = 12;
/** Past this, a value's own letters are enough to find it, and a pattern would be slow to build. */
const MAX_SPELLED = 1000;
const ESCAPED: Record<string, string> = {
  "\n": "\\r\\n|(?:\\\\{1,4}r)?\\\\{1,4}n",
  "\t": "\\\\{1,4}t",
  " ": "\\+",
};
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

const eitherCase = (hex: string): string =>
  hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
const hexOf = (code: number, digits: number): string => eitherCase(code.toString(16).padStart(digits, "0"));

/** As it is, behind backslashes, and as JSON, an address or HTML has it. */
function spellingsOf(sign: string): string {
  const code = sign.codePointAt(0)!;
  return `(?:${
    [
      [...encode(sign)].map((byte) => `%(?:25)?${hexOf(byte, 2)}`).join(""),
      sign.split("").map((unit) => `\\\\{1,4}u${hexOf(unit.charCodeAt(0), 4)}`).join(""),
      `&(?:#0?${code}|#x${hexOf(code, 1)}${ENTITIES[sign] ? `|${ENTITIES[sign]}` : ""});`,
      ...ESCAPED[sign] ? [ESCAPED[sign]] : [],
      sign === "\\" ? "\\\\{4}|\\\\{2}|\\\\" : `\\\\{0,3}${RegExp.escape(sign)}`,
    ].join("|")
  })`;
}

function patternOf(value: string): RegExp {
  // Each of several backslashes in a row could be read in several ways, and trying them all would take too long.
  const body = value.length > MAX_SPELLED || /\\{4}/.test(value)
    ? [value, JSON.stringify(value).slice(1, -1)].map(RegExp.escape).join("|")
    : value.replace(/[^A-Za-z\d]/gu, spellingsOf);
  const isWord = value.length < MIN_INSIDE_WORDS || /^\d+$/.test(value);
  return new RegExp(isWord ? `${WORD_START}(?<!(?<!%\\w)\\d)(?:${body})(?![A-Za-z\\d])` : body, "g");
}

/** What base64 makes of the value, at each of the three places in a group where it may begin. */
function inBase64(value: string): string[] {
  const bytes = encode(value);
  return [0, 1, 2].map((skip) => bytes.subarray(skip, bytes.length - (bytes.length - skip) % 3).toBase64())
    .filter((text) => text.length >= HEAD_LENGTH);
}

function* placesOf(part: string, text: string): Generator<number> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) yield at;
}

interface Search {
  /** The longest stretch that every spelling has. Most texts lack it, and then no pattern is built. */
  anchor: string;
  encoded: string[];
  pattern?: RegExp;
}

const searches = new WeakMap<Secret, Search>();

function searchFor(secret: Secret): Search {
  let search = searches.get(secret);
  if (!search) {
    const anchor = secret.value.split(/[^A-Za-z\d]+/).reduce((a, b) => b.length > a.length ? b : a);
    searches.set(secret, search = { anchor, encoded: inBase64(secret.value) });
  }
  return search;
}

export function sightingsIn(text: string, secrets: readonly Secret[]): Sighting[] {
  const found: Sighting[] = [];
  for (const secret of secrets) {
    if (text.length < secret.value.length) continue;
    const search = searchFor(secret);
    for (const part of search.encoded) {
      for (const start of placesOf(part, text)) found.push({ start, end: start + part.length, secret });
    }
    if (!text.includes(search.anchor)) continue;
    for (const { index, 0: { length } } of text.matchAll(search.pattern ??= patternOf(secret.value))) {
      found.push({ start: index, end: index + length, secret });
    }
  }
  return found;
}

/** The starts of values that were cut off, as test runners and oah itself cut long lines. */
export function stumpsIn(text: string, secrets: readonly Secret[]): SecretRange[] {
  const found: SecretRange[] = [];
  for (const { value } of secrets) {
    for (const start of value.length > HEAD_LENGTH ? placesOf(value.slice(0, HEAD_LENGTH), text) : []) {
      let end = start + HEAD_LENGTH;
      while (end - start < value.length && text[end] === value[end - start]) end++;
      if (/^(?:$|[\r\n…]|\.\.)/.test(text.slice(end, end + 2))) found.push({ start, end });
    }
  }
  return found;
}
