import { TomlError } from "smol-toml";
import { refuse } from "../errors.ts";
import { parseToml, type Statement, statementsOf } from "../toml.ts";
import {
  append,
  cutParagraph,
  type EntryPart,
  holds,
  isTable,
  type Json,
  type Layout,
  lineEndOf,
  type SettingsEdit,
  splice,
  USUAL_LAYOUT,
  withLineEnd,
} from "./part.ts";

// Whole lines are spliced, so that the user's comments and order stay. The parser checks each result.

const printKey = (key: string) => /^[\w-]+$/.test(key) ? key : JSON.stringify(key);
const printPair = ([key, value]: [string, Json]): string => `${printKey(key)} = ${print(value)}`;

function print(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(print).join(", ")}]`;
  return isTable(value) ? `{ ${Object.entries(value).map(printPair).join(", ")} }` : JSON.stringify(value);
}

/** A list that is too long for its line has a line for each item. */
export function tomlLine(key: string, value: Json, { width, indent }: Layout): string {
  const line = printPair([key, value]);
  if (line.length <= width || !Array.isArray(value) || value.length === 0) return line;
  return `${printKey(key)} = [\n${value.map((item) => `${indent ?? "  "}${print(item)},\n`).join("")}]`;
}

const startsWith = (path: readonly string[], prefix: readonly string[]) =>
  prefix.every((key, index) => path[index] === key);
const isAt = ({ path }: Statement, at: readonly string[]) =>
  path.length === at.length && startsWith(path, at);

function setKey(text: string, at: readonly string[], value: Json, layout: Layout): string {
  const [table, end] = [at.slice(0, -1), lineEndOf(text)];
  const line = withLineEnd(`${tomlLine(at.at(-1)!, value, layout)}\n`, end);
  const all = statementsOf(text);
  const old = all.find((each) => !each.isHeader && isAt(each, at));
  if (old) return splice(text, old.from, old.to, line);
  if (table.length === 0) return line + text;
  const header = all.findIndex((each) => each.isHeader && isAt(each, table));
  if (header < 0) return append(text, `[${table.map(printKey).join(".")}]\n${line}`);
  const { to } = all.find((_, index) => index >= header && (all[index + 1]?.isHeader ?? true))!;
  return splice(text, to, to, (text[to - 1] === "\n" ? "" : end) + line);
}

/** Cuts everything at or below `at`, and a header that this leaves without keys. */
function cut(text: string, at: readonly string[]): string {
  const all = statementsOf(text);
  const goes = (each?: Statement) => each !== undefined && startsWith(each.path, at);
  const isEmptied = (index: number) =>
    all[index]!.isHeader && isAt(all[index]!, at.slice(0, -1)) && goes(all[index + 1]) &&
    !all[index + 1]!.isHeader && (all[index + 2]?.isHeader ?? true);
  // From the end, and only a cut's surroundings are looked at, so that many cuts do not copy the text many times.
  let [end, rest, start] = [text.length, "", ""];
  for (
    const { isHeader, from, to } of all.filter((each, index) => goes(each) || isEmptied(index)).reverse()
  ) {
    const kept = text.slice(to, end);
    [rest, start] = [kept + rest, (kept + start).slice(0, 2)];
    const around = text.slice(Math.max(0, from - 3), from) + start;
    const at = around.length - start.length;
    end = from - (isHeader ? around.length - cutParagraph(around, at, at).length : 0);
  }
  return text.slice(0, end) + rest;
}

export function editToml(
  text: string,
  { at, value, layout = USUAL_LAYOUT }: EntryPart,
  name: string,
): SettingsEdit {
  const lookUp = (root: unknown) =>
    at.reduce((table, key) => isTable(table) && Object.hasOwn(table, key) ? table[key] : undefined, root);
  const parsed = parseToml(text);
  if (parsed instanceof TomlError) refuse("OAH_SETTINGS_INVALID", `${name}:${parsed.line}: not valid TOML.`);
  const verified = (result: string, isRight: (found: unknown) => boolean) => {
    const after = parseToml(result);
    if (!(after instanceof TomlError) && isRight(lookUp(after))) return result;
    refuse(
      "OAH_SETTINGS_INVALID",
      `${name}: oah cannot edit ${at.join(".")} in the form that it has there.`,
      {
        next: `Write it under a [table] header, not inline, then run the command again.`,
      },
    );
  };
  const old = lookUp(parsed);
  const put = () =>
    isTable(value)
      ? Object.entries(value).reduce((sofar, [key, each]) => {
        const isSet = isTable(old) && holds(old[key], each);
        return isSet || parseToml(sofar) instanceof TomlError
          ? sofar
          : setKey(sofar, [...at, key], each, layout);
      }, text)
      : setKey(text, at, value, layout);
  return {
    found: old === undefined ? "missing" : holds(old, value) ? "current" : "different",
    put: () => verified(put(), (found) => holds(found, value)),
    take: () => old === undefined ? text : verified(cut(text, at), (found) => found === undefined),
  };
}
