// `oah land --check` for a task that another clone holds: the same verdict as CI's, and what landing adds to it.
import { readBranchRules } from "../../github/branch_rules.ts";
import { type Ci, type CiQuestion, readCi, unreadCi } from "../../github/ci.ts";
import { exceptionFor } from "../../github/ci_verdict.ts";
import { findGitHubRepository } from "../../github/client.ts";
import { findPublished, type Published } from "../../github/published.ts";
import { advise, oah } from "../../platform/advice.ts";
import { refuse } from "../../platform/errors.ts";
import { targetName } from "../../platform/remote.ts";
import type { Session } from "../../platform/repository.ts";
import type { Result } from "../../platform/result.ts";
import { shortSha } from "../../platform/text.ts";
import { holdsTask, readSubject } from "../../receipts/subject.ts";
import { failed, type Line, passed } from "../line.ts";
import { ciLine, exceptionFlag } from "../remote_checks.ts";
import { judgeCommit } from "./check.ts";
import { findRange } from "./range.ts";
import { verdictResult } from "./result.ts";

async function ciOf(
  session: Session,
  { target, head }: Published,
  asked: Omit<CiQuestion, "enforced">,
): Promise<Ci> {
  const repository = await findGitHubRepository(session, target.remote);
  const rules = repository && await readBranchRules(session, repository, target.branch);
  if (repository && rules?.kind === "error") {
    return unreadCi(repository, rules, `cannot be judged without the rules of ${target.branch}`);
  }
  const enforced = rules?.kind === "read" ? rules.value.checks : [];
  return await readCi(session, target.remote, head, { ...asked, enforced });
}

/** The commit that is checked out, where that is the task's or no task is named; else the remote's `oah/NAME`. */
async function findWork(session: Session, name: string | undefined): Promise<Published | null> {
  const { git } = session;
  const head = await git.commitOf("HEAD");
  const isHere = name === undefined ||
    await git.ask(["symbolic-ref", "--quiet", "HEAD"]) === `refs/heads/oah/${name}`;
  const remote = isHere ? null : await findPublished(session, { name: name! });
  const hasIt = head && (isHere || await holdsTask(git, name!, head, head));
  return remote ?? (hasIt ? await findPublished(session, { name, head }) : null);
}

/** Null where neither the checkout nor the remote has such a task. It records nothing, and runs no check. */
export async function checkTeammatesTask(
  session: Session,
  wanted: string | undefined,
  exceptionWhy: string | undefined,
): Promise<Result | null> {
  const published = await findWork(session, wanted);
  if (!published) return null;
  const { target, tip, head } = published;
  if (wanted !== undefined && await holdsTask(session.git, wanted, tip, head)) {
    refuse("OAH_TASK_CLOSED", `${wanted} has already landed on ${targetName(target)}.`);
  }
  const range = await findRange(session, target.remote, tip, head);
  if (range.fork === head) return null;
  const subject = await readSubject(session.git, target.remote, range);
  const name = subject.tasks[0]?.name;
  if (name === undefined) return null;
  const verdict = await judgeCommit(session, subject);
  const reason = exceptionWhy?.trim();
  const ci = await ciOf(session, published, {
    required: verdict.demands.requiredChecks,
    base: range.fork,
    reason,
  });
  const exception = reason ? exceptionFor(ci, reason) : null;
  const takeOver = oah`resume ${name}`.noting("takes the task over, so that it can land from here");
  const forward = range.fork === tip
    ? passed("fast-forward", `${targetName(target)} is still at ${shortSha(tip)}`)
    : failed(
      "fast-forward",
      {
        code: "OAH_LAND_BASE_MOVED",
        message: `${targetName(target)} is now at ${shortSha(tip)}; the proof was made on ${
          shortSha(range.fork)
        }.`,
        next: advise(takeOver, oah`sync ${name}`),
      },
    );
  const { blocker, ...line } = ciLine({ ci, open: null }, exception, name);
  const flag = exceptionFlag(ci);
  const check = oah`land ${name} --check`;
  const mayPass = !flag || ci.state !== "unverified" || Boolean(ci.steps?.length);
  const next = advise(
    ...ci.steps ?? [],
    mayPass && check.noting("once CI has passed"),
    flag && check.with(...flag),
  );
  const last: Line = { ...line, blocker: blocker && { ...blocker, next } };
  const result = verdictResult({ ...verdict, lines: [...verdict.lines, forward, last] });
  const data = {
    ...result.data,
    target: targetName(target),
    ci: { state: last.state, results: ci.results ?? [], exception },
  };
  if (result.refusal) return { ...result, data };
  const code = exception === null ? "OAH_LAND_READY" : "OAH_LAND_READY_WITH_CI_EXCEPTION";
  const message = `By its receipt, ${name} can land as ${shortSha(head)} on ${targetName(target)}.`;
  return { ...result, data, success: { code, message }, next: takeOver };
}
