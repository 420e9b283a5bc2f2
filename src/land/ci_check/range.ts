// Finds the commits that `oah ci check` judges, in a checkout that may lack them.
import { oah } from "../../platform/advice.ts";
import { checked, refuse } from "../../platform/errors.ts";
import { stat } from "../../platform/files.ts";
import { fetchTarget, QUIET_FETCH, type Target, targetRef } from "../../platform/remote.ts";
import type { Session } from "../../platform/repository.ts";
import { lastLines, linesOf, shortSha } from "../../platform/text.ts";
import { isObjectId } from "../../receipts/receipt.ts";
import type { CommitRange } from "../../receipts/subject.ts";

const HISTORY_TIMEOUT_MS = 10 * 60_000;

function shallowCommits({ commonDir }: Session): Set<string> {
  const file = `${commonDir}/shallow`;
  return new Set(stat(file) ? linesOf(Deno.readTextFileSync(file)).filter(Boolean) : []);
}

/** Null unless every commit of the change is here with its parents: a cut would hide commits from the scan. */
async function wholeRange(session: Session, names: string[]): Promise<CommitRange | null> {
  const { git } = session;
  const [base, head] = await Promise.all(names.map((name) => git.commitOf(name)));
  const fork = base && head && await git.ask(["merge-base", base, head]);
  if (!fork) return null;
  const cuts = shallowCommits(session);
  const own = cuts.size === 0 ? [] : linesOf(await git.run(["rev-list", `${base}..${head}`, "--"]));
  return own.some((commit) => cuts.has(commit)) ? null : { base: base!, fork, head: head! };
}

/** A runner may keep no credentials, and then the branch as checked out is the newest there is. */
export async function tipOf({ git }: Session, target: Target, timeoutSeconds: number): Promise<string> {
  const { value, problem } = await checked(() => fetchTarget(git, target, timeoutSeconds));
  return value ?? await git.commitOf(targetRef(target)) ?? refuse(problem!.code, problem!.message, problem!);
}

/** Fetches whatever the checkout lacks of the two commits and the history between them. */
export async function findRange(
  session: Session,
  remote: string | null,
  base: string,
  head: string,
): Promise<CommitRange> {
  const { git } = session;
  const names = await Promise.all([base, head].map(async (name) =>
    await git.commitOf(name) ??
      (isObjectId(name)
        ? name
        : refuse("OAH_BASE_INVALID", `${name} names no commit.`, { next: oah`ci check --help` }))
  ));
  const here = await wholeRange(session, names);
  if (here) return here;
  const deepen = shallowCommits(session).size > 0 ? ["--unshallow"] : [];
  const fetched = remote === null
    ? null
    : await git.attempt([...QUIET_FETCH, ...deepen, "--", remote, ...names], {
      timeoutMs: HISTORY_TIMEOUT_MS,
    });
  const [from, to] = names.map(shortSha);
  return await wholeRange(session, names) ??
    refuse("OAH_CI_HISTORY_MISSING", `This checkout has no history that joins ${from} and ${to}.`, {
      details: lastLines(fetched?.stderr ?? "", 4),
    });
}
