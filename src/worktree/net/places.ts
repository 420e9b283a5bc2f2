// The checkouts whose uncommitted work the net looks after.
import { basename, dirname } from "pathe";
import { DRAFT_SUFFIX, exists, stat } from "../../platform/files.ts";
import { checkoutsAround, realPath } from "../../platform/site.ts";
import type { PassOver } from "../../platform/snapshot.ts";
import { linesOf } from "../../platform/text.ts";
import type { TaskState } from "../../task/state.ts";
import type { Task } from "../../task/task.ts";
import type { CopiedCheckout } from "./copy.ts";

export interface WatchedCheckout extends CopiedCheckout {
  /** The other tasks that work there. */
  tasks: Task[];
  /** Otherwise oah made it. */
  isUsers: boolean;
  passOver: PassOver;
}

const statesOf = ({ state }: Task): TaskState[] => [
  state,
  ...[...state.lanes?.byId.values() ?? []].map(({ own }) => own),
];

/** Those that oah made for the task and its lanes. */
export const worktreesOf = (task: Task): string[] =>
  statesOf(task).filter(({ own }) => own).map(({ worktree }) => worktree);

/** Whether this is the top of a checkout of that repository. A task of a copied repository may name the original's. */
const isCheckoutOf = (commonDir: string, root: string): boolean =>
  exists(`${root}/.git`) && checkoutsAround(root).next().value?.commonDir === realPath(commonDir);

/** The submodules that are checked out below `root`, at any depth. It starts no process. */
function submodulesIn(root: string): string[] {
  if (!stat(`${root}/.gitmodules`)?.isFile) return [];
  return linesOf(Deno.readTextFileSync(`${root}/.gitmodules`)).flatMap((line) => {
    const path = /^path[ \t]*=(.*)/.exec(line.trim())?.[1]?.trim().replace(/^"(.*)"$/, "$1");
    const inner = path && exists(`${root}/${path}/.git`) ? realPath(`${root}/${path}`) : "";
    return inner.startsWith(`${root}/`) ? [inner, ...submodulesIn(inner)] : [];
  });
}

export function placesAround(task: Task, others: Task[]): WatchedCheckout[] {
  const { commonDir } = task.session;
  const main = basename(commonDir) === ".git" ? [dirname(commonDir)] : [];
  const users = [task.state.checkout, ...main, ...task.state.own ? [] : [task.state.worktree]];
  const working = [task, ...others].flatMap((each) => statesOf(each).map((state) => ({ each, state })));
  const roots = new Set([
    ...users,
    ...working.filter(({ each, state }) => each !== task && (state.prepared || !state.own))
      .map(({ state }) => state.worktree),
  ]);
  return [...roots].filter((root) => isCheckoutOf(commonDir, root)).flatMap((root) => {
    const there = working.filter(({ state }) => state.worktree === root);
    // What set-up copied or installed is nobody's work, and may be ignored only in the user's checkout.
    const litter = new Set(
      there.flatMap(({ state }) => [...state.installed, ...state.own ? [] : state.leftovers]),
    );
    const place: WatchedCheckout = {
      root,
      keptIn: null,
      tasks: there.map(({ each }) => each).filter((each) => each !== task),
      isUsers: !there.some(({ state }) => state.own),
      passOver: (path) => litter.has(path) || path.endsWith(DRAFT_SUFFIX),
    };
    const submodules = place.isUsers ? submodulesIn(root) : [];
    return [
      place,
      ...submodules.map((inner) => ({ ...place, root: inner, keptIn: commonDir, passOver: () => false })),
    ];
  });
}
