import { distance } from "fastest-levenshtein";
import { parse, type ParseError, visit } from "jsonc-parser";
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

/** Tells of each key or item and its line. The parsers keep no positions, so the text is read again for them. */
export type Walk = (text: string, found: (path: Path, line: number) => void) => void;

const walkJson: Walk = (text, found) => {
  const onValue = (_at: number, _length: number, line: number, _column: number, path: () => Path) =>
    found(path(), line + 1);
  visit(text, {
    onObjectProperty: (key, _at, _length, line, _column, path) => found([...path(), key], line + 1),
    onObjectBegin: onValue,
    onArrayBegin: onValue,
    onLiteralValue: (_value, ...place) => onValue(...place),
  });
};

/** `file:line` of the first line that has the most of `wanted`, so a missing key is reported where its table starts. */
export function locateKey({ name, text }: Source, wanted: Path, walk = walkJson): string {
  let best = { shared: 0, line: 1 };
  walk(text, (path, line) => {
    const differs = wanted.findIndex((key, index) => key !== path[index]);
    const shared = differs < 0 ? wanted.length : differs;
    if (shared > best.shared) best = { shared, line };
  });
  return `${name}:${best.line}`;
}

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

/** Refuses with the file, line and key of the first thing wrong. */
export function validate<S extends v.GenericSchema>(
  schema: S,
  value: unknown,
  source: Source,
  walk: Walk,
): v.InferOutput<S> {
  const where = (path: Path) => locateKey(source, path, walk);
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

/** The value, and a refusal's words for the first key that appears twice: JSON.parse would silently keep the last. */
function parseStrictly({ name, text, invalid }: Source): { value: unknown; repeated?: string } {
  const at = (offset: number) => `${name}:${linesOf(text.trimEnd().slice(0, offset)).length}`;
  /** The keys so far of each open object or list. */
  const open: Set<string>[] = [];
  const begin = (offset: number) => {
    if (open.push(new Set()) <= MAX_DEPTH) return;
    refuse(invalid, `${at(offset)}: it nests more than ${MAX_DEPTH} levels deep.`);
  };
  // V8 words the fault better, but often gives no position.
  const parseOrRefuse = (faultAt: number): unknown => {
    try {
      return JSON.parse(text);
    } catch (error) {
      const cause = messageOf(error).replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, "");
      refuse(invalid, `${at(faultAt)}: not valid JSON (${cause.replace(/\s/g, " ")}).`);
    }
  };
  let repeated: string | undefined;
  visit(text, {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
    onObjectProperty(key, offset, _length, _line, _column, path) {
      if (open.at(-1)!.has(key)) repeated ??= `${at(offset)}: ${nameOf([...path(), key])} appears twice.`;
      open.at(-1)!.add(key);
    },
    onError: (_code, offset) => parseOrRefuse(offset),
  }, { disallowComments: true });
  return { value: parseOrRefuse(text.length), repeated };
}

export const parseJson = (source: Source): unknown => parseStrictly(source).value;

export function readJson<S extends v.GenericSchema>(schema: S, source: Source): v.InferOutput<S> {
  const { value, repeated } = parseStrictly(source);
  if (repeated) refuse(source.invalid, repeated);
  return validate(schema, value, source, walkJson);
}

/** `JSON.parse` for other tools' manifests, which may have comments and trailing commas. */
export function parseJsonc(text: string): ReturnType<typeof JSON.parse> {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new SyntaxError("not valid JSON");
  return value;
}
