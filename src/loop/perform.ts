// The work behind those of the ordinary steps that have no file of their own.
import { needsTheUser } from "../engines/call_refusal.ts";
import { insist } from "../platform/errors.ts";
import { writeText } from "../platform/files.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { capped } from "../platform/text.ts";
import { reviewOnce } from "../review/round.ts";
import { leaksToCommit } from "../scan/known_values.ts";
import { describeLeak } from "../scan/leak.ts";
import { HUMAN, UNKNOWN } from "../task/authors.ts";
import { contentOf } from "../task/content.ts";
import type { TaskEvent } from "../task/events.ts";
import { publishedFor } from "../task/exact_text.ts";
import { packetPath } from "../task/intent.ts";
import { withRequest } from "../task/packet.ts";
import type { Task } from "../task/task.ts";
import { writeRecord } from "../wiki/record.ts";
import { commitWork } from "../worktree/commit.ts";
import type { Facts } from "./facts.ts";
import { proofSummary } from "./proof.ts";
import { gatesOf, isMessageStale, keepsRecord, lacksWords, subjectOf } from "./rules.ts";
import { gateData } from "./summary.ts";

// A secret in a commit stays in the branch's history, so oah looks before it commits.

const MAX_CORRECTIONS = 2;

function correctionsSinceCommit(task: Task): number {
  const history = task.session.store.history<TaskEvent>(task.name);
  return history.slice(history.findLastIndex(({ type }) => type === "committed" || type === "opened"))
    .filter(({ type }) => type === "commit-guided").length;
}

/** Records a failed commit if it would add a known secret, and returns whether it did. An engine's work goes to a correction. */
async function holdForSecrets(task: Task, snapshot: Snapshot): Promise<boolean> {
  const { session, state } = task;
  const leaks = await leaksToCommit(session, snapshot, () => publishedFor(session, state));
  if (leaks.length === 0) return false;
  const output = [
    "oah held the commit back, since it would add these secrets:",
    ...capped(leaks.map(describeLeak), 9),
    "Take each value out, and read it from its variable or file where it is needed.",
  ];
  const goesToWorker = state.uncommittedAuthors.some((author) => author !== HUMAN && author !== UNKNOWN) &&
    correctionsSinceCommit(task) < MAX_CORRECTIONS;
  task.record(
    { type: "commit-failed", content: await contentOf(task.git, snapshot), output, hasSecrets: true },
    ...goesToWorker ? [{ type: "commit-guided", subject: null } as const] : [],
  );
  session.report({
    kind: "did",
    ok: false,
    text: `commit: held back for a secret at ${describeLeak(leaks[0]!)}`,
  });
  return true;
}

export function finish(task: Task, facts: Facts, summary: string | null = null): void {
  const gates = gateData(facts, gatesOf(facts));
  task.record({ type: "finished", head: facts.snapshot.head, summary, gates, proof: proofSummary(facts) }, {
    type: "lease",
    lease: null,
    reason: "finished",
  });
}

/** The task's page in the wiki goes in with the work, so the review is of the very commit that lands. */
export async function commit(task: Task, facts: Facts): Promise<void> {
  const wrote = keepsRecord(facts) && await writeRecord(task, facts, facts.packet.value!);
  if (lacksWords(facts)) writeText(packetPath(task), withRequest(facts.packet.value!.text, task.state.said));
  const snapshot = wrote || lacksWords(facts) ? await task.snapshot() : facts.snapshot;
  const isDue = snapshot.dirty.length > 0 || isMessageStale(facts);
  if (isDue && !await holdForSecrets(task, snapshot)) await commitWork(task, snapshot);
}

export async function review(task: Task, facts: Facts, onReady?: () => void): Promise<void> {
  const { call, problem } = await reviewOnce(task, subjectOf(facts), gatesOf(facts), { onReady });
  if (call.end.failure && needsTheUser(call.end.failure)) insist(problem);
}
