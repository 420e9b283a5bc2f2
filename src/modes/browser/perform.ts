// Getting a task's browser evidence. The caller holds the task.
import flowsBrief from "../../../templates/briefs/flows.md" with { type: "text" };
import type { GateStatus } from "../../gates/status.ts";
import { type Facts, observeWork } from "../../loop/facts.ts";
import { doJob, repairJob } from "../../loop/jobs.ts";
import { inRoom } from "../../loop/prove.ts";
import { capped, duration, fill } from "../../platform/text.ts";
import type { Approach } from "../../task/events.ts";
import type { Task } from "../../task/task.ts";
import { BROWSER_GATE } from "./next.ts";
import { runCommand } from "./run.ts";
import type { BrowserRun } from "./verify.ts";

/** Runs the command as a check is run: in the clean room, and unable to push. */
export async function browse(
  task: Task,
  seen: Facts,
  command: string,
): Promise<{ run: BrowserRun; facts: Facts }> {
  const { session } = task;
  const { snapshot, content } = seen;
  const { value, rewritten } = await inRoom(task, seen, async ({ room, head }) => {
    await room.checkOut(head);
    session.report({ kind: "doing", text: "browser flows", spend: task.state.spend });
    const tested = { session, git: room.git, snapshot, content };
    return await room.use(
      "the browser flows",
      (env) => runCommand(tested, command, env, task.baseSettings.gates.check_timeout),
    );
  });
  // The room's own files will be those of other runs, so only the copies are held to their digests.
  for (const artifact of value.flows.flatMap(({ artifacts }) => artifacts)) artifact.source = null;
  const details = [`files changed while it ran: ${capped(rewritten, 6).join(", ")}`];
  const run: BrowserRun = {
    ...value,
    ...rewritten.length > 0 && { outcome: "failed", details, flows: [] },
  };
  session.store.append(run, { key: content });

  const facts = await observeWork(task);
  const [lack] = run.outcome === "passed" ? facts.browser?.lacks ?? [] : run.details;
  const outcome = lack && run.outcome === "passed" ? "failed" : run.outcome;
  task.record({
    type: "gate-ran",
    gate: BROWSER_GATE,
    ref: BROWSER_GATE,
    outcome,
    ms: run.ms,
    isClean: true,
  });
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
