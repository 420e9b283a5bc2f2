import { refuse } from "../platform/errors.ts";
import { splitNul } from "../platform/git.ts";
import { proseOf } from "../platform/markdown.ts";
import type { Session } from "../platform/repository.ts";
import { readFromDisk } from "./files.ts";
import { impactHere } from "./impact.ts";
import { languageOf, loadLanguage } from "./languages.ts";
import type { Definition } from "./languages/facts.ts";
import { extensionOf } from "./languages/paths.ts";
import { textOf } from "./scan.ts";
import { isSql, outlineSql, sqlCode } from "./sql.ts";

/** The most files that one search parses. */
const MAX_FILES = 200;

/** A file's text, or why there is none. */
function textAt(root: string, path: string): { text: string; why?: never } | { text?: never; why: string } {
  const content = readFromDisk(root, path) ?? "no such file";
  if (typeof content === "string") return { why: content };
  const text = textOf(content);
  return text === null ? { why: "binary" } : { text };
}

function headingsIn(text: string): Definition[] {
  const prose = proseOf(text).split("\n");
  return text.split("\n").flatMap((line, index) => {
    const [, marks, name] = (prose[index]!.startsWith("#") && /^(#{1,6})\s+(.+)/.exec(line)) || [];
    return name ? [{ kind: "heading", name, line: index + 1, depth: marks!.length - 1 }] : [];
  });
}

/** Null for a kind of file that has no outline. */
async function definitionsIn(text: string, path: string): Promise<Definition[] | null> {
  const language = languageOf(path);
  if (language) return await (await loadLanguage(language)).outline(text, path);
  return isSql(path) ? outlineSql(text) : /^mdx?$/.test(extensionOf(path)) ? headingsIn(text) : null;
}

export async function outline(root: string, path: string): Promise<Definition[]> {
  const { text, why } = textAt(root, path);
  if (text === undefined) refuse("OAH_IMPACT_NO_OUTLINE", `${path} has no outline: ${why}.`);
  return await definitionsIn(text, path) ??
    refuse("OAH_IMPACT_NO_OUTLINE", `${path} is not in a language that oah can outline.`);
}

interface Reference {
  path: string;
  line: number;
  text: string;
  defines: boolean;
}

async function referencesIn(root: string, path: string, word: RegExp, name: string): Promise<Reference[]> {
  const { text = "" } = textAt(root, path);
  const language = languageOf(path);
  const code = language
    ? (await loadLanguage(language)).code(text, path)
    : isSql(path)
    ? sqlCode(text)
    : text;
  const definitions = (await definitionsIn(text, path) ?? []).filter((each) =>
    each.name === name && each.kind !== "impl"
  );
  const definingLines = new Set(definitions.map(({ line }) => line));
  const lines = text.split("\n");
  return code.split("\n").flatMap((each, index) => {
    const defines = definingLines.has(index + 1);
    return word.test(each)
      ? [{ path, line: index + 1, text: lines[index]!.trim().slice(0, 160), defines }]
      : [];
  });
}

/**
 * Where a name stands in code, outside comments and strings; definitions first. With `definedIn`, only in that
 * file and those that depend on it, which tells it from its namesakes.
 */
export async function references(session: Session, name: string, definedIn?: string) {
  if (!/^[\p{L}\p{N}_$#-]{1,200}$/u.test(name)) {
    refuse("OAH_USAGE", `"${name}" is not one identifier.`, {
      next: "Give the bare name, such as parseOrder.",
    });
  }
  const [listing, impact] = await Promise.all([
    session.git.ask(["grep", "--no-color", "--untracked", "--no-recurse-submodules", "-IlzF", "-e", name]),
    definedIn === undefined ? null : impactHere(session, { files: [definedIn] }),
  ]);
  const holders = new Set(splitNul(listing ?? ""));
  const files = impact
    ? [...impact.targets, ...impact.results.filter(({ kind }) => kind !== "cochange").map(({ path }) => path)]
      .filter((path) => holders.delete(path))
    : [...holders].sort((a, b) => Number(!languageOf(a)) - Number(!languageOf(b)));
  const word = new RegExp(`(?<![\\p{L}\\p{N}_$])${RegExp.escape(name)}(?![\\p{L}\\p{N}_$])`, "u");
  const found: Reference[][] = [];
  for (const path of files.slice(0, MAX_FILES)) {
    session.signal.throwIfAborted();
    found.push(await referencesIn(session.root, path, word, name));
  }
  return {
    found: found.flat().sort((a, b) => Number(b.defines) - Number(a.defines)),
    unsearched: Math.max(0, files.length - MAX_FILES),
  };
}
