export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json };

/** How a project's formatter lays a file out. */
export interface Layout {
  /** One step in. Null where the project does not say. */
  indent: string | null;
  width: number;
  /** An object on one line has a space inside each brace. */
  isPadded: boolean;
  /** For a new file. */
  lineEnd: string;
}

export const USUAL_LAYOUT: Layout = { indent: null, width: 80, isPadded: true, lineEnd: "\n" };

/** A whole file of oah's. */
export interface FilePart {
  kind: "file";
  text: string;
  executable?: boolean;
  /** A file that holds this text is oah's to replace or remove, whoever edited it. */
  mark?: string;
  /** Written once and then the user's: never replaced, not even by force, and never removed. */
  keep?: boolean;
}

/** The lines between two marker lines. */
export interface BlockPart {
  kind: "block";
  begin: string;
  end: string;
  /** Without the markers. */
  text: string;
  /** A new block goes first, below a `#!` line; otherwise last. */
  first?: boolean;
  /** An empty line parts the text from each marker, as Markdown's formatters want. */
  isSpaced?: boolean;
}

/** One key of a settings file, which is TOML if its name ends so, and otherwise JSON. */
export interface EntryPart {
  kind: "entry";
  at: readonly string[];
  /** An object counts as present while its keys are, whatever the user has added to it. */
  value: Json;
  layout?: Layout;
}

/** One item of a list in a JSON file. */
export interface ItemPart {
  kind: "item";
  at: readonly string[];
  value: Json;
  /** An item whose JSON holds this text is an earlier form of this one. */
  mark?: string;
  layout?: Layout;
}

/** What oah puts into one of the user's files. It is plain data, so that it can be recorded. */
export type Part = FilePart | BlockPart | EntryPart | ItemPart;

/** One part in one text. `take` undoes `put` exactly, except for what was empty before. */
export interface SettingsEdit {
  found: "missing" | "current" | "different";
  put(): string;
  take(): string;
}

export const lineEndOf = (text: string): string => /\r?\n/.exec(text)?.[0] ?? "\n";
export const withLineEnd = (text: string, end: string): string => text.replace(/\r?\n/g, end);

/** What is compared of a text: of Markdown, only what a formatter would leave as it is. */
export function wordingOf(text: string, name: string): string {
  const plain = withLineEnd(text, "\n");
  if (!name.endsWith(".md")) return plain;
  return plain.replace(
    /<!-- (?:markdownlint-[\w -]{1,60}|\w{1,9}-ignore-(?:start|end)) -->|^# prettier-ignore$/gm,
    "",
  )
    .replace(/^[ \t]*(?:[-*+]|\d+[.)]|#+)(?=\s)/gm, (mark) => mark.includes("#") ? "#" : "-")
    .replace(/\\(?=[*_#[\]<>])/g, "").replaceAll("*", "_").replaceAll("'", '"').replace(/\s+/g, " ").trim();
}

export const isTable = (value: unknown): value is Record<string, Json> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const splice = (text: string, from: number, to: number, put = ""): string =>
  text.slice(0, from) + put + text.slice(to);

export function holds(found: unknown, wanted: Json): boolean {
  if (Array.isArray(wanted)) {
    return Array.isArray(found) && found.length === wanted.length &&
      wanted.every((item, index) => holds(found[index], item));
  }
  if (!isTable(wanted)) return found === wanted;
  return isTable(found) && Object.entries(wanted).every(([key, value]) => holds(found[key], value));
}

/** Adds a paragraph at the end, after an empty line. */
export function append(text: string, paragraph: string): string {
  const end = lineEndOf(text);
  return text + (text === "" ? "" : text.endsWith("\n") ? end : end + end) + withLineEnd(paragraph, end);
}

/** Cuts whole lines, and the empty line that `append` put before them unless it still separates something. */
export function cutParagraph(text: string, from: number, to: number): string {
  const [before, after] = [text.slice(0, from), text.slice(to)];
  return (/^(\r?\n|$)/.test(after) ? before.replace(/(?<=\n)\r?\n$/, "") : before) + after;
}
