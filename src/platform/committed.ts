import { type Git, splitNul } from "./git.ts";

export interface Committed {
  path: string;
  blob: string;
  bytes: number;
}

/** The regular files of a commit or tree, named by its id, that lie in `folders`. */
export async function listCommitted(
  git: Git,
  tree: string,
  folders: readonly string[],
): Promise<Committed[]> {
  const args = ["ls-tree", "-r", "-z", "-l", "--full-tree", tree, "--", ...folders];
  return splitNul(await git.remember(args)).flatMap((entry) => {
    const [, blob, bytes, path] = /^100\d+ blob (\w+) +(\d+)\t(.+)$/s.exec(entry) ?? [];
    return path ? { path, blob: blob!, bytes: Number(bytes) } : [];
  });
}

/** The files' texts, in order, without byte order marks. */
export async function readCommitted(git: Git, files: Pick<Committed, "blob">[]): Promise<string[]> {
  if (files.length === 0) return [];
  const divider = crypto.randomUUID();
  const input = files.map(({ blob }) => `${blob}\n`).join("");
  const output = await git.run(["cat-file", `--batch=${divider}`], { input });
  return `\n${output}`.split(`\n${divider}\n`).slice(1).map((text) => text.replace(/^\ufeff/, ""));
}
