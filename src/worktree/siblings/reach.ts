// Where the mentions in a folder's files lead, if that is out of the folder.
import { dirname, isAbsolute, join } from "pathe";
import { ifReadable } from "../../platform/files.ts";
import { memo } from "../../platform/memo.ts";
import { decode } from "../../platform/text.ts";
import { type Mention, mentionsIn } from "./mentions.ts";

const MAX_FILE_BYTES = 1 << 20;
/** What these name is for people to read. */
export const PROSE = /\.(md|mdx|rst|adoc|log|map|patch|diff|snap)$/i;

/** The folders around a project may hold anything. What cannot be read there is not needed. */
export const entriesIn = (folder: string): Deno.DirEntry[] =>
  ifReadable(() => [...Deno.readDirSync(folder)]) ?? [];

export const isThere = (path: string): boolean => ifReadable(() => Deno.statSync(path)) !== null;

/** A small text file's content, or what a link names. Empty for anything else. */
export function textAt(path: string): string {
  return ifReadable(() => {
    const info = Deno.lstatSync(path);
    if (info.isSymlink) {
      const target = Deno.readLinkSync(path);
      return isAbsolute(target) ? "" : target;
    }
    const bytes = info.isFile && info.size <= MAX_FILE_BYTES ? Deno.readFileSync(path) : null;
    return bytes && !bytes.includes(0) ? decode(bytes) : "";
  }) ?? "";
}

/** A path that starts in the folder `from`, and goes down from there. */
export interface Reach {
  from: string;
  down: string;
}

const above = (folder: string, levels: number): string => join(folder, "../".repeat(levels), ".");
const firstOf = (path: string): string => path.split("/", 1)[0]!;

export class Folder {
  /** With and without their endings, since imports leave those out. */
  readonly #namesIn = memo((folder) =>
    new Set(entriesIn(folder).flatMap(({ name }) => [name, name.replace(/(?<=.)\..*/s, "")]))
  );

  constructor(readonly root: string) {}

  /** Whether the mention in `file` names something of this folder. */
  holds(file: string, { up, down }: Mention): boolean {
    if (up >= file.split("/").length) return false;
    const names = this.#namesIn(above(dirname(`${this.root}/${file}`), up));
    return names.has(firstOf(down)) || names.has(firstOf(down).replace(/(?<=.)\..*/s, ""));
  }

  /**
   * A path counts from its file's folder. In a script it may count from any other, so those are tried next.
   * `files` is the worktree of this folder that has the file.
   */
  reachesOf(file: string, text: string, files: Folder = this): Reach[] {
    const depth = file.split("/").length - 1;
    return mentionsIn(text).filter((mention) => !files.holds(file, mention)).flatMap(({ up, down }) => {
      const levels = [up - depth, ...Array.from({ length: up }, (_, n) => n + 1)].filter((n) => n > 0);
      const from = levels.map((n) => above(this.root, n)).find((each) => isThere(join(each, firstOf(down))));
      return from === undefined ? [] : { from, down };
    });
  }
}

/** The same for a file that lies in no project's folder, such as a `go.work` above several. */
export const reachesOfLoose = (file: string, text: string): Reach[] =>
  mentionsIn(text, true).map(({ up, down }) => ({ from: above(dirname(file), up), down }));
