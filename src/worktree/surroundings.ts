// Gives a worktree the siblings that the user's checkout has.
import { dirname, relative } from "pathe";
import { asideMessage, folderFor, putAside } from "../platform/aside.ts";
import { exists, listFolder, lstat, makeFolder, rename } from "../platform/files.ts";
import { cornerAround, nestOf } from "../platform/layout.ts";
import { STANDING_FILE } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { recordOf, samePlace } from "../platform/worktree_links.ts";
import { Lane } from "../task/lane.ts";
import type { Task } from "../task/task.ts";
import { filesToCopy } from "./copies.ts";
import { handiworkAmong } from "./handiwork.ts";
import { recordMove } from "./places.ts";
import { removeWorktree } from "./records.ts";
import { installAgain, relink } from "./relink.ts";
import { asideFolder } from "./set_aside.ts";
import { candidatesIn } from "./siblings/candidates.ts";
import { findSiblings, innerPath, type Surroundings } from "./siblings/find.ts";
import { besideWorktree, isWritten, placeSiblings } from "./siblings/place.ts";
import { Folder, textAt } from "./siblings/reach.ts";

export { innerPath, type Surroundings };

interface Project {
  checkout: string;
  /** Where its files are read, and the tree that they make. */
  folder: string;
  tree: string;
  /** Files of the checkout that git does not track. */
  copies?: string[];
  /** Commands and requests, whose paths count from the top. */
  texts: (string | null | undefined)[];
}

export async function surroundingsIn(session: Session, project: Project): Promise<Surroundings> {
  const { checkout, folder, tree, copies = [], texts } = project;
  const files = await candidatesIn(session.git.at(folder), tree, session.stateDir);
  const [here, there] = [new Folder(folder), new Folder(checkout)];
  return findSiblings(session, checkout, [
    ...files.flatMap((file) => there.reachesOf(file, textAt(`${folder}/${file}`), here)),
    ...copies.flatMap((file) => there.reachesOf(file, textAt(`${checkout}/${file}`))),
    ...[...texts, textAt(`${checkout}/${STANDING_FILE}`)].flatMap((text) => there.reachesOf("", text ?? "")),
  ]);
}

/** `tree` is what the task's worktree holds. */
export async function surroundingsOf(task: Task, tree: string): Promise<Surroundings> {
  const { checkout, worktree, request, ledger } = task.state;
  return await surroundingsIn(task.session, {
    checkout,
    folder: worktree,
    tree,
    copies: await filesToCopy(task, checkout),
    texts: [request, ledger?.text, ...task.settings.worktree.setup],
  });
}

/** For any folder in which the task's code runs. Its path must end as `innerPath` says. */
export function surround(task: Task, surroundings: Surroundings, folder: string): void {
  for (const name of placeSiblings(surroundings, folder)) {
    task.notice(
      "OAH_SIBLING_LEADS_BACK",
      `The folder ${name} refers back to ${surroundings.checkout}, and is too large to copy. ` +
        "What a check reaches through it is your checkout's code, and not this change.",
    );
  }
}

function* writtenIn(path: string): Generator<string> {
  const info = lstat(path);
  if (info?.isFile && isWritten(info)) yield path;
  for (const { name } of info?.isDirectory ? listFolder(path) : []) yield* writtenIn(`${path}/${name}`);
}

/** Sets aside what somebody wrote beside the task's worktree, or into those folders there that `only` picks. */
export async function keepFromNest(task: Task, only?: (path: string) => boolean): Promise<void> {
  const { worktree } = task.state;
  const nest = nestOf(worktree);
  const written = besideWorktree(nest, worktree).filter(only ?? Boolean).flatMap((
    path,
  ) => [...writtenIn(path)]);
  const paths = (await handiworkAmong(task, written.map((path) => relative(worktree, path))))
    .map((path) => relative(nest, `${worktree}/${path}`));
  if (paths.length === 0) return;
  const folder = folderFor(asideFolder(task), nest, paths);
  task.notice("OAH_SET_ASIDE", asideMessage("Written beside the worktree", paths, folder));
  putAside(folder, nest, paths, "move");
}

/** The move is on record first, so that the next command finds the folder wherever a crash leaves it. */
async function moveInto(task: Task, inner: string): Promise<void> {
  const { session, name, state: { worktree, prepared } } = task;
  const usual = `${cornerAround(worktree)}/worktrees/${name}`;
  const nest = [usual, `${usual}+`].find((each) => !lstat(each));
  if (!nest) return;
  if (samePlace(session.root, worktree)) {
    const text =
      `the worktree lacks its sibling folders. To get them, run oah resume in ${task.state.checkout}`;
    return session.report({ kind: "did", ok: false, text });
  }
  const [to, record] = [nest + inner, recordOf(worktree)!];
  await keepFromNest(task);
  makeFolder(dirname(to));
  recordMove(task, { worktree: to });
  rename(worktree, to);
  await relink(session.git, record, to);
  await removeWorktree(session, worktree);
  if (prepared) installAgain(task);
  session.report({ kind: "did", ok: true, text: `moved the worktree to ${to}, beside its siblings` });
}

/**
 * Brings the siblings of the task's or the lane's own worktree up to date. A task's worktree that has no room for them
 * is moved to a place that has, unless it `isBusy`. One that the user has moved stays. Returns whether it was moved.
 */
export async function surroundWorktree(task: Task, tree: string, isBusy = false): Promise<boolean> {
  const { own, worktree, corner } = task.state;
  if (!own || cornerAround(worktree) !== corner || !exists(`${worktree}/.git`)) return false;
  const surroundings = await surroundingsOf(task, tree);
  const inner = innerPath(surroundings);
  const hasRoom = () => task.state.worktree.slice(nestOf(task.state.worktree).length).endsWith(inner);
  if (!hasRoom() && !isBusy && !(task instanceof Lane)) await moveInto(task, inner);
  if (!hasRoom()) return false;
  const folder = task.state.worktree;
  const links = surroundings.siblings.filter(({ leadsBack }) => !leadsBack)
    .map(({ path }) => relative(surroundings.checkout, path));
  await keepFromNest(task, (path) => links.includes(relative(folder, path)));
  surround(task, surroundings, folder);
  return folder !== worktree;
}
