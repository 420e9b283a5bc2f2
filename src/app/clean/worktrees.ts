import { dirname, normalize } from "pathe";
import { checked } from "../../platform/errors.ts";
import { exists, listFolder, lstat } from "../../platform/files.ts";
import { aboveCorner, nestOf } from "../../platform/layout.ts";
import { isWithin } from "../../platform/paths.ts";
import { targetName, targetRef } from "../../platform/remote.ts";
import type { Session } from "../../platform/repository.ts";
import { unpushedSubmodules } from "../../platform/submodules.ts";
import { capped, linesOf, unique } from "../../platform/text.ts";
import { listWorktrees, type Registered } from "../../platform/worktrees.ts";
import type { Task } from "../../task/task.ts";
import { filesToCopy } from "../../worktree/copies.ts";
import { handiworkAmong } from "../../worktree/handiwork.ts";
import { cornersOf } from "../../worktree/corner.ts";
import { isRemains } from "../../worktree/remains.ts";
import { discardWorktree } from "../../worktree/remove_worktree.ts";
import { listOverlooked } from "../../worktree/unseen.ts";
import { HELD, type Item, linkOnTheWay, type Sweep } from "./sweep.ts";

const listed = (what: string, paths: string[]): string | null =>
  paths.length > 0 ? `${what}: ${capped(paths, 3).join(", ")}` : null;

/** The files that `[worktree] copy` names, or named then, which somebody has changed in the worktree. */
async function changedCopies(task: Task): Promise<string[]> {
  const { worktree, checkout, installed } = task.state;
  const named = await filesToCopy(task, worktree);
  return handiworkAmong(
    task,
    unique([...named, ...installed.filter((path) => exists(`${checkout}/${path}`))]),
  );
}

/** What would be lost with a landed task's worktree, or null if nothing would. */
export async function workIn(task: Task, landed: string): Promise<string | null> {
  const { git, state: { branch } } = task;
  const [status, overlooked, copies] = await Promise.all([
    task.snapshot(),
    listOverlooked(git),
    changedCopies(task),
  ]);
  if (status.branch !== branch) return `it is now on ${status.branch ?? "a detached head"}`;
  if (!await git.contains(landed, status.head)) return "it has commits that did not land";

  return listed("it has uncommitted work", status.dirty) ??
    listed("it holds another repository", status.repositories) ??
    listed("git was told to overlook edits to", overlooked) ??
    listed("its copy differs from your checkout's", copies) ??
    listed("its submodules have commits that exist nowhere else", await unpushedSubmodules(git));
}

/** Also for a path whose end is gone. */
function realPath(path: string): string {
  const parent = dirname(path);
  if (exists(path)) return normalize(Deno.realPathSync(path));
  return parent === path ? path : `${realPath(parent)}/${path.slice(parent.length).replace(/^\//, "")}`;
}

/** Why neither the worktree nor the branch may go. */
async function whyUnlanded({ session, state: { ending, target } }: Task): Promise<string | null> {
  if (ending?.how !== "landed") {
    return ending ? `the task was ${ending.how}, and its work did not land` : "the task has not landed";
  }
  return await session.git.contains(targetRef(target), ending.merge?.commit ?? ending.head)
    ? null
    : `${targetName(target)} does not have the landed commit, as last fetched`;
}

async function whyKept(task: Task, entry: Registered | undefined, landed: string): Promise<string | null> {
  const { session, state: { worktree } } = task;
  const link = linkOnTheWay(aboveCorner(worktree), worktree);
  if (link) return link;
  if (!entry) return "git has no worktree there: it was moved or replaced, or a link now leads to it";
  if (entry.locked) return "it is locked (git worktree unlock)";
  if (isWithin(nestOf(entry.path), realPath(session.cwd))) return "it is the current folder";
  if (!lstat(worktree)) return null;
  if (!lstat(`${worktree}/.git`)?.isFile) return "it is no longer the worktree that oah made";
  const { value, problem } = await checked(() => workIn(task, landed));
  return problem ? `it could not be examined: ${problem.message}` : value;
}

/** Why a landed task's worktree must stay, or null. */
export async function whyWorktreeStays(task: Task, landed: string): Promise<string | null> {
  const real = realPath(task.state.worktree);
  const entry = (await listWorktrees(task.session.git)).find(({ path }) => path === real);
  return await whyUnlanded(task) ?? await whyKept(task, entry, landed);
}

async function cleanTask(
  sweep: Sweep,
  task: Task,
  registered: Registered[],
  hasBranch: boolean,
): Promise<void> {
  const { git } = task.session;
  const { name, worktree, branch, ending } = task.state;
  const real = realPath(worktree);
  const entry = registered.find(({ path }) => path === real);
  const folder: Item | null = entry || lstat(worktree)
    ? { kind: "worktree", task: name, path: worktree }
    : null;
  const ref: Item | null = hasBranch ? { kind: "branch", task: name, path: branch! } : null;
  const first = folder ?? ref;
  if (!first) return;
  const unlanded = await whyUnlanded(task);
  if (unlanded || ending?.how !== "landed") return void sweep.keep(first, unlanded!);
  // `oah land` may still be at work in a task that has just landed.
  if (task.isRunning) return void sweep.keep(first, HELD);

  const isGone = !folder ||
    await sweep.settle(folder, await whyKept(task, entry, ending.head), () => discardWorktree(task));
  if (!isGone || !ref) return;
  const user = registered.find((each) => each !== entry && each.branch === branch);
  const isMerged = await git.contains(ending.head, `refs/heads/${branch}`);
  const why = user
    ? `it is checked out in ${user.path}`
    : isMerged
    ? null
    : "it has commits that did not land";
  await sweep.settle(ref, why, () => git.run(["branch", "--quiet", "-D", branch!]));
}

export async function cleanWorktrees(sweep: Sweep, session: Session, tasks: Task[]): Promise<void> {
  const [registered, refs, corners] = await Promise.all([
    listWorktrees(session.git),
    session.git.run(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/oah/"]),
    cornersOf(session),
  ]);
  const branches = new Set(linesOf(refs));
  const own = tasks.filter(({ state }) => state.own);
  for (const task of own) await cleanTask(sweep, task, registered, branches.has(task.state.branch!));

  const made = new Set(own.flatMap(({ state }) => [state.worktree, nestOf(state.worktree)]));
  const others = new Set([
    ...tasks.map(({ state }) => state.worktree),
    ...corners.flatMap((corner) =>
      listFolder(`${corner}/worktrees`).map(({ name }) => `${corner}/worktrees/${name}`)
    ),
  ]).difference(made);
  for (const path of others) {
    if (lstat(path) && !isRemains(path)) {
      sweep.keep({ kind: "worktree", task: null, path }, "oah did not make it");
    }
  }
}
