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
  /** A line may end inside a span of code. */
  breaksCode: boolean;
  frontMatter: "plain" | "folded" | "spaced";
  indent: string;
  /** Where only `.editorconfig` speaks, what its checkers want every indent to be made of. */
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

/** Of a script, the plain values that come before its overrides. */
function literalsIn(script: string): Table {
  const code = script.replace(/^[ \t]*(\/\/|\/?\*).*/gm, "").split(/\boverrides\b/)[0]!;
  const pairs = code.matchAll(/\b(\w{1,20})["']?\s{0,20}:\s{0,20}["']?(\w+)/g);
  return Object.fromEntries([...pairs].map(([, key, value]) => [key, yamlValue(value!)]));
}

/** The first of these files that is there. One that does not parse says nothing, and is its tool's matter. */
function fileOf(root: string, ...names: string[]): Table | null {
  for (const name of names) {
    const text = textOf(root, name);
    if (text === null) continue;
    if (/\.([cm]?[jt]s|json5)$/.test(name)) return literalsIn(text);
    if (name.endsWith(".toml")) return tableOf(parseToml(text));
    try {
      return tableOf(parseJsonc(text));
    } catch {
      return tableOf(yamlValue(text));
    }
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

/** The version that is installed, or else the least that the manifest allows. */
function versionOf(root: string, name: string): number[] | null {
  const { dependencies, devDependencies } = fileOf(root, "package.json") ?? {};
  const range = tableOf(devDependencies)[name] ?? tableOf(dependencies)[name];
  if (typeof range !== "string") return null;
  const installed = fileOf(root, `node_modules/${name}/package.json`)?.version;
  const [, caret, major, minor] = /^(\^)?\D*(\d+)(?:\.(\d+))?/.exec(String(installed ?? range)) ?? [];
  return [Number(major ?? Infinity), caret ? Infinity : Number(minor ?? Infinity)];
}

const SCRIPTS = ["js", "cjs", "mjs", "ts", "cts", "mts"];
const PRETTIER_FILES = [
  ".prettierrc",
  ...["json", "yaml", "yml", "json5", "toml", ...SCRIPTS].map((ending) => `.prettierrc.${ending}`),
  ...SCRIPTS.map((ending) => `prettier.config.${ending}`),
];

function prettier(root: string, path: string): Settings | null {
  const config = fileOf(root, "package.json")?.prettier ?? fileOf(root, ...PRETTIER_FILES);
  if (!config) return versionOf(root, "prettier") && {};
  const { overrides, ...general } = tableOf(config);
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
    useTabs: own.useTabs ?? false,
    tabWidth: own.indentWidth ?? 2,
    printWidth: own.lineWidth ?? (path.endsWith(".md") ? 80 : 120),
    proseWrap: own.textWrap,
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
  fileOf(root, "biome.json", "biome.jsonc") ?? (versionOf(root, "@biomejs/biome") && {});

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
    useTabs: true,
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
  const { tool, settings } = settingsFor(root, path);
  const { proseWrap } = settings;
  const [major = Infinity, minor = 0] = tool === "prettier" && versionOf(root, "prettier") || [];
  // Before 3.4, Prettier moves an item's text to the next tab stop.
  const isAligned = spacesOf(settings).length === 4 && (major < 3 || (major === 3 && minor < 4));
  // Unless it is told of front matter, Biome takes the first line of that for a rule, and puts a gap below it.
  const isSpaced = tool === "biome" &&
    tableOf(tableOf(biomeConfig(root)!.markdown).parser).frontmatter !== true;
  return {
    // A formatter that keeps the lines leaves the width to markdownlint.
    width: proseWrap === "never"
      ? Infinity
      : Math.min(widthOf(settings), proseWrap === "always" ? Infinity : 80),
    bullet: isAligned ? "-   " : "- ",
    breaksCode: tool === "dprint" && proseWrap === "always",
    frontMatter: isSpaced ? "spaced" : tool === "prettier" && proseWrap === "always" ? "folded" : "plain",
    indent: spacesOf(settings),
    step: tool || !(settings.useTabs || settings.tabWidth) ? null : layoutOf(root, path).indent,
  };
}
