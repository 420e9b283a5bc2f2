// A worker's rights and no more, for a command that an engine wrote and that oah runs.
import type { Env } from "../platform/context.ts";
import { checked } from "../platform/errors.ts";
import { withoutServiceKeys } from "../platform/service_keys.ts";
import type { Task } from "../task/task.ts";
import { barrierOf, systemSandbox } from "./barrier.ts";
import { writeRules } from "./barrier/rules.ts";
import { workerEnv } from "./containment.ts";
import { engineFor } from "./engine.ts";
import { withoutEnginesKeys } from "./keys.ts";

/** The system's sandbox, or else the one in which the command's author ran its own. */
async function barrierAround(task: Task, cwd: string, author: string): Promise<string[]> {
  const rules = writeRules(task, { cwd, edits: true, folders: [] });
  if (!rules) return [];
  const system = await systemSandbox(task.session);
  if (!system.gap) return system.wrap(rules);
  const { value: engine } = await checked(() => engineFor(task, "review", author));
  if (!engine?.adapter.sandboxArgs || !(await barrierOf(task.session, engine)).isOwn) return [];
  return [...engine.argv, ...engine.adapter.sandboxArgs(task.session, rules)];
}

/** `prefix` goes before the command. */
export async function workersRights(
  task: Task,
  cwd: string,
  author: string,
): Promise<{ prefix: string[]; env: Env }> {
  const env = withoutEnginesKeys(
    withoutServiceKeys(await workerEnv(task, cwd), task.settings),
    task.settings,
  );
  return { prefix: await barrierAround(task, cwd, author), env };
}
