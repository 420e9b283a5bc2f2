import { covers, widen } from "../../task/scope.ts";
import type { TaskState } from "../../task/state.ts";

/**
 * The measuring command's files, which no worker of an `--optimize` task may change. A folder that it names is
 * one of them, unless the scope lies in there: then it is what is being measured.
 */
export function frozenPaths({ experiments, scope }: Pick<TaskState, "experiments" | "scope">): string[] {
  if (!experiments?.base) return [];
  const { files, folders } = experiments.base.instrument;
  const apart = folders.filter((folder) => !scope.some((path) => covers([folder], path)));
  return widen(experiments.aim.protect, [...files, ...apart]);
}
