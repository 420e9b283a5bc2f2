import { textSides } from "../platform/as_text.ts";
import { refuse } from "../platform/errors.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { isPaperwork } from "../platform/paths.ts";
import { lastLines } from "../platform/text.ts";

const MAX_FILE_LINES = 1500;
const MAX_LINES = 10_000;
const MAX_CHARACTERS = 1 << 20;
/** However full the page is, each file keeps its first lines, so that a large one cannot crowd out the rest. */
const MIN_FILE_LINES = 20;
export const MAX_FILES = 300;
export const MAX_LINE_LENGTH = 1000;
/** Well past what is shown of a line, so that a key on the edge is whole when it is masked. */
const MAX_READ_LINE = 16_000;

/** `--text` outranks a .gitattributes that calls a file binary; the other two, one that names a program for it. */
const PATCH = ["-p", "--text", "--no-ext-diff", "--no-textconv"];
const STATUSES: Record<string, string> = { A: "added", D: "deleted", R: "renamed", T: "type changed" };
const MODES: Record<string, string> = { "100755": "executable", "120000": "link", "160000": "submodule" };

export interface FileDiff {
  path: string;
  renamedFrom: string | null;
  /** Such as `added` and `executable`. */
  traits: string[];
  added: number;
  removed: number;
  /** As git writes them: from the first `@@` on, or in a whole diff with their header. */
  lines: string[];
  /** How many more there are. */
  cut: number;
  /** Why no line of it is shown. */
  withheld: string | null;
  /** Its lines are not the bytes that are stored. */
  isRecoded?: true;
}

export interface Diff {
  base: string;
  /** A commit, or a tree with uncommitted work. */
  tree: string;
  /** The task's own packet, ledger and page of the wiki come last. */
  files: FileDiff[];
}

function parseListing(listing: string): FileDiff[] {
  const fields = splitNul(listing);
  const files: FileDiff[] = [];
  for (let index = 0; index < fields.length;) {
    const [before = "", after = "", , , status = ""] = fields[index++]!.slice(1).split(" ");
    const renamedFrom = status.startsWith("R") ? fields[index++]! : null;
    const lostMode = before === "100755" && after === "100644" ? "no longer executable" : undefined;
    const mode = before === after && after === "100755" ? undefined : MODES[after] ?? lostMode;
    const traits = [STATUSES[status[0]!], mode].filter((trait) => trait !== undefined);
    const path = fields[index++]!;
    files.push({ path, renamedFrom, traits, added: 0, removed: 0, lines: [], cut: 0, withheld: null });
  }
  return files;
}

/** Calls `take` with each line, cut to `most` characters. */
async function eachLine(
  stream: ReadableStream<Uint8Array>,
  most: number,
  take: (line: string) => void,
): Promise<void> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of stream) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop()!.slice(0, most);
    for (const line of lines) take(line.slice(0, most));
  }
}

/** Deals a patch's lines out to `files`, which git lists in the same order. */
function dealer(files: FileDiff[], take: (file: FileDiff, line: string, inHunk: boolean) => void) {
  let [index, header, inHunk] = [-1, "", false];
  return (line: string): void => {
    if (line.startsWith("diff --git ")) {
      // A file that changes its type has two patches under one header.
      if (line !== header) index++;
      [header, inHunk] = [line, false];
    }
    inHunk ||= line.startsWith("@@");
    const file = files[index];
    // Of a binary, only the header is kept.
    if (!file || (file.withheld && (inHunk || /^[-+]/.test(line)))) return;
    if (inHunk && line[0] === "+") file.added++;
    if (inHunk && line[0] === "-") file.removed++;
    take(file, line, inHunk);
  };
}

/** Keeps as many lines of the `shown` files as a page has room for. */
function pageReader(files: FileDiff[], shown: Set<FileDiff>): (line: string) => void {
  const left = { lines: MAX_LINES, characters: MAX_CHARACTERS };
  return dealer(files, (file, line, inHunk) => {
    if (!inHunk) return;
    const room = left.lines > 0 && left.characters > 0 ? MAX_FILE_LINES : MIN_FILE_LINES;
    if (!shown.has(file) || file.cut > 0 || file.lines.length >= room) file.cut++;
    else {
      file.lines.push(line);
      left.lines--;
      left.characters -= Math.min(line.length, MAX_LINE_LENGTH);
    }
  });
}

/** Keeps every line. */
const wholeReader = (files: FileDiff[]): (line: string) => void =>
  dealer(files, (file, line) => file.lines.push(line));

/** What changed from `base` to `tree`, with as many of its lines as a page can hold, or with all. */
export async function readDiff(
  git: Git,
  base: string,
  tree: string,
  { isWhole = false } = {},
): Promise<Diff> {
  const compare = ["diff-tree", "-r", "-M", "--ignore-submodules=none"];
  const { from, to, binaries, recoded } = await textSides(git, base, tree);
  const files = parseListing(await git.run([...compare, "-z", from, to]));
  for (const file of files) {
    if (binaries.has(file.path)) file.withheld = "It is binary.";
    const how = recoded.get(file.path);
    if (how) file.isRecoded = true;
    if (how?.startsWith("UTF-16")) file.traits.push(how);
  }
  const ordered = files.toSorted((a, b) => Number(isPaperwork(a.path)) - Number(isPaperwork(b.path)));
  const child = git.spawn([...compare, ...PATCH, from, to]);
  const [, complaint, { success }] = await Promise.all([
    isWhole
      ? eachLine(child.stdout, Infinity, wholeReader(files))
      : eachLine(child.stdout, MAX_READ_LINE, pageReader(files, new Set(ordered.slice(0, MAX_FILES)))),
    child.stderr.text(),
    child.status,
  ]);
  if (!success) {
    refuse("OAH_GIT_FAILED", "git could not show the diff.", { details: lastLines(complaint, 4) });
  }
  return { base, tree, files: ordered };
}
