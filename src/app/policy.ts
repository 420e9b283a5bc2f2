// What the policy asks of a task's change, or of a branch's.
import { knownOf } from "../land/policy_check.ts";
import { observeWork } from "../loop/facts.ts";
import { oah } from "../platform/advice.ts";
import { readConfig } from "../platform/config.ts";
import { checked, insist, refuse } from "../platform/errors.ts";
import { writeText } from "../platform/files.ts";
import { CONFIG_FILE, POLICY_FILE } from "../platform/paths.ts";
import { findTarget, targetName, targetRef } from "../platform/remote.ts";
import type { Session } from "../platform/repository.ts";
import { editJson } from "../platform/settings_edit/json.ts";
import { readRuleFile, refuseLeftOut } from "../platform/site.ts";
import { takeSnapshot } from "../platform/snapshot.ts";
import { masker } from "../platform/secrets.ts";
import { shortSha } from "../platform/text.ts";
import { explainDemands } from "../policy/explain.ts";
import { judgeChange, type Known } from "../policy/judge.ts";
import { demandsOf, parsePolicy } from "../policy/policy.ts";
import type { Task } from "../task/task.ts";
import { rulesAt } from "../worktree/init_files.ts";

interface Subject {
  task: string | null;
  target: string;
  base: string;
  /** The policy that judges. */
  text: string | null;
  /** It is the checkout's, since the base has no oah files yet. */
  fromCheckout: boolean;
  changed: string[];
  known: Known;
}

function explain({ text, changed, known, ...subject }: Subject) {
  const name = subject.fromCheckout ? POLICY_FILE : `${shortSha(subject.base)}:${POLICY_FILE}`;
  const policy = parsePolicy(text, name);
  const demands = demandsOf(policy, changed);
  return {
    ...subject,
    hasPolicy: text !== null,
    editsPolicy: !subject.fromCheckout && changed.includes(POLICY_FILE),
    changed,
    ...explainDemands(policy, changed),
    demands,
    rulings: judgeChange(demands, known),
  };
}

export type Explained = ReturnType<typeof explain>;

export async function explainTask(task: Task): Promise<Explained> {
  const facts = await observeWork(task);
  const { name, target, base, rules } = facts.state;
  return explain({
    task: name,
    target: targetName(target),
    base,
    text: rules.policy,
    fromCheckout: rules.fromCheckout,
    changed: facts.changes.map(({ path }) => path),
    known: await knownOf(task, facts, null),
  });
}

/** The checkout as it is, committed or not, as a pull request to `revision` or the default branch. */
export async function explainBranch({ git }: Session, revision?: string): Promise<Explained> {
  const { preflight } = readConfig(git);
  const target = revision === undefined ? await findTarget(git, preflight, true) : null;
  const name = target ? targetName(target) : revision!;
  const invalid = (why: string) =>
    refuse("OAH_BASE_INVALID", `${name} ${why}.`, { next: oah`policy explain --base BRANCH` });
  const base = await git.commitOf(target ? targetRef(target) : name) ?? invalid("names no commit");
  const [{ policy }, { tree }, shared] = await Promise.all([
    rulesAt(git, base),
    takeSnapshot(git),
    git.ask(["merge-base", "HEAD", base]),
  ]);
  const changes = await git.changes(shared ?? invalid("shares no history with this checkout"), tree);
  return explain({
    task: null,
    target: name,
    base,
    text: policy,
    fromCheckout: false,
    changed: changes.map(({ path }) => path),
    known: { reviewers: null, flows: null, passedChecks: null },
  });
}

async function insistOnValid(text: string): Promise<void> {
  const { problem } = await checked(() => parsePolicy(text));
  insist(problem && { ...problem, next: oah`policy no-ci ${{ blank: "why" }}`.after("Correct that, then:") });
}

/** Writes the statement into the checkout's policy. Returns whether the project's rules are committed ones. */
export async function stateNoCi({ git, root, env }: Session, reason: string): Promise<boolean> {
  if (masker(env)(reason) !== reason) {
    refuse("OAH_USAGE", "The reason holds a secret, and the policy is no place for one.");
  }
  const top = git.at(root);
  refuseLeftOut(top, POLICY_FILE);
  const before = readRuleFile(top, POLICY_FILE) ?? '{ "version": 1 }\n';
  await insistOnValid(before);
  const after = editJson(before, { kind: "entry", at: ["noCi"], value: reason }, POLICY_FILE).put();
  await insistOnValid(after);
  writeText(`${root}/${POLICY_FILE}`, after);
  return await top.show("HEAD", CONFIG_FILE) !== null;
}
