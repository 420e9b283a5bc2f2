// Resolving the threads that only bots have written in, once they are addressed.
import * as v from "valibot";
import { demandsOf, parsePolicy } from "../../policy/policy.ts";
import type { Reviews } from "../../task/review_state.ts";
import type { Task } from "../../task/task.ts";
import { hasResults } from "../ci.ts";
import { unmetChecks } from "../ci_verdict.ts";
import { request, shaped } from "../client.ts";
import { hasWorkflows } from "../push.ts";
import type { Feedback } from "./feedback.ts";
import { isBotOnly, threadKey } from "./objections.ts";
import { type GitHubReader, valueOf } from "./reader.ts";
import { readComments, resolveThread, type Thread } from "./threads.ts";
import type { Trust } from "./trust.ts";

/** A finding that the reviewer raised again is settled only if that one is. */
export function isSettled({ findings, open }: Pick<Reviews, "findings" | "open">, id: string): boolean {
  const finding = findings.find((each) => each.id === id);
  return Boolean(finding?.corrected && !finding.dismissed && !open.includes(id)) &&
    findings.filter(({ repeats }) => repeats === id).every((repeat) =>
      isSettled({ findings, open }, repeat.id)
    );
}

/**
 * The keys of the threads that a ready task has addressed at `head`: each went to a correction, its file has
 * changed since, and the reviewer, who was shown it, lets it rest.
 */
export async function addressedKeys(task: Task, head: string): Promise<string[]> {
  const { fromGitHub, reviews } = task.state;
  const keys: string[] = [];
  for (const { id, key, source, path, left, head: then } of fromGitHub?.taken ?? []) {
    if (source !== "thread" || left || then === head || !isSettled(reviews, id)) continue;
    const changes = await task.git.commitOf(then) ? await task.git.changes(then, head) : [];
    if (changes.some((change) => change.path === path)) keys.push(key);
  }
  return keys;
}

/** Those of the open threads that are still exactly what was addressed, and that only listed bots wrote in. */
export async function resolvable(threads: Thread[], keys: string[], trust: Trust): Promise<Thread[]> {
  const found: Thread[] = [];
  for (const thread of threads) {
    const { id, comments } = thread;
    if (isBotOnly(comments, trust) && keys.includes(await threadKey(id, comments))) found.push(thread);
  }
  return found;
}

/** The checks that the base's policy requires of the task at `head`. */
export async function requiredChecks({ git, state: { base, rules } }: Task, head: string): Promise<string[]> {
  const paths = await git.pathsBetween(base, head);
  return demandsOf(parsePolicy(rules.policy), paths).requiredChecks;
}

/**
 * Whether CI has passed at the head, advisory checks apart. Just after a push there are no results yet, so none is enough only for a
 * project with no workflow at `base` and no results for the `earlier` head either.
 */
export async function isClean(
  { session, remote }: GitHubReader,
  { state, results, isBinding, isOtherwiseGreen }: Feedback["ci"],
  { base, earlier, required }: { base: string; earlier: string; required: string[] },
): Promise<boolean> {
  if (!results || isBinding || unmetChecks(results, { required, enforced: [] }).length > 0) return false;
  if (results.length > 0) return state === "passed" || isOtherwiseGreen === true;
  return !await hasWorkflows(session.git, base) && await hasResults(session, remote, earlier) === false;
}

/** Looks at the head and at each thread again just before resolving it. Yields the key of each that it resolved. */
export async function* resolveEach(
  github: GitHubReader,
  trust: Trust,
  { number, head }: Feedback,
  threads: Thread[],
): AsyncGenerator<string> {
  const pull = v.object({ state: v.string(), head: v.object({ sha: v.string() }) });
  for (const thread of threads) {
    const answer = await request(github.session, github.repository, "GET", `pulls/${number}`);
    const now = valueOf(`#${number}`, shaped(pull, answer));
    if (now.state !== "open" || now.head.sha !== head) return;
    const key = await threadKey(thread.id, thread.comments);
    const comments = await readComments(github, thread.id);
    if ((await resolvable([{ ...thread, comments }], [key], trust)).length === 0) continue;
    await resolveThread(github, thread.id);
    yield key;
  }
}
