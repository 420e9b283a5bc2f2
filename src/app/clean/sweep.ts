import { dirname } from "pathe";
import { messageOf } from "../../platform/errors.ts";
import { lstat } from "../../platform/files.ts";
import { isWithin } from "../../platform/paths.ts";

export const HELD = "an oah process is working on the task";

export interface Item {
  kind: "worktree" | "branch" | "logs" | "set-aside" | "scratch" | "evidence" | "report" | "refs";
  task: string | null;
  /** For a branch, its name. */
  path: string;
}

/** The account of one clean. Everything is removed through it, so a dry run cannot differ from a real one. */
export class Sweep {
  readonly removed: Item[] = [];
  readonly kept: (Item & { why: string })[] = [];
  /** How many of `kept` were to go, but would not. */
  failures = 0;

  constructor(readonly dryRun: boolean, private readonly signal: AbortSignal) {}

  keep(item: Item, why: string): false {
    this.kept.push({ ...item, why });
    return false;
  }

  /** Removes the item unless there is a reason to keep it, and says whether it went. */
  async settle(item: Item, why: string | null, remove: () => unknown): Promise<boolean> {
    this.signal.throwIfAborted();
    if (why !== null) return this.keep(item, why);
    try {
      if (!this.dryRun) await remove();
    } catch (error) {
      this.failures++;
      return this.keep(item, `it could not be removed: ${messageOf(error)}`);
    }
    this.removed.push(item);
    return true;
  }
}

/** A reason to keep `path` if it, or a folder between it and `root`, is a link. oah makes none there. */
export function linkOnTheWay(root: string, path: string): string | null {
  for (let each = path; each !== root && isWithin(root, each); each = dirname(each)) {
    if (lstat(each)?.isSymlink) return each === path ? "it is a link" : `${each} is a link`;
  }
  return null;
}
