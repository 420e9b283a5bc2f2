import { refuse } from "./errors.ts";
import type { Git } from "./git.ts";
import { lastLines, linesOf, unique } from "./text.ts";

const piecesOf = (value: string): string[] =>
  value.split(/[\0\r\n]/).map((line) => line.trim()).filter(Boolean);

/** Returns a function that says, of any of `values`, whether a file in one of the commits holds it. */
export async function heldBy(
  git: Git,
  commits: string[],
  values: string[],
): Promise<(value: string) => boolean> {
  const pieces = unique(values.flatMap(piecesOf));
  if (commits.length === 0 || pieces.length === 0) return () => false;
  const args = ["grep", "--no-color", "--text", "-h", "-o", "-F", "-f", "-", ...commits, "--"];
  // Not as arguments, which other users of the machine can see.
  const options = { input: pieces.join("\n"), env: { GIT_NO_REPLACE_OBJECTS: "1", LC_ALL: "C" } };
  const { code, stdout, stderr } = await git.attempt(args, options);
  if (code > 1) refuse("OAH_GIT_FAILED", `git grep failed in ${git.cwd}.`, { details: lastLines(stderr, 5) });
  const found = unique(linesOf(stdout)).join("\n");
  return (value) => value.trim() !== "" && piecesOf(value).every((piece) => found.includes(piece));
}
