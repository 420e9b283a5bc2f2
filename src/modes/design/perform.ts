import type { Facts } from "../../loop/facts.ts";
import { draftedBy } from "../../loop/planning.ts";
import { parsePacket } from "../../task/packet.ts";
import type { Plan } from "../../task/plan.ts";
import { deservesPage } from "../../task/record_state.ts";
import type { Task } from "../../task/task.ts";
import { writeRecord } from "../../wiki/record.ts";
import { assumptionOn, decisionLines, openQuestions } from "./decisions.ts";

/** What `--yes` does in the user's place. */
export function assume(task: Task): void {
  const open = openQuestions(task.state.design).filter(({ isDue }) => isDue);
  task.record({ type: "design-assumed" });
  task.session.report({
    kind: "shown",
    title: "Assumed by --yes:",
    lines: open.map(({ question, recommended }) => `${question} → ${recommended}`),
  });
}

/**
 * Drafts the last plan, and writes the decision record. oah itself puts the user's decisions among the
 * constraints, so that they bind the builder and the reviewer whatever the planner made of them.
 */
export async function conclude(task: Task, facts: Facts): Promise<void> {
  const design = task.state.design!;
  const plan: Plan = JSON.parse(design.plan!);
  const draft = await draftedBy(task, facts, {
    ...plan,
    constraints: [...plan.constraints, ...decisionLines(design)],
    questions: openQuestions(design).map((each) => ({ ...each, recommended: assumptionOn(each) })),
  });
  if (facts.settings.wiki.enabled && deservesPage(task.state)) {
    await writeRecord(task, facts, await parsePacket(draft.packet, task.name));
  }
  task.record({ type: "drafted", ...draft });
}
