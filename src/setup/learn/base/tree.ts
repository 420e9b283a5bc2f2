// A project's files, as a fresh worktree would have them. What is broken or too large is the matter of the
// project's own tools: here it reads as empty.
import { basename, dirname, join } from "pathe";
import { MAX_INPUT_BYTES, stat } from "../../../platform/files.ts";
import { memo } from "../../../platform/memo.ts";
import { parseJsonc } from "../../../platform/schema.ts";
import { parseToml } from "../../../platform/toml.ts";
import { yamlValue } from "../../../platform/yaml.ts";

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The table at these keys, or an empty one. */
export function tableAt(value: unknown, ...keys: string[]): Table {
  const found = keys.reduce((at, key) => isTable(at) && Object.hasOwn(at, key) ? at[key] : null, value);
  return isTable(found) ? found : {};
}

export const listOf = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];

export const textOf = (value: unknown): string =>
  ["string", "number", "boolean"].includes(typeof value) ? String(value) : "";

export const textsOf = (value: unknown): string[] => listOf(value).map(textOf).filter(Boolean);

/** Whether `path` is `folder` or lies in it. The top folder is ".". */
export const isIn = (folder: string, path: string): boolean =>
  folder === "." || path === folder || path.startsWith(`${folder}/`);

export const pathFrom = (folder: string, path: string): string => join(folder, path).replace(/(.)\/$/, "$1");

const MAX_YAML = 256 << 10;
const MAX_LOCK_FILE = 16 << 20;

export type Tree = ReturnType<typeof treeOf>;

export function treeOf(root: string, files: readonly string[]) {
  const all = new Set(files);
  const folders = new Map<string, string[]>([[".", []]]);
  for (const path of all) {
    const folder = dirname(path);
    for (let at = folder; !folders.has(at); at = dirname(at)) folders.set(at, []);
    folders.get(folder)!.push(basename(path));
  }
  const text = memo((path) => {
    try {
      const info = all.has(path) ? stat(`${root}/${path}`) : null;
      if (!info?.isFile || info.size > (/\block\b/.test(path) ? MAX_LOCK_FILE : MAX_INPUT_BYTES)) return "";
      return Deno.readTextFileSync(`${root}/${path}`).replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
    } catch {
      return "";
    }
  });
  const parsed = (parse: (text: string) => unknown) =>
    memo((path): Table => {
      try {
        return tableAt(parse(text(path)));
      } catch {
        return {};
      }
    });
  return {
    files,
    text,
    json: parsed(parseJsonc),
    toml: parsed(parseToml),
    yaml: parsed((text) => text.length > MAX_YAML ? null : yamlValue(text)),
    has: (path: string): boolean => all.has(path),
    hasFolder: (path: string): boolean => folders.has(path),
    namesIn: (folder: string): string[] => folders.get(folder) ?? [],
    /** The path of the first of these files that the folder has. */
    first: (folder: string, ...names: string[]): string | undefined =>
      names.map((name) => join(folder, name)).find((path) => all.has(path)),
    /** The folders that hold a file of such a name, each after those above it. */
    foldersWith: (name: RegExp): string[] =>
      [...folders].filter(([, names]) => names.some((each) => name.test(each))).map(([folder]) => folder)
        .sort((a, b) => Number(b === ".") - Number(a === ".") || (a < b ? -1 : 1)),
  };
}

/** A folder, and each one above it. */
export const upFrom = (folder: string): string[] =>
  folder === "." || folder === "/" ? ["."] : [folder, ...upFrom(dirname(folder))];

const ASIDE = new RegExp(
  "(^|/)(" + [
    "node_modules|bower_components|vendor(ed)?|_vendor|third[-_]?party|3rdparty|external|extern|deps",
    "(__|test[-_]?)?fixtures?(__)?|test[-_]?data",
    "_?examples?|samples?|demos?|playgrounds?|sandbox|templates?|starters?|bench(es|marks?)?|fuzz",
    "docs?|documentation|website|\\.[^/]+",
  ].join("|") + ")(/|$)",
  "i",
);

/** Whether a folder holds what the project only shows, tests with or borrows. `butTests` spares the tests themselves. */
export const isAside = (folder: string, butTests = false): boolean =>
  ASIDE.test(folder) || (!butTests && /(^|\/)(tests?|__tests__|spec)\//i.test(folder));
