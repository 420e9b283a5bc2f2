import { refuseWorker } from "../../loop/control.ts";
import { insist, type Refusal, refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { inTurn, operands } from "../../platform/shell_words.ts";
import { linesOf } from "../../platform/text.ts";
import { applyChanges, describeChanges, planChanges } from "../../setup/changes.ts";
import { type CiWish, planCi } from "../../setup/ci/plan.ts";
import { checkNames, rulesetFor } from "../../setup/ci/workflow.ts";
import type { Handler } from "../terminal/result.ts";
import { ask } from "../terminal/setting_up.ts";

type Flags = CiWish & Partial<Record<"yes" | "dryRun" | "force", boolean>>;

const ADD_RULESET = [
  "oah changes no setting on GitHub. Once the workflow is on the default branch, save this as a file and import it",
  "under Settings, Rules, Rulesets:",
];
const GUARD_WORKFLOW =
  "GitHub runs a pull request's own copy of a workflow. Give .github/ to a code owner, and require that review.";

export const init: Handler<Flags> = async (terminal, flags) => {
  const session = await openSession(terminal, { recording: false });
  const { yes, dryRun, force } = flags;
  if (!dryRun) refuseWorker(session);
  const { project, changes, remarks } = await planCi(session, flags);
  const planned = await planChanges(session, changes, force);
  for (const { problem } of planned) insist(problem);
  const ruleset = rulesetFor(project);
  const data = {
    files: planned.map(({ change: { path }, state }, index) => ({ path, state, text: changes[index]!.text })),
    checks: checkNames(project),
    ruleset,
    remarks,
    written: [],
  };
  const due = planned.filter(({ action }) => action !== "keep").map(({ change }) => change.path);
  const edited = planned.find(({ state, action }) => state === "edited" && action === "keep")?.change.path;
  const kept: Refusal | null = !edited ? null : {
    code: "OAH_CI_WORKFLOW_EDITED",
    message: `${edited} is your own, or was edited since oah wrote it. Nothing was written.`,
  };
  const closing = ["", ...ADD_RULESET, ...linesOf(JSON.stringify(ruleset, null, 2)), GUARD_WORKFLOW];
  const preview = [
    ...changes.filter(({ path }) => dryRun || due.includes(path)).flatMap(({ text }) => linesOf(text)),
    ...remarks,
    ...describeChanges(
      session,
      planned,
      dryRun || !(yes || terminal.user.reach === "terminal") ? "Would" : "Will",
    ),
  ];
  if (dryRun || (due.length === 0 && !kept)) return { data, lines: [...preview, ...closing] };
  if (kept) return { data, refusal: kept };
  if (!yes && terminal.user.reach === "none") {
    const message = "There is no terminal to ask on. Nothing was written.";
    const next = "Add --yes to this command.";
    return { data, lines: preview, refusal: { code: "OAH_CI_UNCONFIRMED", message, next } };
  }
  if (!yes) {
    terminal.user.show(preview);
    if (!await ask(terminal, `Write ${due.join(" and ")}?`, !force)) {
      refuse("OAH_SETUP_DECLINED", "Nothing was written.");
    }
  }
  const done = await applyChanges(session, changes, { force });
  return {
    data: { ...data, written: due },
    lines: [...yes ? remarks : [], ...describeChanges(session, done, "Did"), ...closing],
    next: inTurn(`git add ${operands(...due)}`, `git commit -m "Add oah's checks to CI"`),
  };
};
