import { rescope } from "../../loop/accept.ts";
import type { Facts } from "../../loop/facts.ts";
import type { Choice } from "../../loop/stop.ts";
import { capped, shortSha } from "../../platform/text.ts";
import { contentOf } from "../../task/content.ts";
import { Lane } from "../../task/lane.ts";
import { coveredBy, widen } from "../../task/scope.ts";
import type { Task } from "../../task/task.ts";
import { putBack } from "../../worktree/overwrite.ts";
import { laneOf, type StepState } from "./state.ts";

async function undoPaths(task: Task, step: StepState, paths: string[]): Promise<void> {
  const lane = await Lane.open(task, laneOf(step));
  const { tree } = await lane.snapshot();
  // The user may have put some back by hand.
  const changed = new Set((await lane.git.changes(step.start!, tree)).map(({ path }) => path));
  await putBack(lane, tree, step.start!, paths.filter((path) => changed.has(path)));
  lane.record({
    type: "undone",
    paths,
    from: tree,
    content: await contentOf(lane.git, await lane.snapshot()),
  });
  task.notice(
    "OAH_CHANGES_UNDONE",
    `You had step ${step.id}'s changes to ${capped(paths, 4).join(", ")} undone. ` +
      `They are in the git tree ${shortSha(tree)}.`,
  );
}

const hasFailed = ({ snag }: StepState): boolean => snag?.kind === "failed" || snag?.kind === "setup";

/** The user's answer to a step's snag. */
export async function answerSnag(
  task: Task,
  facts: Facts,
  id: string,
  choice: Choice["name"],
  text: string,
): Promise<void> {
  const { team, scope } = task.state;
  const step = team!.steps.find((each) => each.id === id)!;
  const paths = step.snag!.details;
  if (choice === "dismiss") return task.record({ type: "step-skipped", step: id, reason: text });
  if (choice === "retry" && hasFailed(step)) {
    // One cause, such as a registry that was down, may have failed many.
    return task.record(
      ...team!.steps.filter(hasFailed).map(({ id }) => ({ type: "step-freed" as const, step: id })),
    );
  }
  if (choice === "undo") await undoPaths(task, step, paths);
  // A step's lease lies inside the task's.
  if (choice === "widen" && !paths.every(coveredBy(scope))) {
    await rescope(task, facts.packet.value!, widen(scope, paths));
  }
  task.record({
    type: "step-freed",
    step: id,
    ...choice === "widen" && { widened: paths },
    ...choice === "fix" && { text },
  });
}
