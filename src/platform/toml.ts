// Where things stand in a TOML text. The parser keeps no positions.
import { parse, TomlError } from "smol-toml";
import type { Walk } from "./schema.ts";

export interface Statement {
  path: string[];
  isHeader: boolean;
  from: number;
  to: number;
}

export function parseToml(text: string): Record<string, unknown> | TomlError {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (error instanceof TomlError) return error;
    throw error;
  }
}

/** oah's own keys lie nowhere near this deep. */
const MAX_KEYS = 20;

function keysOf(value: unknown, depth = 0): string[] {
  const [first] = value && typeof value === "object" && !Array.isArray(value) && depth < MAX_KEYS
    ? Object.entries(value)
    : [];
  return first ? [first[0], ...keysOf(first[1], depth + 1)] : [];
}

/** Strings of all four kinds, comments, brackets and line ends. */
const TOKEN =
  /"""[^"\\]*(?:(?:\\[^]|"(?!""))[^"\\]*)*"{3,5}|'{3}[^]*?'{3,5}|"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*'|#[^\n]*|[[\]{}\n]|$/g;

const KEY = /^(?:"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*'|[^="']+)*/;

/** `text` must be valid TOML. A statement ends at the first line end outside its strings and brackets. */
export function statementsOf(text: string): Statement[] {
  const found: Statement[] = [];
  let [from, depth, table] = [0, 0, [] as string[]];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "[" || token === "{") depth++;
    if (token === "]" || token === "}") depth--;
    if (depth > 0 || (token !== "\n" && token !== "")) continue;
    const to = index + token.length;
    const source = text.slice(from, to).trimStart();
    if (source && !source.startsWith("#")) {
      const isHeader = source.startsWith("[");
      if (isHeader) table = keysOf(parseToml(source));
      const key = isHeader ? [] : keysOf(parseToml(`${KEY.exec(source)![0]}=0`));
      found.push({ path: [...table, ...key], isHeader, from, to });
    }
    from = to;
  }
  return found;
}

export const walkToml: Walk = (text, found) => {
  let [line, counted] = [1, 0];
  for (const { path, from } of statementsOf(text)) {
    line += text.slice(counted, from).split("\n").length - 1;
    counted = from;
    found(path, line);
  }
};
