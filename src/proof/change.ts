// A change, split into its code and its tests, and the trees that mix the old of one with the new of the other.
import { lostTests } from "./source/test_names.ts";
import { join } from "pathe";
import { commandWords, pathsNamedBy } from "../gates/commands.ts";
import type { Gate } from "../gates/ledger.ts";
import { Git, isAbsent } from "../platform/git.ts";
import { isPaperwork } from "../platform/paths.ts";
import { among, encode } from "../platform/text.ts";
import { editTree, privateCommit, treeWith } from "../platform/trees.ts";
import { isProtected } from "../task/scope.ts";
import { commandsBehind, mayHoldTests, withTestsOf } from "./source/test_parts.ts";
import { isCheckScript, isTestFile } from "./test_files.ts";

/** A file larger than this is not looked into. */
const MAX_BYTES = 1 << 20;
export const MANIFESTS = ["package.json", "deno.json", "deno.jsonc", "Makefile", "justfile"];

export interface ChangedFile {
  path: string;
  /** Null where it is absent, or is no text. */
  before: string | null;
  after: string | null;
  isNew: boolean;
  isTest: boolean;
  /** For a file that holds both code and tests, where its tests changed. */
  mixed?: { oldCode: string; oldTests: string };
}

export interface SplitChange {
  from: string;
  head: string;
  files: ChangedFile[];
}

/** The texts of these blobs, each named as `COMMIT:PATH`, through one git. */
export async function textsOf(git: Git, names: string[]): Promise<(string | null)[]> {
  if (names.length === 0) return [];
  const input = names.map((name) => `${name.includes("\n") ? "-" : name}\n`).join("");
  const found = (await git.run(["cat-file", "--batch-check"], { input })).split("\n").map((line) => {
    const [, id, size] = /^(\w+) blob (\d+)$/.exec(line) ?? [];
    return id && Number(size) <= MAX_BYTES ? { id, size: Number(size) } : null;
  });
  const child = git.spawn(["cat-file", "--batch"], { stdin: "piped" });
  const ids = found.flatMap((blob) => blob ? `${blob.id}\n` : []).join("");
  ReadableStream.from([encode(ids)]).pipeTo(child.stdin).catch(() => {});
  const [bytes] = await Promise.all([child.stdout.bytes(), child.stderr.cancel(), child.status]);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let at = 0;
  return found.map((blob) => {
    if (!blob) return null;
    const start = bytes.indexOf(10, at) + 1;
    at = start + blob.size + 1;
    const text = decoder.decode(bytes.subarray(start, at - 1));
    return /[\0\ufffd]/.test(text) ? null : text;
  });
}

/** `fix` has the files that the user says are no tests. */
export async function splitChange(
  git: Git,
  { from, head, gates, fix }: { from: string; head: string; gates: Gate[]; fix: string[] },
): Promise<SplitChange> {
  const [changes, reverse] = await Promise.all([git.changes(from, head), git.changes(head, from)]);
  const paths = changes.map(({ path }) => path).filter((path) => !isPaperwork(path) && !isProtected(path));
  const isNew = among(reverse.filter(({ blob }) => isAbsent(blob)).map(({ path }) => path));
  const texts = await textsOf(
    git,
    [...paths, ...MANIFESTS].flatMap((path) => [`${from}:${path}`, `${head}:${path}`]),
  );
  const commands = gates.flatMap(({ check }) => check?.command ?? []);
  const behind = texts.slice(2 * paths.length).flatMap((text, at) =>
    text ? commandsBehind(MANIFESTS[at >> 1]!, text, commands) : []
  );
  const isNamed = among([
    ...gates.flatMap(pathsNamedBy),
    ...behind.flatMap(commandWords).map((word) => join(word)),
  ]);
  const files: ChangedFile[] = [];
  for (const [at, path] of paths.entries()) {
    const [before = null, after = null] = texts.slice(2 * at, 2 * at + 2);
    const isTest = !fix.includes(path) &&
      (isTestFile(path, `${before}\n${after}`) ||
        (isNamed(path) && isCheckScript(path, before ?? after ?? "")));
    const file: ChangedFile = { path, before, after, isNew: isNew(path), isTest };
    files.push(file);
    if (isTest || fix.includes(path) || before === null || after === null || !mayHoldTests(path)) continue;
    const all = [...commands, ...behind];
    const [oldCode, oldTests] = [
      await withTestsOf(path, before, after, all),
      await withTestsOf(path, after, before, all),
    ];
    if (oldCode !== before || oldTests !== after) file.mixed = { oldCode, oldTests };
  }
  return { from, head, files };
}

/** A commit of `onto`, with `paths` as they are in `other`, and some texts put in. */
async function mixedCommit(
  git: Git,
  [onto, other]: [string, string],
  paths: string[],
  texts: [path: string, text: string][],
): Promise<string> {
  if (paths.length + texts.length === 0) return onto;
  let tree = await treeWith(git, onto, other, paths);
  const entries = await Promise.all(texts.map(async ([path, input]) => {
    const [listed, blob] = await Promise.all([
      git.run(["--literal-pathspecs", "ls-tree", onto, "--", path]),
      git.run(["hash-object", "-w", "--no-filters", "--stdin"], { input }),
    ]);
    return `${listed.split(" ")[0]} ${blob}\t${path}`;
  }));
  if (entries.length > 0) tree = await editTree(git, tree, entries);
  return await privateCommit(git, tree, onto, "A probe");
}

export function oldCodeWithNewTests(git: Git, { from, head, files }: SplitChange): Promise<string> {
  const texts = files.flatMap(({ path, mixed }): [string, string][] => mixed ? [[path, mixed.oldCode]] : []);
  return mixedCommit(git, [from, head], files.filter(({ isTest }) => isTest).map(({ path }) => path), texts);
}

/** `files` are those of the change that get their old tests back. */
export function newCodeWithOldTests(
  git: Git,
  { from, head }: SplitChange,
  files: ChangedFile[],
): Promise<string> {
  const texts = files.flatMap(({ path, mixed }): [string, string][] => mixed ? [[path, mixed.oldTests]] : []);
  return mixedCommit(git, [head, from], files.filter(({ isTest }) => isTest).map(({ path }) => path), texts);
}

/** The tests that a change touches, and the names of those that it takes out or skips. */
export function testsIn({ files }: SplitChange, mask: (text: string) => string) {
  const tests = files.filter(({ isTest, mixed }) => isTest || mixed);
  const { removed, skipped } = lostTests(tests);
  return { paths: tests.map(({ path }) => path), removed: removed.map(mask), skipped: skipped.map(mask) };
}
