// Makefiles and justfiles, read as far as their text tells. Nothing in them is run.
import { join } from "pathe";
import { memo } from "../../../platform/memo.ts";
import { folderAt, lineOf, operandsOf, TOP, UNKNOWN, valuesOf } from "../base/shell.ts";
import type { Tree } from "../base/tree.ts";
import type { Runner } from "./task.ts";

interface Recipe {
  needs: string[];
  lines: string[];
  /** The values of its parameters, where none is given. */
  defaults?: Record<string, string>;
  folder?: string;
}

interface Book {
  source: string;
  recipes: Map<string, Recipe>;
  values: Map<string, string>;
  exported: string[];
}

const MAX_LINE = 4000;
const MAX_LINES = 500;
const MAX_INCLUDES = 20;

const linesIn = (tree: Tree, path: string) =>
  tree.text(path).replace(/\\\n[ \t]*/g, " ").split("\n").filter((line) => line.length <= MAX_LINE);
const wordsIn = (text: string) => text.split(/\s+/).filter(Boolean);

/** A recipe's line without its marks. `-` lets it fail. */
const unmarked = (line: string) =>
  line.trim().replace(/^([@+-]*)(.*)/, (_, marks, rest) => marks.includes("-") ? `${rest} || true` : rest);

function expand(text: string, values: Map<string, string>): string {
  let left = 500;
  const once = (part: string, depth: number): string =>
    part.replace(/\$(?:\$|[@<^*?]|[({]([\w.-]+)[)}]|\(shell )|\$[({]/g, (whole, name) => {
      if (whole === "$$" || whole === "$(shell ") return whole === "$$" ? "$" : "$(";
      if (name === undefined) {
        return whole.length === 2 && "({".includes(whole[1]!) ? UNKNOWN + whole : UNKNOWN;
      }
      return depth > 8 || left-- < 0 ? UNKNOWN : once(values.get(name) ?? "", depth + 1);
    });
  return once(text, 0);
}

function readMakefile(tree: Tree, folder: string, source: string): Book {
  const values = new Map([["MAKE", "make"], ["CURDIR", "."], ["PWD", "."], ["CC", "cc"], ["RM", "rm -f"]]);
  const book: Book = { source, recipes: new Map(), values, exported: [] };
  const paths = [source];
  for (const path of paths) {
    let current: Recipe[] = [];
    // Of the branches of a conditional, each one's recipes count, and only the value that holds by default.
    const branches: boolean[] = [];
    let isInDefine = false;
    for (const whole of linesIn(tree, path)) {
      if (isInDefine || /^define\s/.test(whole)) {
        isInDefine = !/^endef/.test(whole);
        continue;
      }
      if (whole.startsWith("\t") && current.length > 0) {
        for (const recipe of current) recipe.lines.push(whole);
        continue;
      }
      const line = whole.replace(/#.*/, "").trim();
      const [, word, rest = ""] = /^(if(?:n?eq|n?def)|else|endif|[-s]?include)\b\s*(.*)/.exec(line) ?? [];
      const [, isExported, name, how, value = ""] =
        /^(export |override )?([\w.-]+)\s*([:?+!]{0,2})=\s*(.*)/.exec(line) ?? [];
      if (word?.startsWith("if")) {
        const [a, b] = expand(rest, values).replace(/[()"' ]/g, "").split(",");
        branches.push((word.endsWith("eq") ? a === b : values.has(rest)) !== word.startsWith("ifn"));
      } else if (word === "else") branches.push(!branches.pop());
      else if (word === "endif") branches.pop();
      else if (word) {
        const named = wordsIn(expand(rest, values)).map((each) => join(folder, each));
        paths.push(
          ...named.filter((each) => !paths.includes(each)).slice(0, Math.max(0, MAX_INCLUDES - paths.length)),
        );
      } else if (name) {
        if (branches.includes(false) || (how === "?" && values.has(name))) continue;
        const added = how === "+" ? `${values.get(name) ?? ""} ${value}` : value;
        values.set(name, how === "!" || added.length > MAX_LINE ? "$@" : added);
        if (isExported === "export ") book.exported.push(name);
      } else if (/^[^:=]+:[^=]*$/.test(line.split(";")[0]!)) {
        const [, targets = "", needs = "", first] = /^([^:]+):+([^;]*)(?:;(.*))?/.exec(line)!;
        current = wordsIn(expand(targets, values)).filter((target) => !/^\.[A-Z]|%/.test(target)).slice(0, 20)
          .map((target) =>
            book.recipes.get(target) ?? book.recipes.set(target, { needs: [], lines: [] }).get(target)!
          );
        for (const recipe of current) {
          recipe.needs.push(needs);
          if (first) recipe.lines.push(first);
        }
      }
    }
  }
  return book;
}

function readJustfile(tree: Tree, source: string): Book {
  const book: Book = { source, recipes: new Map(), values: new Map(), exported: [] };
  const literal = (text: string) => /^(["'])([^"']*)\1$/.exec(text.trim())?.[2] ?? UNKNOWN;
  let current: Recipe | undefined;
  let folder: string | undefined;
  for (const line of linesIn(tree, source)) {
    const [, isExported, variable, value = ""] = /^(export )?([\w-]+)\s*:=(.*)/.exec(line) ?? [];
    const [, name, parameters = "", needs = ""] = /^@?([\w-]+)( [^:]*)?:(?!=)([^#]*)/.exec(line) ?? [];
    if (/^\s/.test(line)) current?.lines.push(line);
    else if (line.startsWith("[")) folder = /working-directory[:( ]+["']([^"']+)/.exec(line)?.[1] ?? folder;
    else if (variable) {
      book.values.set(variable, literal(value));
      if (isExported) book.exported.push(variable);
    } else if (name) {
      const defaults = Object.fromEntries(
        [...parameters.matchAll(/ ([*+]?)\$?([\w-]+)(?:=("[^"]*"|'[^']*'|\S+))?/g)]
          .map(([, many, key, given]) => [key, given ? literal(given) : many === "*" ? "" : UNKNOWN]),
      );
      current = { needs: [needs.replace(/\(([\w-]+)[^()]*\)/g, "$1")], lines: [], defaults, folder };
      book.recipes.set(name, current);
      folder = undefined;
    }
  }
  return book;
}

const RECIPE_FILES = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
};

const books = new WeakMap<Tree, (key: string) => Book>();

export function bookIn(tree: Tree, program: "make" | "just", folder: string, file?: string): Book | null {
  const source = tree.first(folder, ...file ? [file] : RECIPE_FILES[program]);
  if (!books.has(tree)) {
    books.set(
      tree,
      memo((key) => {
        const [program, folder, source] = key.split("\0");
        return program === "make" ? readMakefile(tree, folder!, source!) : readJustfile(tree, source!);
      }),
    );
  }
  return source ? books.get(tree)!([program, folder, source].join("\0")) : null;
}

export const recipes: Runner = ([program, ...args], command, tree) => {
  if (program !== "make" && program !== "just") return null;
  const folder = folderAt(command.folder, valuesOf(args, "-C", "--directory")[0] ?? ".");
  const book = bookIn(tree, program, folder, valuesOf(args, "-f", "--file", "--justfile")[0]);
  if (!book) return null;
  const operands = operandsOf(args, "-C --directory -f --file --justfile").filter((word) =>
    !/^\d+$/.test(word)
  );
  const settings = operands.filter((word) => word.includes("="));
  const given = settings.map((word) => [word.split("=")[0]!, word.slice(word.indexOf("=") + 1)] as const);
  const values = new Map([...Object.entries(command.env), ...book.values, ...given]);
  const named = operands.filter((word) => !word.includes("="));
  const first = values.get(".DEFAULT_GOAL") ?? book.recipes.keys().next().value ?? "";
  const names = named.length > 0 ? named : [first];
  if (!book.recipes.has(names[0]!)) return null;
  const tasks = names.filter((name) => book.recipes.has(name)).map((name) => {
    const recipe = book.recipes.get(name)!;
    const filled = (text: string) =>
      program === "make" ? expand(text, values) : text.replace(/\{\{([^{}]*)\}\}/g, (_, inside: string) => {
        const key = inside.trim();
        if (key === "justfile_directory()") return `${TOP}/${folder}`;
        return (Object.hasOwn(recipe.defaults!, key) ? recipe.defaults![key] : values.get(key)) ?? UNKNOWN;
      });
    const calls = wordsIn(filled(recipe.needs.join(" "))).filter((need) => book.recipes.has(need))
      .map((need) =>
        lineOf([program, ...valuesOf(args, "-f").flatMap((file) => ["-f", file]), ...settings, need])
      );
    const lines = recipe.lines.slice(0, MAX_LINES).filter((line) => !/^[\s@]*\$\((info|warning) /.test(line))
      .map((line) => unmarked(filled(line)));
    return {
      name,
      source: book.source,
      folder: folderAt(folder, recipe.folder ?? "."),
      scripts: [...calls, ...lines[0]?.startsWith("#!") ? [lines.join("\n")] : lines],
      env: Object.fromEntries(book.exported.map((key) => [key, filled(values.get(key)!)])),
    };
  });
  return { tasks, takes: "either" };
};
