import { resolve } from "pathe";
import { explainBranch, type Explained, explainTask, stateNoCi } from "../../app/policy.ts";
import { labelled } from "../../loop/screen.ts";
import { checked, refuse } from "../../platform/errors.ts";
import { requireText } from "../../platform/files.ts";
import { splitNul } from "../../platform/git.ts";
import { POLICY_FILE, RULE_PATHS } from "../../platform/paths.ts";
import { openSession } from "../../platform/repository.ts";
import { readRuleFile } from "../../platform/site.ts";
import { capped, count, oneLine, shortSha } from "../../platform/text.ts";
import { doubtsAbout, type Match } from "../../policy/explain.ts";
import { policyJsonSchema } from "../../policy/json_schema.ts";
import { parsePolicy } from "../../policy/policy.ts";
import { findTask, openTaskNames, Task } from "../../task/task.ts";
import type { Handler } from "../terminal/result.ts";
import { type TaskFlag, taskName } from "../terminal/tasks.ts";

const SHOWN_PATHS = 6;

export const check: Handler<object> = async (terminal, _flags, [file]) => {
  const { git } = await openSession(terminal, { recording: false });
  const name = file ?? POLICY_FILE;
  const text = file === undefined ? readRuleFile(git, name) : requireText(resolve(terminal.cwd, file));
  if (text === null) {
    return { data: { policy: null, warnings: [] }, lines: [`There is no ${name}, so no policy applies.`] };
  }
  const { value: policy, problem } = await checked(() => parsePolicy(text, name));
  if (problem) return { refusal: { ...problem, next: `Correct ${name}, and check it again.` } };
  const files = splitNul(await git.run(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  const warnings = doubtsAbout(policy, files, [...RULE_PATHS]);
  const holds = `${count(Object.keys(policy.riskTierRules).length, "tier")}, ${
    count(policy.docsDriftRules.length, "docs rule")
  }`;
  return {
    data: { policy, warnings },
    lines: [`${name} is valid: ${holds}.`, ...capped(warnings, 20).map((warning) => `Warning: ${warning}`)],
  };
};

export const noCi: Handler<object> = async (terminal, _flags, [why]) => {
  const reason = oneLine(why ?? "") || refuse("OAH_USAGE", "oah policy no-ci needs the reason in words.");
  const isShared = await stateNoCi(await openSession(terminal, { recording: false }), reason);
  return {
    data: { file: POLICY_FILE, reason },
    lines: [`${POLICY_FILE} now states that there is no CI that oah can read: ${reason}`],
    next: isShared
      ? `Commit ${POLICY_FILE}, and get it onto the default branch. An open task takes it up at: oah sync`
      : undefined,
  };
};

export const schema: Handler<object> = () => {
  const schema = policyJsonSchema();
  return { data: { schema }, lines: JSON.stringify(schema, null, 2).split("\n") };
};

const because = (matches: Match[]) =>
  capped(matches.map(({ path, glob }) => `${path} matches ${glob}`), SHOWN_PATHS).map((line) =>
    `    ${line}`
  );

function tierLines({ tier, matches, asks }: Explained["tiers"][number]): string[] {
  const wants = [
    asks?.requiredChecks.length && `CI to pass ${asks.requiredChecks.join(", ")}`,
    asks?.reviewers && count(asks.reviewers, "reviewer"),
    asks?.browserFlows.length && `browser evidence of ${asks.browserFlows.join(", ")}`,
  ].filter(Boolean);
  return [`${tier} asks for ${wants.join("; ") || "nothing"}`, ...because(matches)];
}

function docsLines({ matches, require }: Explained["docs"][number]): string[] {
  const wanted = require.map(({ glob, changed }) => `${glob} (${changed.length > 0 ? "" : "not "}changed)`);
  return [`${wanted.join(", ")} must change with the code`, ...because(matches)];
}

function explanationLines(explained: Explained): string[] {
  const { task, target, base, changed, tiers, untiered, docs, rulings } = explained;
  const source = explained.fromCheckout
    ? "your checkout's, since the base has no oah files yet"
    : `${target} at ${shortSha(base)}`;
  const STATES = { met: "met", unmet: "not met", unknown: "not seen" };
  return [
    ...labelled("Change", [`${task ?? "this checkout"}, ${count(changed.length, "file")}`]),
    ...labelled("Policy", [
      explained.hasPolicy ? source : `none (${source})`,
      ...explained.editsPolicy
        ? [`This change edits ${POLICY_FILE}. That counts only for the changes that come after it.`]
        : [],
    ]),
    ...labelled("Tiers", tiers.flatMap(tierLines)),
    ...labelled(
      "No tier",
      explained.hasPolicy && untiered.length > 0 ? [capped(untiered, SHOWN_PATHS).join(", ")] : [],
    ),
    ...labelled("Docs", docs.flatMap(docsLines)),
    ...labelled(
      "Needs",
      rulings.length === 0
        ? ["nothing more, as far as the policy goes"]
        : rulings.map(({ state, message }) => `${STATES[state].padEnd(8)}  ${message}`),
    ),
  ];
}

export const explain: Handler<TaskFlag & { base?: string }> = async (terminal, flags, args) => {
  const session = await openSession(terminal, { recording: false });
  const named = taskName(flags, args);
  if (named !== undefined && flags.base !== undefined) {
    refuse("OAH_USAGE", "A task has its own base, so it cannot take --base.");
  }
  const ofTask = (name: string) => explainTask(findTask(session, name));
  const open = flags.base === undefined ? openTaskNames(session) : [];
  const name = named ?? open.find((each) => new Task(session, each).state.worktree === session.root);
  let explained = name === undefined ? await explainBranch(session, flags.base) : await ofTask(name);
  // From a checkout with no change of its own, the only open task is what is meant.
  if (name === undefined && explained.changed.length === 0 && open.length === 1) {
    explained = await ofTask(open[0]!);
  }
  const { hasPolicy, editsPolicy, fromCheckout, demands: _, ...rest } = explained;
  return {
    data: { ...rest, has_policy: hasPolicy, edits_policy: editsPolicy, from_checkout: fromCheckout },
    lines: explanationLines(explained),
  };
};
