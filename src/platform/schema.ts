import { closest, distance } from "fastest-levenshtein";
import * as v from "valibot";
import type { Code } from "./codes.ts";
import { messageOf, refuse } from "./errors.ts";
import { linesOf } from "./text.ts";

/** Where a value came from, for messages. */
export interface Source {
  name: string;
  text: string;
  invalid: Code;
  unknownKey?: Code;
}

export function suggestion(word: string, known: readonly string[]): string {
  const near = known.length > 0 ? closest(word, known) : "";
  const isNear = near && (distance(word, near) <= Math.max(2, near.length / 3) ||
    near.toLowerCase() === word.toLowerCase());
  return isNear ? ` Did you mean "${near}"?` : "";
}

/** The parsers keep no positions, so this finds each key of the path in turn. */
function lineOf(text: string, keys: string[]): number {
  const lines = linesOf(text);
  let line = 0;
  for (const key of keys) {
    const pattern = new RegExp(`(^|[\\s[{.,"'])${RegExp.escape(key)}["']?\\s*[=:.\\]]`);
    const found = lines.findIndex((each, index) =>
      index >= line && !/^\s*#/.test(each) && pattern.test(each)
    );
    if (found >= 0) line = found;
  }
  return line + 1;
}

type Nested = { entries?: Record<string, Nested>; wrapped?: Nested; value?: Nested; item?: Nested };

function keysAt(schema: Nested | undefined, path: unknown[]): string[] {
  if (schema?.wrapped) return keysAt(schema.wrapped, path);
  if (!schema || path.length === 0) return Object.keys(schema?.entries ?? {});
  return keysAt(schema.entries?.[String(path[0])] ?? schema.value ?? schema.item, path.slice(1));
}

/** Refuses with the file, line and key of the first thing wrong. */
export function validate<S extends v.GenericSchema>(
  schema: S,
  value: unknown,
  source: Source,
): v.InferOutput<S> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = (issue.path ?? []).map((item) => item.key);
  const keys = path.filter((key) => typeof key === "string");
  const where = `${source.name}:${lineOf(source.text, keys)}`;
  const name = path.join(".") || "the top level";
  if (issue.expected === "never") {
    const hint = suggestion(String(path.at(-1)), keysAt(schema as Nested, path.slice(0, -1)));
    refuse(source.unknownKey ?? source.invalid, `${where}: unknown key ${name}.${hint}`);
  }
  refuse(
    source.invalid,
    `${where}: ${name}${issue.input === undefined ? " is missing" : `: ${issue.message}`}.`,
  );
}

export function parseJson(source: Source): unknown {
  try {
    return JSON.parse(source.text);
  } catch (error) {
    const message = messageOf(error);
    // V8 gives either a line, or a quotation that starts ten characters before the fault.
    const quoted = /, (\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message);
    const offset = quoted
      ? source.text.indexOf(quoted[2]!) + (quoted[1] ? 10 : 0)
      : source.text.trimEnd().length;
    const line = /\(line (\d+)/.exec(message)?.[1] ?? linesOf(source.text.slice(0, offset)).length;
    const cause = message.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, "");
    refuse(source.invalid, `${source.name}:${line}: not valid JSON (${cause}).`);
  }
}

export function readJson<S extends v.GenericSchema>(schema: S, source: Source): v.InferOutput<S> {
  return validate(schema, parseJson(source), source);
}
