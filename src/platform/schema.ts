import { distance } from "fastest-levenshtein";
import * as v from "valibot";
import type { Code } from "./codes.ts";
import { messageOf, refuse } from "./errors.ts";
import { shortened } from "./section.ts";
import { linesOf } from "./text.ts";

/** Where a value came from, for messages. */
export interface Source {
  name: string;
  text: string;
  invalid: Code;
  unknownKey?: Code;
}

/** Deeper values would overflow the stack of whatever walks them. */
const MAX_DEPTH = 200;
/** valibot leaves these keys out of a table, and says nothing. */
const DROPPED_KEYS = ["__proto__", "prototype", "constructor"];

/** The known word that `word` is likely a slip for. */
function meant(word: string, known: readonly string[]): string | undefined {
  if (known.every((each) => word.length > 2 * each.length + 10)) return undefined;
  const bare = (text: string) => text.toLowerCase().replace(/[-_ ]/g, "");
  const letters = (text: string) => [...bare(text)].sort().join("");
  const apart = (each: string) => distance(bare(word), bare(each));
  // Two edits turn any short word into another, unless they only swap letters.
  const leeway = (each: string) =>
    Math.max(each.length > 4 || letters(each) === letters(word) ? 2 : 1, each.length / 3);
  return known.filter((each) => apart(each) <= leeway(each)).sort((a, b) => apart(a) - apart(b))[0];
}

export function suggestion(word: string, known: readonly string[]): string {
  const near = meant(word, known);
  return near === undefined ? "" : ` Did you mean "${near}"?`;
}

/** A list with a limit that engines are not sent, since their strict schemas may not take `maxItems`. */
export function upTo<S extends v.GenericSchema>(max: number, item: S) {
  return v.pipe(v.array(item), v.check((all) => all.length <= max, `has more than ${max} items`));
}

type Path = readonly unknown[];

const nameOf = (path: Path): string => shortened(path.join("."), 200);

/** Where a key or an item starts. The parsers keep no positions, so the text is read again for them. */
type Place = { path: Path; line: number; repeated?: boolean };

const TOML_KEY = /[\w-]+|"[^"]*"|'[^']*'/g;

function* tomlPlaces(text: string): Generator<Place> {
  const keysIn = (written: string) => (written.match(TOML_KEY) ?? []).map((key) => key.replace(/["']/g, ""));
  let table: string[] = [];
  for (const [index, line] of linesOf(text).entries()) {
    const header = /^\[\[?([^[\],]+)\]\]?\s*(#|$)/.exec(line.trim())?.[1];
    const key = /^([^=#[]+)=/.exec(line)?.[1];
    if (header) table = keysIn(header);
    if (header || key) yield { path: [...table, ...keysIn(key ?? "")], line: index + 1 };
  }
}

/** `text` must be valid JSON. Each path holds only until the next place is asked for. */
function* jsonPlaces(text: string): Generator<Place> {
  const path: (string | number)[] = [];
  /** The keys so far of each open object; null for an array. */
  const open: (Set<string> | null)[] = [];
  let [line, previous] = [1, ""];
  for (const [token] of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|\r\n?|[\n{}[\],:]|[\w.+-]+/g)) {
    if (/^[\r\n]/.test(token)) {
      line++;
      continue;
    }
    const keys = open.at(-1);
    if (token === "}" || token === "]") {
      open.pop();
      path.pop();
    } else if (previous === "{" || previous === "[" || previous === ",") {
      const key = path[path.length - 1] = keys ? JSON.parse(token) : Number(path.at(-1)) + 1;
      yield { path, line, repeated: keys?.has(key) };
      keys?.add(key);
    }
    if (token === "{" || token === "[") {
      open.push(token === "{" ? new Set() : null);
      path.push(-1);
    }
    previous = token;
  }
}

/** The first line that has the most of `wanted`, so a missing key is reported where its table starts. */
function lineOf(places: Iterable<Place>, wanted: Path): number {
  let best = { shared: 0, line: 1 };
  for (const { path, line } of places) {
    const differs = wanted.findIndex((key, index) => key !== path[index]);
    const shared = differs < 0 ? wanted.length : differs;
    if (shared > best.shared) best = { shared, line };
  }
  return best.line;
}

/** `file:line` of one key in a JSON source. */
export const placeInJson = ({ name, text }: Source, path: Path): string =>
  `${name}:${lineOf(jsonPlaces(text), path)}`;

type Nested = {
  type?: string;
  entries?: Record<string, Nested>;
  wrapped?: Nested;
  value?: Nested;
  item?: Nested;
};

/** Objects that allow other keys still refuse a slip for one of their own, whose value would be lost. */
function unknownKey(schema: Nested, value: unknown, path: Path = []): { path: Path; hint: string } | null {
  if (schema.wrapped) return unknownKey(schema.wrapped, value, path);
  if (value === null || typeof value !== "object") return null;
  if (Array.isArray(value) !== Boolean(schema.item)) return null;
  const { entries } = schema;
  for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (schema.value && DROPPED_KEYS.includes(String(key))) {
      return { path: [...path, key], hint: " That name is reserved, so choose another." };
    }
    const known = entries && Object.hasOwn(entries, key) ? entries[key] : schema.item ?? schema.value;
    const found = known && unknownKey(known, inner, [...path, key]);
    if (found) return found;
    if (known || !entries) continue;
    const hint = suggestion(String(key), Object.keys(entries).filter((each) => !Object.hasOwn(value, each)));
    if (hint || schema.type === "strict_object") return { path: [...path, key], hint };
  }
  return null;
}

/** `file:line` of one key in a TOML source. */
export const placeInToml = ({ name, text }: Source, path: Path): string =>
  `${name}:${lineOf(tomlPlaces(text), path)}`;

/** Refuses with the file, line and key of the first thing wrong. The source is TOML unless `places` says so. */
export function validate<S extends v.GenericSchema>(
  schema: S,
  value: unknown,
  source: Source,
  places = tomlPlaces,
): v.InferOutput<S> {
  const where = (path: Path) => `${source.name}:${lineOf(places(source.text), path)}`;
  // First, since a mistyped key also makes the right one go missing.
  const unknown = unknownKey(schema as Nested, value);
  if (unknown) {
    const { path, hint } = unknown;
    refuse(source.unknownKey ?? source.invalid, `${where(path)}: unknown key ${nameOf(path)}.${hint}`);
  }
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = (issue.path ?? []).map((item) => item.key);
  const fault = issue.input === undefined
    ? " is missing"
    : issue.expected === "never"
    ? " is not expected here"
    : `: ${shortened(issue.message, 300)}`;
  const hint = issue.type === "picklist" && typeof issue.input === "string"
    ? suggestion(issue.input, issue.expected!.match(/[\w-]+/g) ?? [])
    : "";
  refuse(source.invalid, `${where(path)}: ${nameOf(path) || "the top level"}${fault}.${hint}`);
}

function jsonError(text: string): string | null {
  try {
    JSON.parse(text);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

/** V8 gives no position for an unexpected token, so this looks for the shortest start of the text that has it. */
function offsetOfToken(text: string): number {
  let [good, bad] = [0, text.length];
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (jsonError(text.slice(0, middle))?.startsWith("Unexpected token")) bad = middle;
    else good = middle;
  }
  return good;
}

function checkDepth({ name, text, invalid }: Source): void {
  for (let at = 0, depth = 0, inString = false; at < text.length; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += Number(character === "\\");
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > MAX_DEPTH) {
      refuse(
        invalid,
        `${name}:${linesOf(text.slice(0, at)).length}: it nests more than ${MAX_DEPTH} levels deep.`,
      );
    }
  }
}

export function parseJson(source: Source): unknown {
  const { name, text, invalid } = source;
  checkDepth(source);
  try {
    return JSON.parse(text);
  } catch (error) {
    const message = messageOf(error);
    const offset = message.startsWith("Unexpected token")
      ? offsetOfToken(text)
      : Number(/ at position (\d+)/.exec(message)?.[1] ?? text.length);
    const line = linesOf(text.trimEnd().slice(0, offset)).length;
    const cause = message.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, "").replace(/\s/g, " ");
    refuse(invalid, `${name}:${line}: not valid JSON (${cause}).`);
  }
}

export function readJson<S extends v.GenericSchema>(schema: S, source: Source): v.InferOutput<S> {
  const value = parseJson(source);
  // JSON.parse would keep the last of the two, and say nothing.
  for (const { path, line, repeated } of jsonPlaces(source.text)) {
    if (repeated) refuse(source.invalid, `${source.name}:${line}: ${nameOf(path)} appears twice.`);
  }
  return validate(schema, value, source, jsonPlaces);
}
