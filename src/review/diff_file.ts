// The diff that a reviewer reads.
import { textSides } from "../platform/as_text.ts";
import { refuse } from "../platform/errors.ts";
import { remove } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { encode, unique } from "../platform/text.ts";

const MAX_DIFF_BYTES = 16 << 20;
/** Claude Code and Codex take a file with the byte itself for binary too. */
const NUL = "␀";

export interface Diff {
  text: string;
  /** Lines that say where the text is not as it is stored. */
  notes: string[];
  /** As git wrote it, which keeps text in an older encoding readable for a command engine. */
  bytes?: Uint8Array;
}

/** `git` must be that of the reviewer's copy, in which no attribute calls a file binary. */
export async function readDiff(git: Git, base: string, head: string): Promise<Diff> {
  const file = `${git.cwd}/.git/oah.diff`;
  const { from, to, recoded } = await textSides(git, base, head, NUL);
  await git.run([
    ...["-c", "core.quotePath=false", "-c", "core.bigFileThreshold=512m"],
    ...["diff-tree", "-r", "-p", "-M", "--no-ext-diff", "--no-textconv"],
    ...["--ignore-submodules=none", `--output=${file}`, from, to],
  ]);
  if (Deno.statSync(file).size > MAX_DIFF_BYTES) {
    refuse("OAH_DIFF_TOO_LARGE", "The change's diff is larger than 16 MiB.");
  }
  const bytes = Deno.readFileSync(file);
  const text = new TextDecoder().decode(bytes);
  remove(file);
  const notes = [...recoded].filter(([, how]) => how.startsWith("UTF-16"))
    .map(([path, how]) =>
      `oah: ${JSON.stringify(path)} is shown as UTF-8, where a version of it is stored as ${how}.\n`
    );
  // git lets a NUL through that is far from a file's start.
  if (text.includes("\0") || [...recoded.values()].some((how) => how.includes("NUL"))) {
    notes.push(`oah: ${NUL} stands for a NUL byte.\n`);
  }
  return text.includes("\0") ? { text: text.replaceAll("\0", NUL), notes } : { text, notes, bytes };
}

export const joined = (diffs: Diff[]): Diff => (
  { text: diffs.map(({ text }) => text).join(""), notes: unique(diffs.flatMap(({ notes }) => notes)) }
);

/** The token stands on the last line only, so quoting it shows that the reviewer got that far. */
export function writeDiff(file: string, { text, notes, bytes }: Diff, token?: string): void {
  Deno.writeFileSync(file, bytes ?? encode(text));
  Deno.writeTextFileSync(file, notes.join("") + (token ? `oah-token: ${token}\n` : ""), { append: true });
}
