// The relative paths that a text names. Every manifest, script and language writes them much alike.

/** `../../shared/lib` goes up 2, and then down `shared/lib`. */
export interface Mention {
  up: number;
  down: string;
}

/** For `git grep`: the start of each mention, with the rest of its line. */
export const MENTION_PATTERN = `\\.\\.([/\\\\]|["'] *[,/]).*`;

/** As in `join("..", "shared")` and `root / ".." / "shared"`. */
const JOINED = /["'] {0,4}[,/] {0,4}["']/g;
const UPWARD = /(?<!\.)((?:\.\.\/){1,20})([^\n\r"'`,;:()<>|&=[\]{}*$#?]{1,200})/g;
const BESIDE = /(?<![\w./])\.\/([\p{L}\p{N}_][^\s"'`,;:()<>|&=[\]{}*$#?]{0,200})/gu;

/** With `beside`, also those that go up nothing, as `./shared`. */
export function mentionsIn(text: string, beside = false): Mention[] {
  if (!beside && !text.includes("..")) return [];
  const plain = text.replace(/\\+/g, "/");
  const found = new Map<string, Mention>();
  const add = (up: number, path: string) => {
    const down = path.trimEnd().replace(/\/+$/, "");
    if (down && !/^(\s|\/|\.\.?(\/|$))/.test(down)) found.set(`${up} ${down}`, { up, down });
  };
  for (const spelling of new Set([plain, plain.replace(JOINED, "/")])) {
    const upward = new RegExp(UPWARD);
    for (let match; (match = upward.exec(spelling));) {
      const [ups, rest] = [match[1]!, match[2]!];
      // A space may end the path, or be part of a name.
      const word = rest.split(/\s/, 1)[0]!;
      for (const path of [word, rest]) add(ups.length / 3, path);
      upward.lastIndex = match.index + ups.length + word.length;
    }
  }
  for (const [, path] of beside ? plain.matchAll(BESIDE) : []) add(0, path!);
  return [...found.values()];
}
