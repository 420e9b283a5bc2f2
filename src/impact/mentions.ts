import { once } from "../platform/memo.ts";
import { type Link, type Linker, type Project, sightings, type SourceFacts } from "./languages/facts.ts";
import { extensionOf, folderOf, nameOf, nearest, stemOf, under } from "./languages/paths.ts";

/** A name that more files share says nothing. */
export const MAX_AMBIGUITY = 3;

const LETTER = String.raw`\w@+\u00c0-\u1fff\u3040-\ud7a3`;
const PART = `[${LETTER}.-]`;
/** The lookbehind keeps each pattern linear. */
const START = `(?<![${LETTER}./-])`;
const WITH_FOLDER = new RegExp(`${START}${PART}*(?:/${PART}+)+`, "g");
const WITH_EXTENSION = new RegExp(`${START}${PART}+\\.[A-Za-z]\\w*(?![\\w/-])`, "g");
/** In code, `a.b` outside quotes is a member. */
const QUOTED = new RegExp(`(?<=["'\`])${PART}+\\.[A-Za-z]\\w*(?=["'\`])`, "g");
const WORD = /(?<![\w./-])[A-Za-z][\w-]{2,}(?![\w/-])/g;
const LOADED =
  /^[ \t]*@?(?:require|require_relative|load|source|import|use|include|forward)\b[ \t('"]+(?:[\w.]{1,200}[.\\:]{1,4})?([\w-]{3,200})\b(?![./\\])/gm;
const LINK =
  /\]\(\s*(?:<([^<>\n]+)>|([^\s()]+(?:\([^\s()]*\)[^\s()]*)*))|^ {0,3}\[[^[\]\n]+\]:[ \t]*<?([^\s>]+)|\b(?:href|src)=["']([^"'\n]+)|\[\[([^\][|#\n]+)/gm;

export const isDocument = (path: string): boolean =>
  /^(md|mdx|markdown|rst|adoc|txt|html?)$/.test(extensionOf(path));
const isData = (path: string): boolean => /^(jsonc?|jsonl|csv|tsv|snap|po|svg)$/.test(extensionOf(path));
/** `user_service`, `user-service` and `UserService` are one name. */
const folded = (word: string): string => word.replace(/[_-]/g, "").toLowerCase();
const isCompound = (word: string): boolean => /[a-z\d](?:[A-Z]|[_-][A-Za-z])/.test(word);

function pathsIn(text: string, patterns: RegExp[]) {
  return patterns.values().flatMap((pattern) => text.matchAll(pattern))
    .filter(({ 0: path }) => path.length < 300)
    .map(({ 0: path, index }): [string, number] => [
      // Without the variable of `$ROOT/a.sh`, a sentence's full stop, or a particle after the extension.
      (text[index - 1] === "$" ? path.replace(/^\w+/, "") : path).replace(
        /(?<=\w)\.+$|(?=[^\0-\x7f])(?<=\.\w+)[^\0-\x7f]+\.?$/,
        "",
      ),
      index,
    ]);
}

function withoutEscapes(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

/** `imported` is null where the language's imports are not understood, and names have to stand in for them. */
export function readMentions(text: string, path: string, imported: Set<string> | null): SourceFacts {
  const found = pathsIn(text, [WITH_FOLDER, imported ? QUOTED : WITH_EXTENSION]);
  const paths = sightings(text, found.filter(([each]) => !imported?.has(each)));
  if (imported || isData(path)) return { paths };
  const words = text.matchAll(WORD).filter(({ 0: word }) =>
    isCompound(word) || (!isDocument(path) && /^[A-Z][a-z]/.test(word))
  )
    .map(({ 0: word, index }): [string, number] => [word, index]);
  if (!isDocument(path)) {
    const loaded = text.matchAll(LOADED).map(({ 1: word, index }): [string, number] => [word!, index]);
    return { paths, words: sightings(text, [...loaded, ...words]) };
  }
  const links = text.matchAll(LINK).map((match): [string, number] => {
    const address = match.slice(1).find(Boolean)!.trim();
    return [
      /^(\w+:|\/\/)/.test(address) ? "" : withoutEscapes(address.replace(/[#?].*|\\$/, "")),
      match.index,
    ];
  });
  return { paths, words: sightings(text, words), links: sightings(text, links) };
}

export function linkMentions({ paths: all, has }: Project): Linker {
  const byStem = once(() => Map.groupBy(all, (path) => folded(stemOf(path))));
  const few = (paths: string[]) => paths.length <= MAX_AMBIGUITY ? paths : [];

  /** Beside the file, else from the top, else wherever a path ends that way. The extension may be left out. */
  function find(written: string, from: string): string[] {
    const places = [under(folderOf(from), written), under("", written)];
    const exact = places.find(has);
    if (exact) return [exact];
    const isAnchored = /^\.\.?\//.test(written);
    const ending = `/${places[1]}`.toLowerCase();
    const fits = (path: string) =>
      places.includes(path) || (!isAnchored && `/${path}`.toLowerCase().endsWith(ending));
    const namesakes = byStem().get(folded(stemOf(written))) ?? [];
    const named = namesakes.filter(fits);
    const bare = (byStem().get(folded(nameOf(written))) ?? []).filter((path) =>
      // Sass leaves out a partial's underscore too.
      [stemOf(path), stemOf(path).replace(/^_/, "")].some((stem) => fits(under(folderOf(path), stem)))
    );
    // Build systems gather headers: `React/Bridge.h` may be `React/Base/Bridge.h`.
    const gathered = isAnchored || !/^\w[^/]*\/.*\.h\w*$/.test(written)
      ? []
      : namesakes.filter((path) =>
        nameOf(path) === nameOf(written) && `/${path}`.includes(`/${folderOf(written)}/`)
      );
    // What is left of an address such as `/users` is too common a word.
    return few(named.length > 0 || /^\/[^/]*$/.test(written) ? named : [...bare, ...gathered]);
  }

  /** Settings, entry points and mocks name a module as `shop.cart`, and its member as `shop.cart.total`. */
  function dotted(written: string, from: string): string[] {
    if (!/^\w+(\.\w+)+$/.test(written)) return [];
    const path = written.replaceAll(".", "/");
    return [path, folderOf(path)].filter((each) => each.includes("/")).flatMap((each) => find(each, from))
      .filter((found) => /\.(py|java|kt)$/.test(found));
  }

  /** A single word is too common to count across languages. */
  const called = (word: string, from: string) =>
    few(
      nearest(
        (byStem().get(folded(word)) ?? []).filter((path) =>
          isCompound(word) || extensionOf(path) === extensionOf(from)
        ),
        from,
      ),
    );

  return (path, { paths = [], words = [], links = [] }) => {
    const link = (kind: Link["kind"], verb: string, line: number) => (to: string): Link => ({
      kind,
      verb,
      to,
      line,
    });
    return [
      ...links.flatMap(([address, line]) => find(address, path).map(link("link", "links to", line))),
      ...paths.flatMap(([written, line]) =>
        [...find(written, path), ...dotted(written, path)].map(link("mention", "names", line))
      ),
      ...words.flatMap(([word, line]) =>
        called(word, path).map(link("mention", `says ${word}, the name of`, line))
      ),
    ];
  };
}
