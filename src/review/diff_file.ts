// The diff that a reviewer reads.
import { textSides } from "../platform/as_text.ts";
import { refuse } from "../platform/errors.ts";
import type { Git } from "../platform/git.ts";

const MAX_DIFF_BYTES = 16 << 20;
/** Claude Code and Codex take a file with the byte itself for binary too. */
const NUL = "␀";

/** `git` must be that of the reviewer's copy, in which no attribute calls a file binary. */
export async function writeDiff(
  git: Git,
  file: string,
  base: string,
  head: string,
  token: string,
): Promise<void> {
  const { from, to, recoded } = await textSides(git, base, head, NUL);
  await git.run([
    ...["-c", "core.quotePath=false", "-c", "core.bigFileThreshold=512m"],
    ...["diff-tree", "-r", "-p", "-M", "--no-ext-diff", "--no-textconv"],
    ...["--ignore-submodules=none", `--output=${file}`, from, to],
  ]);
  if (Deno.statSync(file).size > MAX_DIFF_BYTES) {
    refuse("OAH_DIFF_TOO_LARGE", "The change's diff is larger than 16 MiB.");
  }
  // git lets a NUL through that is far from a file's start.
  const bytes = Deno.readFileSync(file);
  const spelled = bytes.includes(0) ? new TextDecoder().decode(bytes).replaceAll("\0", NUL) : null;
  if (spelled !== null) Deno.writeTextFileSync(file, spelled);
  const notes = [...recoded].filter(([, how]) => how.startsWith("UTF-16"))
    .map(([path, how]) =>
      `oah: ${JSON.stringify(path)} is shown as UTF-8, where a version of it is stored as ${how}.\n`
    );
  if (spelled !== null || [...recoded.values()].some((how) => how.includes("NUL"))) {
    notes.push(`oah: ${NUL} stands for a NUL byte.\n`);
  }
  // It stands on this last line only, so quoting it shows that the reviewer got that far.
  Deno.writeTextFileSync(file, `${notes.join("")}oah-token: ${token}\n`, { append: true });
}
