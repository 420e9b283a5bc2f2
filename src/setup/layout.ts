// How the project's formatter would lay a file out, as far as its settings can be read without running it.
import { basename, extname } from "pathe";
import picomatch from "picomatch";
import { stat } from "../platform/files.ts";
import { parseJsonc } from "../platform/schema.ts";
import { isTable, type Layout } from "../platform/settings_edit/part.ts";
import { linesOf } from "../platform/text.ts";
import { parseToml } from "../platform/toml.ts";
import { yamlValue } from "../platform/yaml.ts";

export interface ProseLayout {
  /** Infinite where each paragraph is one line. */
  width: number;
  /** What starts an item of a list. */
  bullet: string;
  /** The formatter that a comment keeps away from the text, so that none of its settings matters. */
  keptFrom: "prettier" | "dprint" | null;
  /** An empty line follows the first of the front matter. */
  isSpaced: boolean;
  /** What the checkers of `.editorconfig` want every indent to be made of. */
  step: string | null;
}

/** One tool's settings for one file, in Prettier's names. The values are whatever the project wrote. */
type Settings = Partial<
  Record<"useTabs" | "tabWidth" | "printWidth" | "bracketSpacing" | "proseWrap" | "endOfLine", unknown>
>;
type Table = Record<string, unknown>;

const MAX_BYTES = 256 << 10;
const tableOf = (value: unknown): Table => isTable(value) ? value : {};
const stated = (settings: Settings): Settings =>
  Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));

function textOf(root: string, name: string): string | null {
  const info = stat(`${root}/${name}`);
  return info?.isFile && info.size <= MAX_BYTES
    ? Deno.readTextFileSync(`${root}/${name}`).replace(/^\ufeff/, "")
    : null;
}

/** A text that does not parse says nothing, and is its tool's matter. */
function valueOf(name: string, text: string): unknown {
  if (name.endsWith(".toml")) return parseToml(text);
  try {
    return parseJsonc(text);
  } catch {
    return yamlValue(text);
  }
}

/** The first of these files that is there. */
function fileOf(root: string, ...names: string[]): Table | null {
  for (const name of names) {
    const text = textOf(root, name);
    if (text !== null) return tableOf(valueOf(name, text));
  }
  return null;
}

function matches(globs: unknown, path: string): boolean {
  return [globs].flat().some((glob) =>
    typeof glob === "string" && glob !== "" && glob.length < 200 &&
    picomatch.isMatch(glob.includes("/") ? path : basename(path), glob.replace(/^\.?\/(?=.)/, ""), {
      dot: true,
    })
  );
}

function editorConfig(root: string, path: string): Settings {
  const values = new Map<string, string>();
  let applies = false;
  for (const line of linesOf(textOf(root, ".editorconfig") ?? "").map((each) => each.trim())) {
    const [key = "", value] = line.toLowerCase().split("=").map((each) => each.trim());
    if (line.startsWith("[") && line.endsWith("]")) applies = matches(line.slice(1, -1), path);
    else if (applies && value) values.set(key, value);
  }
  const number = (key: string) => Number(values.get(key)) || undefined;
  return stated({
    useTabs: values.has("indent_style") ? values.get("indent_style") === "tab" : undefined,
    tabWidth: number("indent_size") ?? number("tab_width"),
    printWidth: values.get("max_line_length") === "off" ? Infinity : number("max_line_length"),
    endOfLine: values.get("end_of_line"),
  });
}

/** A tool with no settings of its own still shows where it is installed or run. */
const isMentioned = (root: string, name: string): boolean =>
  ["package.json", ".pre-commit-config.yaml", "Makefile"].some((file) => textOf(root, file)?.includes(name));

const SCRIPTS = ["js", "cjs", "mjs", "ts", "cts", "mts"];
const PRETTIER_DATA = [
  ".prettierrc",
  ...["json", "yaml", "yml", "toml"].map((ending) => `.prettierrc.${ending}`),
];
const PRETTIER_SCRIPTS = [
  ...["json5", ...SCRIPTS].map((ending) => `.prettierrc.${ending}`),
  ...SCRIPTS.map((ending) => `prettier.config.${ending}`),
];

/** The file with Prettier's settings. They are null where it is a script, or only names a shared package. */
function prettierConfig(root: string): { file: string; table: Table | null } | null {
  const own = fileOf(root, "package.json")?.prettier;
  if (own) return { file: "package.json", table: isTable(own) ? own : null };
  const file = [...PRETTIER_DATA, ...PRETTIER_SCRIPTS].find((name) => textOf(root, name) !== null);
  if (!file) return null;
  const value = PRETTIER_DATA.includes(file) ? valueOf(file, textOf(root, file)!) : null;
  return { file, table: isTable(value) ? value : null };
}

/** Whether only running the project's code would show how Prettier lays a file out. */
export const isPrettierUnread = (root: string): boolean => prettierConfig(root)?.table === null;

function prettier(root: string, path: string): Settings | null {
  const config = prettierConfig(root);
  if (!config) return isMentioned(root, "prettier") ? {} : null;
  // That file is formatted too, so it shows the line ends.
  if (!config.table) return textOf(root, config.file)!.includes("\r\n") ? { endOfLine: "crlf" } : {};
  const { overrides, ...general } = config.table;
  const own = [overrides].flat().map(tableOf)
    .filter(({ files, excludeFiles }) => matches(files, path) && !matches(excludeFiles, path));
  return Object.assign(general, ...own.map(({ options }) => tableOf(options)));
}

const languageOf = (path: string): string => ({ ".md": "markdown" })[extname(path)] ?? extname(path).slice(1);

function dprint(root: string, path: string): Settings | null {
  const config = fileOf(root, "dprint.json", "dprint.jsonc", ".dprint.json", ".dprint.jsonc");
  if (!config) return null;
  const own = { ...config, ...tableOf(config[languageOf(path)]) };
  return {
    useTabs: own.useTabs,
    tabWidth: own.indentWidth,
    printWidth: own.lineWidth ?? 120,
    endOfLine: own.newLineKind,
  };
}

function deno(root: string): Settings | null {
  const config = fileOf(root, "deno.json", "deno.jsonc");
  if (!config) return null;
  const own = { ...tableOf(tableOf(config.fmt).options), ...tableOf(config.fmt) };
  return {
    useTabs: own.useTabs ?? false,
    tabWidth: own.indentWidth ?? 2,
    printWidth: own.lineWidth ?? 80,
    proseWrap: own.proseWrap ?? "always",
    endOfLine: own.newLineKind,
  };
}

const biomeConfig = (root: string): Table | null =>
  fileOf(root, "biome.json", "biome.jsonc") ?? (isMentioned(root, "@biomejs/biome") ? {} : null);

function biome(root: string, path: string): Settings | null {
  const config = biomeConfig(root);
  if (!config) return null;
  const formatterIn = (table: Table) => ({
    ...tableOf(table.formatter),
    ...tableOf(tableOf(table[languageOf(path)]).formatter),
  });
  const overrides = [config.overrides].flat().map(tableOf)
    .filter(({ includes, include }) =>
      matches([includes ?? include].flat().filter((glob) => !/^!/.test(`${glob}`)), path)
    );
  const own: Table = Object.assign(formatterIn(config), ...overrides.map(formatterIn));
  if (own.enabled === false) return null;
  return {
    // Shared settings may name another indent. Where none is known, JSON goes on one line.
    useTabs: config.extends ? undefined : true,
    ...own.useEditorconfig === true && editorConfig(root, path),
    ...stated({
      useTabs: own.indentStyle === undefined ? undefined : own.indentStyle === "tab",
      tabWidth: own.indentWidth,
      printWidth: own.lineWidth,
      bracketSpacing: own.bracketSpacing,
      proseWrap: own.proseWrap,
      endOfLine: own.lineEnding,
    }),
  };
}

/** Where a project has several tools, Biome usually takes JSON and leaves Markdown to another. */
function settingsFor(root: string, path: string): { tool?: string; settings: Settings } {
  const general = editorConfig(root, path);
  const tools = { dprint, prettier, biome, deno };
  const order: Record<string, (keyof typeof tools)[]> = {
    json: ["biome", "dprint", "prettier", "deno"],
    markdown: ["dprint", "prettier", "biome", "deno"],
    toml: ["dprint"],
  };
  for (const tool of order[languageOf(path)] ?? []) {
    const own = tools[tool](root, path);
    if (own) return { tool, settings: tool === "prettier" ? { ...general, ...own } : own };
  }
  return { settings: general };
}

const within = (value: unknown, least: number, most: number, otherwise: number): number =>
  typeof value === "number" && value >= least ? Math.min(Math.floor(value), most) : otherwise;
const widthOf = ({ printWidth }: Settings): number => within(printWidth, 20, 10_000, 80);
const spacesOf = ({ tabWidth }: Settings): string => " ".repeat(within(tabWidth, 1, 16, 2));

/** For a file of settings. `path` starts at the top of the checkout. */
export function layoutOf(root: string, path: string): Layout {
  const { settings } = settingsFor(root, path);
  const { useTabs, tabWidth, bracketSpacing, endOfLine } = settings;
  return {
    indent: useTabs === true
      ? "\t"
      : useTabs === undefined && tabWidth === undefined
      ? null
      : spacesOf(settings),
    width: widthOf(settings),
    isPadded: bracketSpacing !== false,
    lineEnd: endOfLine === "crlf" ? "\r\n" : "\n",
  };
}

export function proseLayoutOf(root: string, path: string): ProseLayout {
  const { tool, settings: own } = settingsFor(root, path);
  const keptFrom = tool === "prettier" || tool === "dprint" ? tool : null;
  const settings = keptFrom ? editorConfig(root, path) : own;
  const { proseWrap, useTabs, tabWidth } = settings;
  return {
    // A formatter that keeps the lines leaves the width to markdownlint.
    width: proseWrap === "never"
      ? Infinity
      : Math.min(widthOf(settings), proseWrap === "always" ? Infinity : 80),
    bullet: "- ",
    keptFrom,
    // Unless it is told of front matter, Biome takes the first line of that for a rule, and puts a gap below it.
    isSpaced: tool === "biome" && tableOf(tableOf(biomeConfig(root)!.markdown).parser).frontmatter !== true,
    step: (tool && !keptFrom) || !(useTabs || tabWidth) ? null : useTabs ? "\t" : spacesOf(settings),
  };
}
