// The checkouts whose uncommitted work the net looks after.
import { basename, dirname } from "pathe";
import { DRAFT_SUFFIX, exists } from "../../platform/files.ts";
import { checkoutsAround, realPath } from "../../platform/site.ts";
import type { PassOver } from "../../platform/snapshot.ts";
import type { TaskState } from "../state.ts";
import type { Task } from "../task.ts";

export interface Place {
  root: string;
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

/** Whether this is the top of a checkout of that repository. A task of a copied repository may name the original's. */
export const isCheckoutOf = (commonDir: string, root: string): boolean =>
  exists(`${root}/.git`) && checkoutsAround(root).next().value?.commonDir === realPath(commonDir);

export function placesAround(task: Task, others: Task[]): Place[] {
  const { commonDir } = task.session;
  const main = basename(commonDir) === ".git" ? [dirname(commonDir)] : [];
  const users = [task.state.checkout, ...main, ...task.state.own ? [] : [task.state.worktree]];
  const working = [task, ...others].flatMap((each) => statesOf(each).map((state) => ({ each, state })));
  const roots = new Set([
    ...users,
    ...working.filter(({ each, state }) => each !== task && (state.prepared || !state.own))
      .map(({ state }) => state.worktree),
  ]);
  return [...roots].filter((root) => isCheckoutOf(commonDir, root)).map((root) => {
    const there = working.filter(({ state }) => state.worktree === root);
    // What set-up copied or installed is nobody's work, and may be ignored only in the user's checkout.
    const litter = new Set(
      there.flatMap(({ state }) => [...state.installed, ...state.own ? [] : state.leftovers]),
    );
    return {
      root,
      tasks: there.map(({ each }) => each).filter((each) => each !== task),
      isUsers: !there.some(({ state }) => state.own),
      passOver: (path) => litter.has(path) || path.endsWith(DRAFT_SUFFIX),
    };
  });
}
