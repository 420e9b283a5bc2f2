import { join } from "pathe";
import type { Env } from "../platform/context.ts";
import { exists, stat } from "../platform/files.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { isWithin, recordsFolder, TASKS_FOLDER } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { digestOf, sha256 } from "../platform/text.ts";
import { wikiFolderIn } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import type { Check, Gate } from "./ledger.ts";

const EMPTY_TREES = [
  "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
  "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
];
const MAX_HASHED_PROGRAM = 1 << 20;

/** The files and environment that a task's gates would run against right now. */
export interface GateInputs {
  snapshot: Snapshot;
  content: string;
  env: Env;
}

/** A path as one line for git, which does not know JSON's `\u` escapes. */
function quoted(path: string): string {
  const octal = (character: string) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${path.replace(/["\\\r\n]/g, octal)}"`;
}

async function ignoredInputs(git: Git, globs: string[], pathspecs: string[]): Promise<string[]> {
  const packages = globs.some((glob) => glob.includes("node_modules"))
    ? []
    : [":(glob,exclude)**/node_modules/**"];
  const listing = await git.run([
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--",
    ...pathspecs,
    ...packages,
  ]);
  const paths = splitNul(listing).filter((path) => stat(`${git.cwd}/${path}`)?.isFile);
  if (paths.length === 0) return [];
  const input = paths.map((path) => `${quoted(path)}\n`).join("");
  return [...paths, await git.run(["hash-object", "--no-filters", "--stdin-paths"], { input })];
}

async function narrowedInputs(
  git: Git,
  globs: string[],
  { snapshot, content }: GateInputs,
): Promise<unknown> {
  const paperwork = [TASKS_FOLDER, recordsFolder(await wikiFolderIn(git, snapshot.tree))];
  const pathspecs = [
    ...globs.map((glob) => `:(glob)${join(glob)}`),
    ...paperwork.map((path) => `:(exclude)${path}`),
  ];
  // A glob cannot see into a submodule, so each one that it points into counts whole.
  const submodules = exists(`${git.cwd}/.gitmodules`)
    ? await git.config("\\.path$", "--file=.gitmodules")
    : [];
  const entered = submodules.filter(([, path]) =>
    globs.some((glob) => glob.startsWith("*") || isWithin(path, join(glob)))
  );
  const empty = EMPTY_TREES.find((id) => id.length === snapshot.tree.length)!;
  const [tracked, ignored] = await Promise.all([
    git.remember([
      "diff-tree",
      "-r",
      "-z",
      empty,
      snapshot.tree,
      "--",
      ...pathspecs,
      ...entered.map(([, path]) => path),
    ]),
    ignoredInputs(git, globs, pathspecs),
  ]);
  // Globs that match nothing are likely a slip, and would keep evidence alive through any change.
  return tracked || ignored.length > 0 ? [tracked, ignored, snapshot.submoduleTrees] : content;
}

/** Identifies the program that the check starts, in a way that holds across worktrees. */
async function programInput(task: Task, check: Check, env: Env): Promise<unknown> {
  const { worktree } = task.state;
  const word = /^[\s(]*(?:\w+=\S*\s+)*(?:"([^"]+)"|'([^']+)'|([^\s;&|<>()]+))/.exec(check.command)?.slice(1)
    .find(Boolean);
  const lookup = { cwd: join(worktree, check.cwd ?? ""), env, platform: task.session.platform };
  const found = word && findProgram(word, lookup);
  if (!found) return null;
  const path = join(Deno.realPathSync(found));
  const { size, mtime } = Deno.statSync(path);
  if (!isWithin(worktree, path)) return [path, size, mtime];
  return [
    path.slice(worktree.length),
    size > MAX_HASHED_PROGRAM ? [size, mtime] : await sha256(Deno.readFileSync(path)),
  ];
}

export const attestationKey = (task: string, { digest }: Gate, content: string): Promise<string> =>
  digestOf(task, digest, content);

/** Evidence is stored under this key, so it is found again exactly while nothing that matters has changed. */
export async function evidenceKey(task: Task, gate: Gate, gateInputs: GateInputs): Promise<string> {
  const { check } = gate;
  if (!check) return await attestationKey(task.name, gate, gateInputs.content);
  const [files, program, copies] = await Promise.all([
    check.inputs.length > 0 ? narrowedInputs(task.git, check.inputs, gateInputs) : gateInputs.content,
    programInput(task, check, gateInputs.env),
    task.settings.worktree.copy.length > 0
      ? import("../worktree/copies.ts").then(({ copiesAsInput }) => copiesAsInput(task, gateInputs.snapshot))
      : [],
  ]);
  const { input_env: names, runner } = task.baseSettings.gates;
  const variables = names.map((name) => [name, gateInputs.env[name] ?? null]);
  return await digestOf(gate.checkDigest, files, program, variables, runner, Deno.build.target, ...copies);
}

/** The clean room's evidence is kept apart from what a gate showed in a worker's folder. */
export const cleanKey = (key: string): string => `clean-${key}`;
