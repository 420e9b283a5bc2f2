// A file is read once, into facts that depend on its content alone. Linking then finds the files they name.

/** A piece of text, and the first line that holds it. */
type Sighting = [text: string, line: number];

export interface Import {
  specifier: string;
  line: number;
  /** How a reason words it, where that is not "imports". */
  verb?: string;
  /** It stands in a comment, so nothing is loaded. */
  inComment?: true;
}

/** The values of `exports` and `imports` in a package.json. */
export type Conditions = string | Conditions[] | { [key: string]: Conditions | null };

/** All of a file that the links of other files can depend on. */
export interface Offers {
  /** What a package, module or crate is called. */
  name?: string;
  /** Top-level names, or in SQL the objects that it creates or alters. */
  declares?: string[];
  /** Files to start from: a package's main file, a crate's targets. */
  entries?: string[];
  workspaces?: string[];
  exports?: Conditions;
  imports?: Record<string, Conditions | null>;
  scopes?: Record<string, Record<string, string>>;
  /** Other settings files: `extends` and `importMap`. */
  inherits?: string[];
  references?: string[];
  baseUrl?: string;
  paths?: Record<string, string[]>;
  /** Each dependency's name in code, and its package or folder. */
  dependencies?: [alias: string, source: string][];
  /** Rust's `mod` items, each as `outer::inner`, with its `#[path]`. */
  modules?: [module: string, file: string | null][];
}

export interface GateFacts {
  id: string;
  command: string;
  expect: string;
  cwd: string;
  inputs: string[];
}

export interface SourceFacts {
  /** Why the file, or its imports, could not be read. */
  skipped?: string;
  offers?: Offers;
  imports?: Import[];
  /** Identifiers that may belong to a file which needs no import. */
  names?: Sighting[];
  paths?: Sighting[];
  /** Words that may be a file's name without its extension. */
  words?: Sighting[];
  links?: Sighting[];
  /** SQL objects that it uses. */
  objects?: Sighting[];
  gates?: GateFacts[];
  /** The commands behind `npm run` and `deno task`. */
  scripts?: [name: string, command: string][];
}

/** Best first. */
export const EDGE_KINDS = ["import", "package", "platform", "sql", "link", "mention"] as const;

export interface Label {
  kind: typeof EDGE_KINDS[number];
  /** Reads on with the target's path: "re-exports", "uses Order from". */
  verb: string;
  /** The SQL object that it is about. */
  object?: string;
}

export interface Link extends Label {
  to: string;
  line: number;
}

export interface Project {
  paths: readonly string[];
  has(path: string): boolean;
  /** Empty for a file that is not there. */
  offers(path: string): Offers;
}

export type Linker = (path: string, facts: SourceFacts) => Link[];

export interface Definition {
  kind: string;
  name: string;
  line: number;
  /** How many definitions hold it. */
  depth: number;
}

export interface Language {
  read(text: string, path: string): SourceFacts;
  linker(project: Project): Linker;
  outline(text: string, path: string): Definition[] | Promise<Definition[]>;
  /** The text with its comments and strings blanked. */
  code(text: string, path: string): string;
}

export const importLink = (to: string, { line, verb = "imports" }: Omit<Import, "specifier">): Link => (
  { kind: "import", verb, to, line }
);

/** Gives the line of an offset, and reads no further than it is asked to. */
export function lineFinder(text: string): (offset: number) => number {
  const starts = [0];
  return (offset) => {
    while (starts.at(-1)! <= offset) starts.push(text.indexOf("\n", starts.at(-1)) + 1 || Infinity);
    let [low, high] = [0, starts.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return high;
  };
}

const MAX_SIGHTINGS = 5000;
/** Of an import, a link or a name. Following one takes time by the square of its length. */
export const MAX_NAME = 500;

/** Keeps the first sighting of each text. */
export function sightings(text: string, found: Iterable<[text: string, offset: number]>): Sighting[] {
  const lineAt = lineFinder(text);
  const lines = new Map<string, number>();
  for (const [word, offset] of found) {
    if (word === "" || word.length > MAX_NAME) continue;
    if (!lines.has(word) && lines.set(word, lineAt(offset)).size === MAX_SIGHTINGS) break;
  }
  return [...lines];
}

export const blank = (text: string): string => text.replace(/[^\n]/g, " ");
