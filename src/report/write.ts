import { endedTaskNames, reportFile } from "../app/archive.ts";
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { lstat, writeText } from "../platform/files.ts";
import type { Session } from "../platform/repository.ts";
import { findTask, openTaskNames, Task } from "../task/task.ts";
import { gather } from "./gather.ts";
import { renderPage } from "./page.ts";

/** As `findTask`, but with no name and no open task it is the one that landed last. */
export function taskToReport(session: Session, name?: string): Task {
  const isImplied = (name ?? session.env.OAH_TASK) === undefined && openTaskNames(session).length === 0;
  const ended = isImplied ? endedTaskNames(session).map((each) => new Task(session, each)) : [];
  return ended.findLast(({ state }) => state.ending?.how === "landed") ?? findTask(session, name);
}

/** Returns the page's path. */
export async function writeReport(task: Task, options: { out?: string; offline?: boolean }): Promise<string> {
  const { session } = task;
  const path = options.out ?? reportFile(task);
  // The page is moved into place, which would replace a link or a device.
  if (options.out !== undefined && lstat(path)?.isFile === false) {
    refuse("OAH_USAGE", `--out needs the name of a file, and ${path} is something else.`, {
      next: oah`report ${task.name} --out report.html`,
    });
  }
  writeText(path, await renderPage(await gather(task, options.offline ?? false), session.env), 0o600);
  return path;
}
