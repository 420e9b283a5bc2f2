// Finding out between the plan and the build whether GitHub would take the change.
import { remoteBranchOf } from "../github/pulls.ts";
import { probeWorkflowRight, WORKFLOWS } from "../github/workflow_right.ts";
import { type Position, runTask } from "../loop/run.ts";
import { insist } from "../platform/errors.ts";
import { covers } from "../task/scope.ts";
import type { Task } from "../task/task.ts";

/** Whether the plan names a workflow: in its scope, or in its words where the scope is wider. */
function plansWorkflows({ facts }: Position): boolean {
  const { accepted, ledger } = facts.state;
  const scope = facts.snapshot && facts.packet.value?.scope || [];
  return scope.some((path) => covers([WORKFLOWS], path)) ||
    (covers(scope, WORKFLOWS) && `${accepted?.packet} ${ledger?.text}`.includes(WORKFLOWS));
}

/** No builder is paid for a change that could not be pushed, since a runner's work ends with the runner. */
export async function runIfPushable(task: Task): Promise<Position> {
  if (!task.state.started && !task.state.pushed) {
    const planned = await runTask(task, { noWait: true, untilAgreed: true });
    if (planned.next.kind === "stop") return planned;
    if (plansWorkflows(planned)) {
      const { session, state: { target }, settings: { preflight } } = task;
      const branch = `${remoteBranchOf(task)}-probe`;
      insist(await probeWorkflowRight(session.git, target.remote!, branch, preflight.fetch_timeout * 1000));
    }
  }
  return await runTask(task, { noWait: true });
}
