// `oah evidence record` and `verify`, for a task's worktree or for a checkout that has no task.
import { refuseWorker, withControl } from "../loop/control.ts";
import { observeWork } from "../loop/facts.ts";
import { keptFile } from "../modes/browser/artifacts.ts";
import { commandOf, lacksOf } from "../modes/browser/facts.ts";
import { browse } from "../modes/browser/perform.ts";
import { readEarlierRun, runCommand, type TestedFiles } from "../modes/browser/run.ts";
import { type BrowserRun, verifyFlows } from "../modes/browser/verify.ts";
import { flowData, flowLine } from "../modes/browser/view.ts";
import { type Advice, oah } from "../platform/advice.ts";
import { parseConfig, readConfig } from "../platform/config.ts";
import { checked, type Refusal, refuse } from "../platform/errors.ts";
import { datedName, OWN_REFS } from "../platform/own_refs.ts";
import type { Session } from "../platform/repository.ts";
import type { Result } from "../platform/result.ts";
import { withoutServiceKeys } from "../platform/service_keys.ts";
import { takeSnapshot } from "../platform/snapshot.ts";
import { capped, lastLines, unique } from "../platform/text.ts";
import { demandsOf, parsePolicy, type Policy } from "../policy/policy.ts";
import { contentOf } from "../task/content.ts";
import { holdNow } from "../task/held.ts";
import type { Task } from "../task/task.ts";
import { rulesAt } from "../worktree/init_files.ts";
import { explainBranch } from "./policy.ts";

export interface Order {
  /** Null for the checkout itself. */
  task: Task | null;
  /** For a checkout: the branch that its change is for. */
  base?: string;
  /** Besides those that the policy asks for. */
  flows?: string[];
}

interface Judged extends TestedFiles {
  policy: Policy;
  demanded: string[];
  command: string | null;
}

async function subjectOf(session: Session, { task, base }: Order): Promise<Judged> {
  if (task) {
    const { snapshot, content, changes, state } = await observeWork(task);
    const policy = parsePolicy(state.rules.policy);
    const demanded = demandsOf(policy, changes.map(({ path }) => path)).browserFlows;
    return { session, git: task.git, snapshot, content, policy, demanded, command: commandOf(task) };
  }
  const { git } = session;
  const [branch, snapshot] = await Promise.all([explainBranch(session, base), takeSnapshot(git)]);
  const [rules, content] = await Promise.all([rulesAt(git, branch.base), contentOf(git, snapshot)]);
  const command = parseConfig(rules.config).evidence.command ?? readConfig(session.git).evidence.command ??
    null;
  const demanded = branch.demands.browserFlows;
  return { session, git, snapshot, content, policy: parsePolicy(rules.policy), demanded, command };
}

function recordCommand({ command }: Judged, { task }: Order): Advice {
  return oah`evidence record ${task && ["--task", task.name]} ${!command && ["--", "COMMAND"]}`;
}

function runRefusal({ outcome, details, output }: BrowserRun): Refusal | null {
  const said = [...details, ...lastLines(output, 10).map((line) => `    | ${line}`)];
  return outcome === "passed"
    ? null
    : outcome === "failed"
    ? { code: "OAH_EVIDENCE_FAILED", message: "This run of the browser tests is no evidence:", details: said }
    : { code: "OAH_EVIDENCE_UNRUNNABLE", message: "The browser tests could not run:", details: said };
}

/** Where there is evidence of other content, which files make the difference. */
async function absence({ session, git, snapshot }: TestedFiles): Promise<Refusal> {
  const other = session.store.latestOfEach<BrowserRun>("browser-run").find(({ outcome }) =>
    outcome === "passed"
  );
  if (!other) return { code: "OAH_EVIDENCE_MISSING", message: "No browser evidence has been recorded." };
  const { value: changes } = await checked(() => git.changes(other.tree, snapshot.tree));
  return {
    code: "OAH_EVIDENCE_STALE",
    message: "The browser evidence is of other content. These files have changed since:",
    details: capped(changes?.map(({ path }) => path) ?? []),
  };
}

async function verdictOn(subject: Judged, order: Order): Promise<Result> {
  const { session, content, policy, demanded } = subject;
  const wanted = unique([...demanded, ...order.flows ?? []]);
  const verification = await verifyFlows(session, content, policy, wanted.length > 0 ? wanted : undefined);
  const { last, verdicts } = verification;
  const details = lacksOf(verification);
  const code = verdicts.some(({ isAltered }) => isAltered) ? "OAH_EVIDENCE_ALTERED" : "OAH_EVIDENCE_MISSING";
  const refusal: Refusal | null = !last
    ? await absence(subject)
    : verdicts.length > 0 && details.length === 0
    ? null
    : runRefusal(last) ?? { code, message: "The browser evidence does not hold:", details };
  return {
    data: { task: order.task?.name ?? null, content, required: demanded, flows: verdicts.map(flowData) },
    lines: verdicts.filter(({ lack }) => lack === null).flatMap((verdict) => [
      flowLine(verdict),
      ...verdict.flow!.assertions.map((text) => `    ${text}`),
      ...verdict.flow!.artifacts.map((artifact) => `    ${keptFile(session.stateDir, content, artifact)}`),
    ]),
    ...refusal ? { refusal: { ...refusal, next: recordCommand(subject, order) } } : {
      success: {
        code: "OAH_EVIDENCE_VERIFIED",
        message: `The evidence is of the files in ${subject.git.cwd}.`,
      },
    },
  };
}

export async function verifyEvidence(session: Session, order: Order): Promise<Result> {
  return await verdictOn(await subjectOf(session, order), order);
}

/** A task knows what its checks left behind. A bare checkout cannot tell that from the user's work. */
async function runInCheckout(subject: TestedFiles, command: string): Promise<BrowserRun> {
  const { session, git, snapshot, content } = subject;
  const settings = readConfig(session.git);
  const env = withoutServiceKeys(session.env, settings, settings.gates.input_env);
  session.report({ kind: "doing", text: "browser flows" });
  const run = await runCommand(subject, command, env, settings.gates.check_timeout);
  const after = await takeSnapshot(git);
  if (run.outcome !== "passed" || await contentOf(git, after) === content) return run;
  refuse(
    "OAH_EVIDENCE_STALE",
    "These files changed while the tests ran, so it is not known what was tested:",
    {
      details: capped(await git.pathsBetween(snapshot.tree, after.tree)),
      next: "If the tests write them, add them to .gitignore. Then run this again.",
    },
  );
}

/** With neither a report nor a command, it runs the configured command. */
export async function recordEvidence(
  session: Session,
  order: Order & { report?: string; command?: string },
): Promise<Result> {
  refuseWorker(session);
  const { task, report } = order;
  const subject = await subjectOf(session, order);
  const command = () =>
    order.command ?? subject.command ??
      refuse("OAH_USAGE", "Give a report or a command, or set [evidence] command in .oah/config.toml.", {
        next: oah`evidence record -- npx playwright test --reporter=json`,
      });
  let run: BrowserRun;
  if (task && report === undefined) {
    const line = command();
    ({ run } = await withControl(task, "step", async (held) => ({
      ...await browse(held, await observeWork(held), line),
      refusal: null,
    })));
  } else {
    run = report === undefined
      ? await runInCheckout(subject, command())
      : await readEarlierRun(subject, report);
    holdNow(session.git, `${OWN_REFS.evidence}/${datedName()}`, run.tree);
    session.store.append(run, { key: subject.content });
  }
  const refusal = runRefusal(run);
  if (refusal) return { refusal };
  const result = await verifyEvidence(session, order);
  return { ...result, next: task && !result.refusal ? oah`resume ${task.name}` : undefined };
}
