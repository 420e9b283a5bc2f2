// Finds the secrets in variables and in files of settings. Hooks need this, and can neither wait for a parser of each
// format nor give up on a file with a mistake in it. So one reader takes whatever gives a value a name.
import type { Env } from "./context.ts";
import { KEY_BEGIN, passwordsIn } from "./secret_shapes.ts";
import { type Hint, hintOf, isSecret, isTelling, looksRandom, type Secret } from "./secret_values.ts";
import { linesOf } from "./text.ts";

/** A value that may be a secret. `hint` is in place of the one that its name gives. */
type Entry = [name: string, value: string, hint?: Hint];

/** `NAME=`, `name: `, `"name": `, `'name' => `, `<name>`, and `'NAME', ` in a call. */
const NAMING =
  /(?<![\w.-])([A-Za-z_][\w.-]{0,99})(?:\\?["']\]?)?[ \t]{0,40}(=>|[?:]?=|:(?!\/\/)|>|(?<=["']),)[ \t]{0,40}/g;
const QUOTED =
  /"""([^]{0,8000}?)"""|'''([^]{0,8000}?)'''|"((?:[^"\\]|\\[^]){0,8000})"|'((?:[^']|''){0,8000})'|`([^`]{0,8000})`/y;
const LINE_START = /(?<=(?:^|\n)[ \t]{0,80}(?:(?:export|set|readonly|-) {1,9}|\$env:|\/\/\S{1,200}:)?["']?)/y;
const LIST = /\[([^[\]{}]{0,8000})\](?!\w)/y;
const REST_OF_LINE = /.*/y;
const WORD = /[^\s;&,<"'`]*/y;
/** An item of a list, or a line of a value that goes on over several. */
const LONE_VALUE = /^\s*(?:- +)?["']?([^\s"'`:=]+={0,2})["']?,?\s*$/;
const PRIVATE_KEY = new RegExp(`${KEY_BEGIN}((?:(?!-----)[^]){0,10000})`, "g");
const PUBLIC_BLOCK =
  /-----BEGIN [A-Z ]{0,30}(?:CERTIFICATE|PUBLIC KEY)[A-Z ]{0,9}-----[^-]*|\b(?:ssh-\w{3,7}|ecdsa-\S{1,20}) AAAA\S+/g;
const ADDRESS = /:\/\/[^\s"'`]+/g;
/** Of a part of an address that is a key, as in a webhook's. */
const MIN_TOKEN_LENGTH = 20;
/** Each one costs time in every text. With more, a file is data and not settings. Half are kept for telling names. */
const MAX_SECRETS = 500;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

function at(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

const unescaped = (text: string): string =>
  text.replace(
    /\\(?:u([\da-fA-F]{4})|([^]))/g,
    (_, code, sign) => code ? String.fromCharCode(parseInt(code, 16)) : ESCAPES[sign] ?? sign,
  );

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Programs differ on escapes and on where a comment begins, so each reading counts. */
function readingsAt(text: string, index: number, isWholeLine: boolean): { values: string[]; end: number } {
  const quoted = at(QUOTED, text, index);
  if (quoted) {
    const value = quoted.slice(1).find((group) => group !== undefined)!;
    return { values: [value, unescaped(value), value.replaceAll("''", "'")], end: index };
  }
  const list = at(LIST, text, index)?.[1];
  if (list) {
    return { values: list.split(",").map((item) => item.trim().replace(/^["']|["']$/g, "")), end: index };
  }
  if (isWholeLine) {
    const value = at(REST_OF_LINE, text, index)![0].split(/(?:^|\s)[#;]/, 1)[0]!.trim();
    return { values: [value, value.replace(/^["']/, "").split("#", 1)[0]!, unescaped(value)], end: index };
  }
  const [word] = at(WORD, text, index)!;
  return { values: [word, decoded(word)], end: index + word.length };
}

function* namedValues(text: string, hasLines: boolean): Generator<Entry> {
  let skipTo = 0;
  for (const { index, 0: naming, 1: name, 2: sign } of text.matchAll(NAMING)) {
    if (index < skipTo) continue;
    const start = index + naming.length;
    const isWholeLine = hasLines && sign !== "," && at(LINE_START, text, index) !== null;
    const isQuoted = /["'`]/.test(text[start] ?? "");
    // In the middle of a line, only a telling name sets a value apart from prose and from the parts of other values.
    if (!isWholeLine && !(isQuoted && sign !== ",") && !isTelling(hintOf(name!))) continue;
    if (sign === "," && !isQuoted) continue;
    const { values, end } = readingsAt(text, start, isWholeLine);
    skipTo = end;
    {
      for (const value of new Set(values)) yield [name!, value];
    }
  }
}

/** Values on lines of their own belong to the name that opened them, or else to the file. */
function* loneValues(text: string, file: string): Generator<Entry> {
  let opener = file;
  for (const line of linesOf(text)) {
    const value = LONE_VALUE.exec(line)?.[1];
    if (value && !/^[#;[<]|^-----|^(?:[A-Za-z]+|[A-Z\d]*_\w+)=$/.test(value)) yield [opener, value];
    else if (line.trim()) {
      opener = /([\w.-]{1,99})["']?\s{0,9}[:=]\s{0,9}[[|>]?[-+]?$/.exec(line.trim().slice(-130))?.[1] ?? "";
    }
  }
}

function* inAddresses(name: string, value: string, mayHoldKeys: boolean): Generator<Entry> {
  for (const { start, end } of passwordsIn(value)) {
    for (const each of [value.slice(start, end), decoded(value.slice(start, end))]) {
      yield [name, each, "password"];
    }
  }
  for (const [address] of mayHoldKeys ? value.matchAll(ADDRESS) : []) {
    const parts = address.replace(/^:\/\/([^/@]*@)?[^/?]*/, "$1").split(/[/?&=@:#]/);
    for (const part of parts) {
      if (part.length >= MIN_TOKEN_LENGTH && looksRandom(part)) yield [name, part, "none"];
    }
  }
}

/** A diff or a log shows a value of several lines one line at a time, so each of those is a secret. */
function* partsOf([name, value, hint = hintOf(name)]: Entry): Generator<Entry> {
  if (value.includes("-----BEGIN") || /^\s*\{\s*"/.test(value)) return;
  const lines = linesOf(value.trim());
  for (const line of lines) yield [name, line.trim().replace(/^(?:Bearer|Basic|token) +/i, ""), hint];
  if (lines.length > 1 && lines.every((line) => !isSecret(line.trim(), hint))) {
    yield [name, value.trim(), hint];
  }
  if (value.includes(",")) {
    for (const item of value.split(",")) if (looksRandom(item.trim())) yield [name, item.trim(), hint];
  }
}

function* keyLines(name: string, text: string): Generator<Entry> {
  for (const [, body] of text.matchAll(PRIVATE_KEY)) {
    for (const line of body!.split(/\s|\\+[rn]/)) {
      if (/^[A-Za-z\d+/]{12,}=*$/.test(line)) yield [name, line, "secret"];
    }
  }
}

function* inNetrc(text: string): Generator<Entry> {
  for (
    const [, quoted, bare] of text.matchAll(
      /\b(?:password|account)\s+(?:"((?:[^"\\\n]|\\.){0,8000})"|(\S+))/g,
    )
  ) {
    yield ["password", bare ?? unescaped(quoted!)];
  }
}

function* inPgpass(text: string): Generator<Entry> {
  for (const line of linesOf(text)) {
    const password = /^(?:(?:[^:\\]|\\.){0,300}:){4}(.+)/.exec(line)?.[1]?.trim() ?? "";
    for (const each of [password, password.replace(/\\(.)/g, "$1")]) yield ["password", each];
  }
}

/** A file that is named like a secret, and holds only that, perhaps after a user's name. */
function* asWhole(file: string, text: string): Generator<Entry> {
  const only = text.trim();
  if (!isTelling(hintOf(file)) || /\n|^[A-Za-z_][\w.-]*\s?(?:=[^=]|: )|^\{|^export /.test(only)) return;
  for (const each of [only, only.slice(only.indexOf(":") + 1)]) yield ["", each, "secret"];
}

function* inSettings(file: string, text: string): Generator<Entry> {
  const named = [...namedValues(text, true)];
  yield* named;
  for (const [name, value] of named) yield* [...inAddresses(name, value, true), ...keyLines(name, value)];
  yield* asWhole(file, text);
  yield* inAddresses("", text, named.length === 0);
  yield* keyLines("", text);
  yield* loneValues(text, file);
}

function chosen(entries: Iterable<Entry>, describe: (name: string) => string): Secret[] {
  const secrets = new Map<string, Secret>();
  let unnamed = 0;
  for (const entry of entries) {
    for (const [name, value, hint] of partsOf(entry)) {
      if (secrets.has(value) || !isSecret(value, hint!)) continue;
      if (!isTelling(hint) && ++unnamed > MAX_SECRETS / 2) continue;
      if (secrets.size < MAX_SECRETS) secrets.set(value, { value, name: describe(name) });
    }
  }
  return [...secrets.values()];
}

/** `path` names the file in messages. */
export function secretsInFile(path: string, whole: string): Secret[] {
  const file = path.slice(path.lastIndexOf("/") + 1).replace(/\.txt$/, "");
  const text = whole.replace(/\r\n?/g, "\n").replace(PUBLIC_BLOCK, "");
  const entries = /netrc$/.test(file)
    ? inNetrc(text)
    : /pgpass/.test(file)
    ? inPgpass(text)
    : inSettings(file, text);
  return chosen(entries, (name) => `${name && name !== file ? name : "a value"} of ${path}`);
}

/** Shells and other programs call their working folder `PWD` too. */
function isPlace(name: string, value: string): boolean {
  if (/^(?:OLD)?PWD$/.test(name)) return true;
  try {
    return /^(?:[A-Za-z]:)?[\\/]\w/.test(value) && Boolean(Deno.lstatSync(value));
  } catch {
    return false;
  }
}

/** Most variables are not the project's, so here a value's looks alone are not enough. */
export function secretsInEnv(env: Env): Secret[] {
  const entries = Object.entries(env).flatMap(([name, value]): Entry[] => {
    const hint = hintOf(name);
    const isNamed = (isTelling(hint) || hint === "unsure") && !isPlace(name, value);
    if (!isNamed && !/[:=]|-----/.test(value)) return [];
    const inside = [...namedValues(value, false)].filter(([inner]) => isTelling(hintOf(inner)));
    return [
      ...isNamed ? [[name, value] as Entry] : [],
      ...inside.map(([inner, each]): Entry => [name, each, hintOf(inner)]),
      ...inAddresses(name, value, isNamed),
      ...keyLines(name, value),
    ];
  });
  return chosen(entries, (name) => `the variable ${name}`);
}
