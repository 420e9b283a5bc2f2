import { type Git, splitNul } from "./git.ts";

export interface Committed {
  path: string;
  blob: string;
  bytes: number;
  mode: "plain" | "executable" | "link";
}

/** The files and links of a commit or tree, named by its id: all, or those in `folders`. */
export async function listWithLinks(
  git: Git,
  tree: string,
  folders: readonly string[] = [],
): Promise<Committed[]> {
  const args = ["ls-tree", "-r", "-z", "-l", "--full-tree", tree, "--", ...folders];
  return splitNul(await git.remember(args)).flatMap((entry): Committed[] => {
    const [, octal, blob, bytes, path] = /^(\d+) blob (\w+) +(\d+)\t(.+)$/s.exec(entry) ?? [];
    const mode = octal === "120000" ? "link" : octal === "100755" ? "executable" : "plain";
    return path ? [{ path, blob: blob!, bytes: Number(bytes), mode }] : [];
  });
}

/** The regular files among them. */
export async function listCommitted(
  git: Git,
  tree: string,
  folders: readonly string[],
): Promise<Committed[]> {
  return (await listWithLinks(git, tree, folders)).filter(({ mode }) => mode !== "link");
}

/** The files' texts, in order, with any byte order mark. */
export async function readCommitted(git: Git, files: Pick<Committed, "blob">[]): Promise<string[]> {
  if (files.length === 0) return [];
  const divider = crypto.randomUUID();
  const input = files.map(({ blob }) => `${blob}\n`).join("");
  const output = await git.run(["cat-file", `--batch=${divider}`], { input });
  return `\n${output}`.split(`\n${divider}\n`).slice(1);
}
