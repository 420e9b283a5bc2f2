import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { lstat, writeText } from "../platform/files.ts";
import type { Task } from "../task/task.ts";
import { reportFile } from "./file.ts";
import { gather } from "./gather.ts";
import { renderPage } from "./page.ts";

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
