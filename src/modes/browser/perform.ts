// Getting a task's browser evidence. The caller holds the task.
import flowsBrief from "../../../templates/briefs/flows.md" with { type: "text" };
import { takeCheckSlot } from "../../gates/check.ts";
import type { GateStatus } from "../../gates/status.ts";
import { type Facts, observeWork } from "../../loop/facts.ts";
import { doJob, repairJob } from "../../loop/jobs.ts";
import { capped, duration, fill } from "../../platform/text.ts";
import type { Approach } from "../../task/events.ts";
import type { Task } from "../../task/task.ts";
import { beginCommand, endCheck } from "../../worktree/commands.ts";
import { withNet } from "../../worktree/net/net.ts";
import { withoutPush } from "../../worktree/no_push.ts";
import { BROWSER_GATE } from "./next.ts";
import { runCommand } from "./run.ts";
import type { BrowserRun } from "./verify.ts";

/** Runs the command as a check is run: in its turn, unable to push, and cleaned up after. */
export async function browse(
  task: Task,
  seen: Facts,
  command: string,
): Promise<{ run: BrowserRun; facts: Facts }> {
  const { session, git } = task;
  const { lock, waited } = await takeCheckSlot(task);
  using _slot = lock;
  const { snapshot, content, env } = waited ? await observeWork(task) : seen;
  session.report({ kind: "doing", text: "browser flows", spend: task.state.spend });
  const guarded = await withoutPush(session, env);
  beginCommand(task, "check", snapshot);
  const attempt = withNet(task, { kind: "check", label: "the browser flows" }, (traced) =>
    runCommand(
      { session, git, snapshot, content },
      command,
      { ...guarded, ...traced },
      task.baseSettings.gates.check_timeout,
    ));
  await attempt.catch(() => {});
  const { rewritten } = await endCheck(task, snapshot);
  const details = [`files changed while it ran: ${capped(rewritten, 6).join(", ")}`];
  const run: BrowserRun = {
    ...await attempt,
    ...rewritten.length > 0 && { outcome: "failed", details, flows: [] },
  };
  session.store.append(run, { key: content });

  const facts = await observeWork(task);
  const [lack] = run.outcome === "passed" ? facts.browser?.lacks ?? [] : run.details;
  const outcome = lack && run.outcome === "passed" ? "failed" : run.outcome;
  task.record({ type: "gate-ran", gate: BROWSER_GATE, ref: BROWSER_GATE, outcome, ms: run.ms });
  session.report({
    kind: "did",
    ok: !lack,
    text: `browser flows: ${lack ?? "passed"} (${duration(run.ms)})`,
  });
  return { run, facts };
}

export async function repairFlows(
  task: Task,
  facts: Facts,
  gate: GateStatus,
  approach: Approach | null,
): Promise<unknown> {
  const { verdicts, expected } = facts.browser!;
  const job = repairJob(facts, [gate], approach);
  const flows = verdicts.map(({ name }) =>
    `- ${name}${Object.hasOwn(expected, name) ? ` ${JSON.stringify(expected[name])}` : ""}`
  );
  return await doJob(task, facts, {
    ...job,
    text: `${job.text}\n\n${fill(flowsBrief, { flows: flows.join("\n") })}`,
  });
}
