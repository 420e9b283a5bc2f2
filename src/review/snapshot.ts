import { exists, listFolder, makeFolder, remove, removeAnyway, writeText } from "../platform/files.ts";
import { type Git, joinNul, splitNul } from "../platform/git.ts";
import { MANY_FILES } from "../platform/snapshot.ts";
import { sparsePatternsOf } from "../platform/sparse.ts";
import type { Task } from "../task/task.ts";
import { cornerOf } from "../worktree/corner.ts";
import { filtersOf } from "../worktree/filters.ts";
import { Packages } from "../worktree/packages.ts";
import { innerPath, surround, surroundingsOf } from "../worktree/surroundings.ts";
import type { Differ, Difference } from "./since.ts";
import { Smudger } from "./smudger.ts";
import { type Diff, readDiff } from "./diff_file.ts";
import { markAsSpare, MAX_SPARES, renewSpare, takeCopy } from "./spares.ts";

/** Files through which a branch could instruct its own reviewer, at any depth and in any case. */
const AGENT_FILES =
  /^(?:.*?\/)??(?:(?:agents(?:\.override)?|claude(?:\.local)?|gemini)\.md|\.(?:claude|codex|agents|gemini|cursor|cursorrules|mcp\.json))(?=\/|$)/is;
/** Much quicker, over many thousands of paths. */
const MAY_BE_AGENTS = /agents|claude|gemini|codex|cursor|mcp/i;
/** Outranks the branch's .gitattributes, which could hide a file from the diff or rewrite it at checkout. */
const ATTRIBUTES = "* !diff -text !eol -ident -filter !working-tree-encoding\n";
const CONFIG = [
  // A user's relative `hooksPath` would find the branch's hooks.
  "hooksPath = .git/hooks",
  // Whatever the user has set, the index alone must tell which files of a spare have changed.
  ...[
    "fsmonitor = false",
    "splitIndex = false",
    "ignoreStat = false",
    "trustctime = true",
    "checkStat = default",
  ],
].reduce((text, line) => `${text}\t${line}\n`, "[core]\n");

/** Disposing of it deletes it, or keeps it as a spare. */
export interface ReviewCopy extends Disposable {
  /** The files of the commit, in a repository with no remote and no hooks. */
  tree: string;
  diffFolder: string;
  whole: Diff;
  difference: Difference | null;
}

/** The copy borrows the repository's objects and cannot fetch, so it must ask for none that a clone has left out. */
function followPartialClone(commonDir: string, copy: string, patterns: string | null): void {
  if (exists(`${commonDir}/shallow`)) Deno.copyFileSync(`${commonDir}/shallow`, `${copy}/shallow`);
  if (patterns) {
    Deno.copyFileSync(patterns, `${copy}/info/sparse-checkout`);
    Deno.writeTextFileSync(`${copy}/config`, "\tsparseCheckout = true\n\tsparseCheckoutCone = false\n", {
      append: true,
    });
  }
}

/** Makes `git`'s folder a repository that stands at `head`. It has no remote and no hooks. */
async function initCopy(git: Git, commonDir: string, head: string): Promise<void> {
  const tree = git.cwd;
  await git.run([
    "init",
    "--quiet",
    "--template=",
    `--object-format=${head.length === 64 ? "sha256" : "sha1"}`,
  ]);
  writeText(`${tree}/.git/objects/info/alternates`, `${commonDir}/objects\n`);
  writeText(`${tree}/.git/HEAD`, `${head}\n`);
  writeText(`${tree}/.git/info/attributes`, ATTRIBUTES);
  Deno.writeTextFileSync(`${tree}/.git/config`, CONFIG, { append: true });
}

/**
 * What a reviewer gets to see of `base..head`. `setUp` is given all of the commit's files. `narrow` comes before it,
 * so that no code of the change has run in the copy when the diffs are made.
 */
export async function makeReviewCopy(
  task: Task,
  base: string,
  head: string,
  narrow: (differ: Differ) => Promise<Difference | null>,
  setUp: (git: Git, packages: Packages) => Promise<void>,
): Promise<ReviewCopy> {
  const { session, git: source } = task;
  const [corner, patterns, surroundings, filters] = await Promise.all([
    cornerOf(session),
    sparsePatternsOf(source),
    surroundingsOf(task, head),
    filtersOf(source),
  ]);
  const inner = innerPath(surroundings);
  const isPlain = !patterns && !inner;
  using held = new DisposableStack();
  const { slot, folder: copy } = held.use(takeCopy(session, corner));
  let isKept = false;
  held.defer(() => removeAnyway(isKept ? `${copy}/review` : copy));
  const tree = copy + (inner || "/tree");
  const git = session.git.beside(tree, session.onSpawn);
  const packages = new Packages(task, git, () => `${copy}/packages.json`);
  const paths = splitNul(await source.run(["ls-tree", "-r", "-z", "--name-only", "--full-tree", head]));
  if (!isPlain || !renewSpare(copy, paths, await packages.keptFor(head))) {
    packages.forget();
    removeAnyway(copy);
    Deno.mkdirSync(copy, { recursive: true, mode: 0o700 });
  }
  surround(task, surroundings, makeFolder(tree));
  removeAnyway(`${copy}/review`);
  const diffFolder = makeFolder(`${copy}/review`);
  await initCopy(git, session.commonDir, head);
  followPartialClone(session.commonDir, `${tree}/.git`, patterns);
  const smudger = new Smudger(source, git, filters.map(({ name }) => name));
  const isPartial = listFolder(`${session.commonDir}/objects/pack`).some(({ name }) =>
    name.endsWith(".promisor")
  );
  const diffOf = async (from: string, to: string) => {
    // This fetches both sides of each changed file.
    if (isPartial) await source.run(["diff-tree", "-r", "--numstat", from, to]);
    return await readDiff(git, ...await smudger.sidesOf(from, to));
  };
  const whole = await diffOf(base, head);
  const difference = await narrow({ whole, diffOf });

  await git.run(["read-tree", "-u", "--reset", head]);
  const smudged = await smudger.writeFiles(head, paths);
  await setUp(git, packages);
  const agentFiles = paths.filter((path) => MAY_BE_AGENTS.test(path) && AGENT_FILES.test(path));
  for (const path of new Set(agentFiles.flatMap((each) => AGENT_FILES.exec(each)!))) {
    remove(`${tree}/${path}`);
  }
  // Packages are large, so only one copy has them for good.
  isKept = isPlain &&
    (Packages.areWanted(task) ? slot === 0 : paths.length >= MANY_FILES && slot < MAX_SPARES);
  const { setup, copy: copied } = task.settings.worktree;
  const isBare = setup.length + copied.length === 0 && !exists(`${tree}/.gitmodules`);
  if (isKept) markAsSpare(copy, isBare ? paths : null);
  // So that the reviewer's `git status` does not take them for part of the change.
  const hidden = [...agentFiles, ...smudged];
  if (hidden.length > 0) {
    await git.run(["update-index", "--skip-worktree", "-z", "--stdin"], { input: joinNul(hidden) });
  }
  return Object.assign(held.move(), { tree, diffFolder, whole, difference });
}
