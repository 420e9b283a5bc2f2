// The lines that commits add, as every kind of scan reads them.
import { oah } from "../platform/advice.ts";
import { hiddenTexts, textOf } from "../platform/as_text.ts";
import { refuse } from "../platform/errors.ts";
import { stat } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import type { Session } from "../platform/repository.ts";
import { decode, lastLines } from "../platform/text.ts";
import { DIFF_OPTIONS, type Leak, LOG_ENV, LOG_OPTIONS, type Range, revisionsOf } from "./leak.ts";

export const MESSAGE = "(commit message)";
const FILE_NAME = "(a new file's name)";
/** secretlint slows down with each source that it has seen, so lines come in large batches. */
const BATCH_CHARACTERS = 4 << 20;
/** Also a real binary is scanned, and may hold UTF-16 strings, with a NUL beside each ASCII character. */
const UTF16_PADDING = /\0(?=[^\0](?:\0|$))/g;
const LFS_POINTER = /^\+oid sha256:((\w\w)(\w\w)\w{60})$/;
const MAX_LFS_BYTES = 16 << 20;
const PATCH = ["-p", "-U0", "--no-renames", "--full-index"];
/** No reader of these would take them for text, and a history may hold thousands. */
const MEDIA = /\.(?:png|jpe?g|gif|webp|ico|pdf|zip|gz|jar|woff2?|ttf|mp[34])$/i;

export type Added = Omit<Leak, "rule"> & { text: string };

/** Something that a scan has found. Only `leak` may be shown or kept. */
export interface Hit {
  leak: Leak;
  /** The secret itself, as far as it can be told. */
  values: string[];
  /** As the line has it, where that may differ. */
  spelled?: string;
}

async function* streamLines(git: Git, args: string[]): AsyncGenerator<string[]> {
  const child = git.spawn(args, { env: LOG_ENV });
  const stderr = new Response(child.stderr).text();
  let pending = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    const lines = text.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop()!;
    yield lines;
  }
  const [{ success }, complaint] = await Promise.all([child.status, stderr]);
  if (!success) {
    refuse("OAH_LAND_SCAN_FAILED", "git could not list the commits.", {
      details: lastLines(complaint, 5),
      next: oah`land`.after("See to what git reports, then:"),
    });
  }
}

/** A push sends the file that Git LFS keeps, where the commit holds only a pointer to it. */
function linesBehind(line: string, path: string, commonDir: string): string[] {
  const [, id, first, second] = LFS_POINTER.exec(line) ?? [];
  const file = id && `${commonDir}/lfs/objects/${first}/${second}/${id}`;
  if (!file || (stat(file)?.size ?? Infinity) > MAX_LFS_BYTES) return [];
  const bytes = Deno.readFileSync(file);
  return (textOf(path, bytes)?.text ?? decode(bytes)).split("\n");
}

/** The lines that a UTF-16 file has gained, with their numbers. Null for any other file. */
async function wideLines(git: Git, path: string, blobs: string[]): Promise<[string, number][] | null> {
  const [before, after] = MEDIA.test(path) ? [] : await hiddenTexts(git, path, blobs);
  if (!after || after.encoding === "UTF-8") return null;
  const old = new Set(before?.text.split("\n"));
  return after.text.split("\n").flatMap((text, at): [string, number][] =>
    old.has(text) ? [] : [[text, at + 1]]
  );
}

async function* batchesOf({ git, commonDir }: Session, args: string[]): AsyncGenerator<Added[]> {
  let [commit, path, heading, number, inHunk] = ["", "", "", 0, false];
  /** The file's two versions, until they have been looked at. */
  let blobs: string[] | null = null;
  let isRead = false;
  let [batch, size]: [Added[], number] = [[], 0];
  const add = (path: string, line: number, text: string) => {
    batch.push({ commit, path, line, text: text.replace(UTF16_PADDING, "") });
    size += text.length + 1;
  };
  for await (const lines of streamLines(git, ["-c", "core.quotePath=false", ...args, "--"])) {
    for (const line of lines) {
      if (line.startsWith("commit ")) [commit, path, blobs, isRead] = [line.slice(7), MESSAGE, null, false];
      else if (line.startsWith("diff ")) [inHunk, heading, isRead] = [false, line, false];
      else if (line.startsWith("new file ")) add(FILE_NAME, 1, heading);
      else if (line.startsWith("index ")) blobs = line.split(" ")[1]!.split("..");
      else if (line.startsWith("@@")) [inHunk, number] = [true, Number(/\+(\d+)/.exec(line)?.[1])];
      else if (!inHunk && line.startsWith("+++ ")) path = line.slice(4).trimEnd().replace("b/", "");
      else if (inHunk && /^([+ ]|$)/.test(line)) {
        if (blobs && line.includes("\0")) {
          const wide = await wideLines(git, path, blobs);
          for (const [text, at] of wide ?? []) add(path, at, text);
          [blobs, isRead] = [null, wide !== null];
        }
        if (isRead) continue;
        add(path, number++, line.slice(1));
        linesBehind(line, path, commonDir).forEach((text, index) => add(path, index + 1, text));
      }
    }
    if (size < BATCH_CHARACTERS) continue;
    yield batch;
    // A key of many lines may straddle two batches.
    [batch, size] = [batch.slice(-200).filter(({ text }) => text.length < 200), 0];
  }
  if (batch.length > 0) yield batch;
}

/** Every line that a commit of the range adds, its message included. */
export function addedByCommits(session: Session, range: Range): AsyncGenerator<Added[]> {
  // The message is laid out as a hunk of its own.
  const format = "--format=commit %H%n@@ +1 @@%n%w(0,1,1)%B";
  return batchesOf(session, ["log", ...PATCH, ...LOG_OPTIONS, format, ...revisionsOf(range)]);
}

/** The lines that a commit of `tree` would add to `head`. */
export function addedByTree(session: Session, head: string, tree: string): AsyncGenerator<Added[]> {
  return batchesOf(session, ["diff-tree", "-r", ...PATCH, ...DIFF_OPTIONS, head, tree]);
}

/** The lines as one text, and the way back from a place in it. Places must be asked for in order. */
export function joined(lines: Added[]): { content: string; leakAt(offset: number, rule: string): Leak } {
  let [index, end] = [0, lines[0]?.text.length ?? 0];
  return {
    content: lines.map(({ text }) => text).join("\n"),
    leakAt(offset, rule) {
      while (offset > end) end += 1 + lines[++index]!.text.length;
      const { commit, path, line } = lines[index]!;
      return { commit, path, line, rule };
    },
  };
}
