import { refuse } from "../platform/errors.ts";
import { exists, listFolder, makeFolder, remove, writeText } from "../platform/files.ts";
import { type Git, joinNul, splitNul } from "../platform/git.ts";
import { sparsePatternsOf } from "../platform/sparse.ts";
import type { Task } from "../task/task.ts";

const MAX_DIFF_BYTES = 16 << 20;
/** Files through which a branch could instruct its own reviewer, at any depth and in any case. */
const AGENT_FILES =
  /^(?:.*?\/)??(?:(?:agents(?:\.override)?|claude(?:\.local)?|gemini)\.md|\.(?:claude|codex|agents|gemini|cursor|cursorrules|mcp\.json))(?=\/|$)/is;
/** Outranks the branch's .gitattributes, which could hide a file from the diff or rewrite it at checkout. */
const ATTRIBUTES = "* !diff -text !eol -ident -filter !working-tree-encoding\n";
/** Links become plain files, so none leads out. A user's relative `hooksPath` would find the branch's hooks. */
const CONFIG = "[core]\n\tsymlinks = false\n\thooksPath = .git/hooks\n";

export interface ReviewCopy {
  /** The files of the commit, in a repository with no remote and no hooks. */
  tree: string;
  diffFolder: string;
  diffFile: string;
}

/** The copy borrows the repository's objects and cannot fetch, so it must ask for none that a clone has left out. */
async function followPartialClone(
  source: Git,
  commonDir: string,
  copy: string,
  range: string[],
): Promise<void> {
  if (exists(`${commonDir}/shallow`)) Deno.copyFileSync(`${commonDir}/shallow`, `${copy}/shallow`);
  const patterns = await sparsePatternsOf(source);
  if (patterns) {
    Deno.copyFileSync(patterns, `${copy}/info/sparse-checkout`);
    Deno.writeTextFileSync(`${copy}/config`, "\tsparseCheckout = true\n\tsparseCheckoutCone = false\n", {
      append: true,
    });
  }
  if (listFolder(`${commonDir}/objects/pack`).some(({ name }) => name.endsWith(".promisor"))) {
    // This fetches both sides of each changed file.
    await source.run(["diff-tree", "-r", "--numstat", ...range]);
  }
}

/** Fills `folder` with what a reviewer gets to see of `base..head`. */
export async function makeReviewCopy(
  { session, git: source }: Task,
  folder: string,
  base: string,
  head: string,
  token: string,
): Promise<ReviewCopy> {
  const tree = makeFolder(`${folder}/tree`);
  const diffFolder = makeFolder(`${folder}/review`);
  const diffFile = `${diffFolder}/change.diff`;
  const git = session.git.at(tree);
  await git.run([
    "init",
    "--quiet",
    "--template=",
    `--object-format=${head.length === 64 ? "sha256" : "sha1"}`,
  ]);
  writeText(`${tree}/.git/objects/info/alternates`, `${session.commonDir}/objects\n`);
  writeText(`${tree}/.git/HEAD`, `${head}\n`);
  writeText(`${tree}/.git/info/attributes`, ATTRIBUTES);
  Deno.writeTextFileSync(`${tree}/.git/config`, CONFIG, { append: true });
  await followPartialClone(source, session.commonDir, `${tree}/.git`, [base, head]);

  const [, listing] = await Promise.all([
    git.run([
      ...["-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M", "--no-ext-diff", "--no-textconv"],
      ...["--ignore-submodules=none", `--output=${diffFile}`, base, head],
    ]),
    git.run(["ls-tree", "-r", "-z", "--name-only", head]),
  ]);
  if (Deno.statSync(diffFile).size > MAX_DIFF_BYTES) {
    refuse("OAH_DIFF_TOO_LARGE", "The change's diff is larger than 16 MiB.");
  }
  // It stands on this last line only, so quoting it shows that the reviewer got that far.
  Deno.writeTextFileSync(diffFile, `oah-token: ${token}\n`, { append: true });

  await git.run(["read-tree", "-u", "--reset", head]);
  const agentFiles = splitNul(listing).filter((path) => AGENT_FILES.test(path));
  for (const path of new Set(agentFiles.flatMap((each) => AGENT_FILES.exec(each)!))) {
    remove(`${tree}/${path}`);
  }
  // So that the reviewer's `git status` does not show them as deleted by the change.
  if (agentFiles.length > 0) {
    await git.run(["update-index", "--skip-worktree", "-z", "--stdin"], { input: joinNul(agentFiles) });
  }
  return { tree, diffFolder, diffFile };
}
