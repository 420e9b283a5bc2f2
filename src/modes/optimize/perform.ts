import type { Facts } from "../../loop/facts.ts";
import { advise, oah } from "../../platform/advice.ts";
import { checked, insist } from "../../platform/errors.ts";
import { isPaperwork } from "../../platform/paths.ts";
import { coveredBy } from "../../task/scope.ts";
import type { Task } from "../../task/task.ts";
import { instrumentOf } from "./instrument.ts";
import { compare, measureAlone } from "./measure.ts";
import { median } from "./noise.ts";
import { frozenPaths } from "./state.ts";
import { describeChange, resultSubject, showValue } from "./view.ts";

/** It comes before the first paid call, so a command that cannot be measured costs nothing. */
export async function measureBase(task: Task, { snapshot, state }: Facts): Promise<void> {
  const { value, problem } = await checked(() => measureAlone(task, snapshot));
  const next = advise(
    oah`resume ${task.name}`.after(
      `It ran in ${state.worktree}, which holds only committed files. Once it works there:`,
    ),
    oah`release ${task.name} --abandon`.noting("to start over with another command"),
  );
  insist(problem?.code === "OAH_OPTIMIZE_UNMEASURABLE" ? { ...problem, next } : problem);
  const instrument = instrumentOf(state.worktree, state.experiments!.aim.command);
  task.record({ type: "base-measured", ...value!, instrument });
  task.session.report({
    kind: "did",
    ok: true,
    text: `the base measures ${showValue(median(value!.values))}`,
  });
}

export async function measureResult(task: Task, facts: Facts): Promise<void> {
  const { state, snapshot, changes } = facts;
  const isFrozen = coveredBy(frozenPaths(state));
  // Both sides are measured by the same script, also where that came in with the user's own commits.
  const paths = changes.map(({ path }) => path).filter((path) => !isPaperwork(path) && !isFrozen(path));
  const { comparison, finding } = await compare(task, "measure the result", snapshot, {
    tree: state.base,
    paths,
  });
  const isGain = finding === "gain";
  task.record({ type: "result-measured", subject: resultSubject(facts), comparison, isGain });
  task.session.report({
    kind: "did",
    ok: isGain,
    text: `the result against the base: ${describeChange(comparison)}`,
  });
}
