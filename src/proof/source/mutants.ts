import { lineEndOf, splice, withLineEnd } from "../../platform/settings_edit/part.ts";
import { type Fault, faultsOf } from "./faults.ts";
import { errorsIn, languageOf, readerOf } from "./grammars.ts";
import { changedLines, type Hunk, hunksOf, squeezed, wholeLines } from "./hunks.ts";

export interface ChangedFile {
  path: string;
  /** Null for a new file. For a renamed one, the old text. */
  before: string | null;
  after: string;
}

export interface Mutant {
  path: string;
  /** In `after`, from 1. */
  line: number;
  what: string;
  /** The whole mutated file. */
  text: string;
}

const MAX_LENGTH = 500_000;
/** No one writes lines that are this long on average. */
const MINIFIED_LINE = 300;
/** Each fault that does not parse has cost a reading of the whole file. */
const MAX_MISSES = 10;

const NO_SOURCE = [
  /\.(mdx?|markdown|txt|rst|adoc|org|tex|po|pot|[1-9]|log|patch|diff|snap|golden|map|pem|crt|pdf)$/i,
  /\.(json[c5l]?|ya?ml|toml|ini|cfg|conf|env|properties|xml|plist|[ct]sv|ipynb|lockb?|lockfile|sum|mod|work)$/i,
  /\.(svg|png|jpe?g|gif|ico|webp|gradle(\.kts)?|\w+proj|sln|gemspec|pyi|d\.[cm]?ts|min\.\w+|config\.[cm]?[jt]s)$/i,
  /(^|\/)(\.[^/]*|(Make|Docker|[Jj]ust|Gem|Pip|Proc)file|MANIFEST\.in|py\.typed)$/,
  /(^|\/)((UN)?LICEN[CS]E|COPYING|NOTICE|CHANGE(LOG|S)|HISTORY|NEWS|README|AUTHORS|CONTRIBUT|CODEOWNERS|VERSION)[^/.]*$/,
];

export function isSource({ path, after }: ChangedFile): boolean {
  const isProgram = /\.[^/]+$/.test(path) || after.startsWith("#!");
  return isProgram && after.length <= MAX_LENGTH && !NO_SOURCE.some((names) => names.test(path)) &&
    !after.includes("\0") && after.length <= MINIFIED_LINE * (after.split("\n").length + 1);
}

/** What starts a comment in one language is code in another. */
function commentsOf(path: string): RegExp {
  const line = /\.(sql|lua|hs|elm)$/.test(path)
    ? "--"
    : /\.([ch](pp|xx)?|cc|hh|mm?|cs|swift|s?css|less|html?|vue|svelte)$/.test(path)
    ? "//"
    : "//|#";
  const block = String.raw`/\*[^]*?(?:\*/|(?![^]))|<!--[^]*?(?:-->|(?![^]))`;
  // A hunk may start in the middle of a block, whose lines then start with a star.
  return new RegExp(String.raw`(?<!\S)(?:(?:${line}).*|${block})|^[ \t]+\*(?:/| .*|$)`, "gm");
}

function undoings({ path, after }: ChangedFile, hunks: Hunk[]): Fault[] {
  const comments = commentsOf(path);
  const codeIn = (lines: string[]) => squeezed(lines.join("").replace(comments, ""));
  const starts = [0];
  for (const line of wholeLines(after)) starts.push(starts.at(-1)! + line.length);
  return hunks.filter(({ removed, added }) => codeIn(removed) !== codeIn(added)).map((hunk) => {
    const [first, last] = [hunk.at + 1, hunk.at + hunk.added.length];
    const lines = first === last ? `line ${first}` : `lines ${first} to ${last}`;
    const [from, to] = [starts[hunk.at]!, starts[last]!];
    // The last line of either text may lack its end.
    const [lead, old] = [from > 0 && after[from - 1] !== "\n" ? "\n" : "", hunk.removed.join("")];
    const end = old && !old.endsWith("\n") && to < after.length ? "\n" : "";
    const mark = after.startsWith("\ufeff") ? 1 : 0;
    return {
      from: Math.max(from, mark),
      to: Math.max(to, mark),
      put: withLineEnd(lead + old.replace(/^\ufeff/, "") + end, lineEndOf(after)),
      line: Math.max(1, Math.min(first, starts.length - 1)),
      what: last < first ? "deletion undone" : `${lines} undone`,
      rank: 0,
    };
  });
}

/** FNV-1a with a last mixing, so that like texts fall far apart. */
function lotOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return Math.imul(hash ^ hash >>> 15, 0x85ebca6b) >>> 0;
}

interface Candidate {
  /** How many better ones its line has. */
  depth: number;
  make(): Mutant | null;
}

/** The best of each line, then the second best of each, and so on. */
async function candidatesOf(file: ChangedFile, seed: string): Promise<Candidate[]> {
  const { path, before, after } = file;
  const hunks = hunksOf(before ?? "", after);
  if (hunks.length === 0) return [];
  const language = languageOf(path);
  let faults: Fault[];
  let parses = (_text: string) => true;
  if (language) {
    const read = await readerOf(path);
    const tree = read(after);
    const errors = errorsIn(tree);
    let misses = 0;
    const changed = changedLines(hunks, language === "py" ? "#" : "//");
    faults = tree.length < after.length ? [] : faultsOf(tree, after, language, changed);
    parses = (text) => {
      const mutated = misses < MAX_MISSES ? read(text) : null;
      if (mutated?.length === text.length && errorsIn(mutated) <= errors) return true;
      misses++;
      return false;
    };
  } else faults = undoings(file, hunks);
  const depths = new Map<number, number>();
  return faults.map((fault) => ({ ...fault, lot: lotOf(`${seed} ${path} ${fault.from} ${fault.what}`) }))
    .sort((a, b) => a.rank - b.rank || a.lot - b.lot)
    .map(({ from, to, put, line, what }) => {
      const depth = depths.get(line) ?? 0;
      depths.set(line, depth + 1);
      const make = () => {
        const text = splice(after, from, to, put);
        return text !== after && parses(text) ? { path, line, what, text } : null;
      };
      return { depth, make };
    }).sort((a, b) => a.depth - b.depth);
}

/** At most `max`, in the order in which to try them. The same input and seed give the same list. */
export async function mutantsOf(files: ChangedFile[], seed: string, max: number): Promise<Mutant[]> {
  // An undone hunk is likelier not to compile, so those files come last.
  const placeOf = ({ path }: ChangedFile) => lotOf(`${seed} ${path}`) + (languageOf(path) ? 0 : 2 ** 32);
  const mutants: Mutant[] = [];
  const later: (Candidate & { turn: number })[] = [];
  // One of each file first, so that no file is read once there are enough.
  for (const file of files.filter(isSource).sort((a, b) => placeOf(a) - placeOf(b))) {
    if (mutants.length >= max) break;
    let first: Mutant | null = null;
    for (const [turn, candidate] of (await candidatesOf(file, seed)).entries()) {
      if (first) later.push({ ...candidate, turn });
      else first = candidate.make();
    }
    if (first) mutants.push(first);
  }
  for (const { make } of later.sort((a, b) => a.depth - b.depth || a.turn - b.turn)) {
    if (mutants.length >= max) break;
    const mutant = make();
    if (mutant) mutants.push(mutant);
  }
  return mutants;
}
