// A script as a list of simple commands, each of which knows enough to be written down on its own.
import { isAbsolute, relative } from "pathe";
import { type Command as Parsed, forEachChild, parse, type SyntaxNode } from "unbash";
import { posixWord } from "../../../platform/shell_words.ts";
import { pathFrom } from "./tree.ts";

/** These stand in a text for the repository's top, a value that only CI knows, and a secret. */
export const TOP = "${OAH_TOP}", UNKNOWN = "${OAH_UNKNOWN}", SECRET = "${OAH_SECRET}";

export interface Place {
  /** From the repository's top. It holds a `$` if only running the script would tell. */
  folder: string;
  env: Record<string, string>;
}

export interface Command extends Place {
  words: string[];
  /** The same words, with their quotation marks. */
  written: string[];
  /** It is in a branch, a loop, a substitution or the like, and means something else on its own. */
  isInner: boolean;
  /** The script goes on though it fails. */
  isUnheeded: boolean;
  isBackground: boolean;
}

const MAX_SCRIPT = 64 << 10;
const MAX_VALUE = 2000;
const MAX_VARIABLES = 200;
/** How many loops over plain words are written out. */
const MAX_LOOPS = 2;

export function folderAt(from: string, target: string): string {
  if (target.startsWith(TOP)) return pathFrom(".", `./${target.slice(TOP.length)}`);
  return isAbsolute(target) || /^[~-]/.test(target) || from.includes("$") ? UNKNOWN : pathFrom(from, target);
}

export const withValues = (text: string, values: Record<string, string>): string =>
  text.replace(/\$(?:(\w+)|\{(\w+)(?::?-([^{}]*))?\})/g, (whole, bare, braced, otherwise) => {
    const value = Object.hasOwn(values, bare ?? braced) ? values[bare ?? braced] : otherwise;
    return value === undefined || value.length > MAX_VALUE ? whole : value;
  });

const endsScript = (node: SyntaxNode, script: string) =>
  /\b(exit|return)\b(?! 0)|\bfalse\b/.test(script.slice(node.pos, node.end));

export function commandsIn(script: string, start: Place): Command[] {
  type Setting = Pick<Command, "isInner" | "isUnheeded" | "isBackground">;
  const found: Command[] = [];
  let { folder, env } = start;
  const values = { ...env };
  let loops = MAX_LOOPS;

  function simple(node: Parsed, setting: Setting): void {
    const own: Record<string, string> = {};
    const isExport = node.name?.value === "export";
    for (const each of [...node.prefix, ...isExport ? node.args : []]) {
      // Of a variable that a branch may change, the value before it is the likelier one.
      if (each.type !== "Assignment" || (setting.isInner && Object.hasOwn(values, each.name))) continue;
      own[each.name] = setting.isInner || each.value.type !== "Word"
        ? UNKNOWN
        : withValues(each.value.value, values);
    }
    if (!node.name || isExport) {
      Object.assign(values, own);
      if (isExport && Object.keys(env).length < MAX_VARIABLES) env = { ...env, ...own };
      return;
    }
    const text = [node.name, ...node.args].map((word) =>
      word.text.startsWith("'") ? word.text : withValues(word.text, values)
    ).join(" ");
    // A value may hold several words.
    const again = parse(text).commands[0]?.command;
    const { name, args } = again?.type === "Command" && again.name ? again : node;
    const all = [name!, ...args];
    const words = all.map((word) => word.type === "Word" ? word.value : word.text);
    if (/^(cd|pushd|popd)$/.test(words[0]!)) {
      folder = words[0] === "popd" || words[1] === "-" ? start.folder : folderAt(folder, words[1] ?? "~");
      return;
    }
    found.push({
      words,
      written: all.map(({ text }) => text.replace(/^"([\w:./-]+)"$/, "$1")),
      folder,
      env: { ...env, ...own },
      ...setting,
    });
  }

  function visit(node: SyntaxNode, setting: Setting): void {
    const inner = { ...setting, isInner: true };
    const children = (how: Setting) => forEachChild(node, (child) => void visit(child, how));
    if (node.type === "AndOr") {
      const or = node.operators.indexOf("||");
      const isUnheeded = setting.isUnheeded || (or >= 0 && !endsScript(node.commands.at(-1)!, script));
      const isGuarded = /^(\[|test |command -v|which )/.test(script.slice(node.pos, node.pos + 12));
      return node.commands.forEach((each, at) =>
        visit(each, (or >= 0 && at > or) || isGuarded ? inner : { ...setting, isUnheeded })
      );
    }
    if (node.type === "Pipeline") {
      const isNegated = node.prefixes.some(({ type }) => type === "Negation");
      return node.commands.forEach((each, at) => visit(each, at > 0 || isNegated ? inner : setting));
    }
    if (node.type === "Statement") {
      return children(node.background ? { ...inner, isBackground: true } : setting);
    }
    if (/^(Script|CompoundList|BraceGroup|Redirected)$/.test(node.type)) return children(setting);
    if (node.type === "Command") {
      simple(node, setting);
      return children(inner);
    }
    const items = node.type === "For"
      ? withValues(node.wordlist?.map(({ value }) => value).join(" ") ?? "$", values)
      : "$";
    if (node.type === "For" && /^[\w :./-]{1,200}$/.test(items) && loops-- > 0) {
      for (const item of items.split(" ").filter(Boolean)) {
        values[node.name.value] = item;
        visit(node.body, setting);
      }
      return;
    }
    const before = { folder, env };
    children(node.type === "Subshell" ? setting : inner);
    ({ folder, env } = before);
  }

  if (script.length > MAX_SCRIPT) return [];
  try {
    visit(parse(script), { isInner: false, isUnheeded: false, isBackground: false });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return [];
  }
  return found;
}

/** The value of each use of an option, as in `-r a` and `--requirement=a`. */
export const valuesOf = (args: string[], ...names: string[]): string[] =>
  args.flatMap((arg, at) => {
    const joined = names.find((name) => arg.startsWith(`${name}=`));
    return joined ? [arg.slice(joined.length + 1)] : names.includes(arg) ? args.slice(at + 1, at + 2) : [];
  });

/** The words that are neither an option nor the value of one of `valued`. */
export function operandsOf(args: string[], valued: string): string[] {
  const names = valued.split(" ");
  return args.filter((arg, at) => !arg.startsWith("-") && !names.includes(args[at - 1] ?? "-"));
}

export const lineOf = (words: string[]): string => words.map(posixWord).join(" ");

/** A line as it is run from the repository's top. */
export const inFolder = (folder: string, line: string): string =>
  folder === "." ? line : `cd ${posixWord(folder.startsWith("-") ? `./${folder}` : folder)} && ${line}`;

export const topFrom = (folder: string): string =>
  folder === "." ? "$PWD" : `$PWD/${relative(`/${folder}`, "/")}`;
