import { type Call, callEngine, type CallRequest, finishCall } from "../engines/call.ts";
import { BUILT_IN_ENGINES } from "../platform/config.ts";
import type { Checked } from "../platform/errors.ts";
import { contentOf } from "../task/content.ts";
import type { Failure, TaskEvent } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { beginCommand, reportUndone } from "../worktree/commands.ts";
import { putBack } from "../worktree/overwrite.ts";
import type { Facts } from "./facts.ts";

/** A planner's words are committed, so they must not name the folder that it happened to be in. */
export function withoutWorktreePath<T>(answer: T, worktree: string): T {
  return JSON.parse(JSON.stringify(answer).replaceAll(JSON.stringify(worktree).slice(1, -1), "."));
}

/** A command engine cannot be made read-only, so what it did is looked at afterwards. */
async function undoPlannerEdits(task: Task, { snapshot }: Facts, engine: string): Promise<TaskEvent[]> {
  // The set-up sees to that when it ends.
  if (task.state.settingUp) return [];
  const after = await task.snapshot();
  const paths = (await task.git.changes(snapshot.tree, after.tree)).map(({ path }) => path);
  if (paths.length === 0) return [];
  if (!task.state.own) {
    return [{ type: "edited", author: engine, content: await contentOf(task.git, after), touched: [] }];
  }
  // Once there is work, the user may be at it. An engine that can only read has made none of these edits.
  if (task.state.started && BUILT_IN_ENGINES.includes(engine)) return [];
  reportUndone(task, paths, `while ${engine} was only to read`, after.tree);
  await putBack(task, after.tree, snapshot.tree, paths);
  return [];
}

/** The planner was reached, and this is the best that it does. */
const isVerdict = ({ kind }: Failure): boolean => ["answer", "crash", "timeout", "request"].includes(kind);

/**
 * One call to the planning engine that may only read. `read` gives the event that its answer comes to. `always` is
 * recorded too, unless the engine could not be reached.
 */
export async function consult(
  task: Task,
  facts: Facts,
  request: Omit<CallRequest, "stage" | "purpose" | "access" | "tree">,
  read: (call: Call) => Promise<Checked<TaskEvent> | null>,
  always: TaskEvent[] = [],
): Promise<Call> {
  beginCommand(task, "plan", facts.snapshot);
  const call = await callEngine(task, {
    ...request,
    stage: "plan",
    purpose: { kind: "plan" },
    access: "read",
    tree: facts.snapshot.tree,
  });
  const answer = await read(call);
  const undone = await undoPlannerEdits(task, facts, call.engine);
  finishCall(task, call, [
    { type: "command-ended", content: task.state.content },
    ...undone,
    ...(answer?.value ? [answer.value] : []),
    ...(call.end.failure && !isVerdict(call.end.failure) ? [] : always),
  ]);
  return call;
}
