// A secret in a commit stays in the branch's history, so oah looks before it commits.
import type { Snapshot } from "../platform/snapshot.ts";
import { capped } from "../platform/text.ts";
import { leaksToCommit } from "../scan/known_values.ts";
import { describeLeak } from "../scan/leak.ts";
import { HUMAN, UNKNOWN } from "../task/authors.ts";
import { contentOf } from "../task/content.ts";
import type { TaskEvent } from "../task/events.ts";
import { publishedFor } from "../task/exact_text.ts";
import type { Task } from "../task/task.ts";

const MAX_CORRECTIONS = 2;

function correctionsSinceCommit(task: Task): number {
  const history = task.session.store.history<TaskEvent>(task.name);
  return history.slice(history.findLastIndex(({ type }) => type === "committed" || type === "opened"))
    .filter(({ type }) => type === "commit-guided").length;
}

/** Records a failed commit if it would add a known secret, and returns whether it did. An engine's work goes to a correction. */
export async function holdForSecrets(task: Task, snapshot: Snapshot): Promise<boolean> {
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
