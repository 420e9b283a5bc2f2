// The mistakes that oah's own checks find: failed gates and review findings.
import { masker } from "../platform/secrets.ts";
import { digestOf, lastLines } from "../platform/text.ts";
import type { Finding } from "../task/events.ts";
import { findingsById, isUsers, type TrackedFinding } from "../task/review_state.ts";
import { isProtected } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import { faultOf, isOutvoted, likeness, reviewersPath, SAME_FAULT } from "./faults.ts";
import { RULE } from "./ladder.ts";
import { excerpt, type LessonEvent, type LessonTopic, type Mistake, recordMistake } from "./record.ts";
import { isEmpty, livingLessons, offersPage, proposesGate } from "./view.ts";
import { withdrawSightings } from "./withdraw.ts";

/** A task that is stuck on one check makes a note of it. It takes other tasks to make it a rule. */
const FAILURES_PER_TASK = 2;
const MAX_COMMAND = 2000;

interface FailedGate {
  title: string;
  standing: boolean;
  check: { command: string; expect: string | null; cwd: string | null };
  why: string;
  output: string;
  /** The git tree that it ran on. */
  tree: string;
}

function record(task: Task, mistake: Mistake): void {
  const lesson = recordMistake(task.session.store, { ...mistake, task: task.name });
  if (!lesson) return;
  if (lesson.level === RULE && offersPage(lesson) && task.settings.wiki.enabled) {
    task.notice(
      "OAH_LESSON_PAGE_OFFERED",
      `"${
        lesson.subject!.title
      }" has become a rule. To give it to your teammates: oah lessons share ${lesson.key}`,
    );
  }
  if (!proposesGate(lesson)) return;
  task.notice(
    "OAH_LESSON_GATE_PROPOSED",
    `"${
      lesson.subject!.title
    }" keeps coming back. To see a standing gate for it: oah lessons approve ${lesson.key}`,
  );
}

export async function recordFailedGate(
  task: Task,
  { title, standing, check, why, output, tree }: FailedGate,
) {
  const { command, expect, cwd } = check;
  const key = `gate-${(await digestOf(command, cwd)).slice(0, 8)}`;
  const changes = await task.git.changes(task.state.base, tree);
  const inThisTask = task.session.store.newest<LessonEvent>("lesson", key, 50).filter(({ evidence }) =>
    evidence?.task === task.name
  );
  // A command that cannot be kept exactly must not be proposed as a gate.
  const exact = JSON.stringify(check);
  const isKept = exact.length <= MAX_COMMAND && masker(task.session.env)(exact) === exact;
  record(task, {
    kind: "failed-gate",
    subject: { key, title: excerpt(title), ...isKept && { check: { text: command, expect, cwd } } },
    detail: [why, ...lastLines(output, 1)].join(": "),
    paths: changes.map(({ path }) => path).filter((path) => !isProtected(path)),
    gated: standing,
    counts: inThisTask.length < FAILURES_PER_TASK,
  });
}

/** A finding and those that it repeats, the newest first. */
function chainOf(task: Task, finding: TrackedFinding): TrackedFinding[] {
  const chain = [finding];
  // A finding repeats only an earlier one, so one pass finds them all.
  for (const each of task.state.reviews.findings.toReversed()) {
    if (each.id === chain.at(-1)!.repeats) chain.push(each);
  }
  return chain;
}

/** Every finding of the same fault, also those that repeat its first by another way. */
function familyOf(task: Task, finding: TrackedFinding): TrackedFinding[] {
  const first = chainOf(task, finding).at(-1)!;
  const family = new Map([[first.id, first]]);
  for (const each of task.state.reviews.findings) {
    if (each.repeats && family.has(each.repeats)) family.set(each.id, each);
  }
  return [...family.values()];
}

function lastRound(task: Task): TrackedFinding[] {
  const { reviews } = task.state;
  return findingsById(reviews, reviews.rounds.at(-1)?.findings.map(({ id }) => id) ?? []);
}

/** One that merely stands there again, uncorrected, is no new mistake. A doubted one counts only once it stands. */
function isMistake(task: Task, chain: TrackedFinding[]): boolean {
  const [finding, earlier] = chain;
  if (finding!.isDoubted || isOutvoted(finding!)) return false;
  if (familyOf(task, finding!).some(({ dismissed }) => dismissed)) return false;
  return !earlier || earlier.corrected || chain.slice(1).every(({ isDoubted }) => isDoubted);
}

/** A repeat goes by its first wording. But a derived finding repeats another only in the title that oah gave both. */
function faultIn(chain: Finding[]): string | null {
  if (chain[0]!.derivedFrom) return faultOf(chain[0]!);
  return chain.filter(({ id }) => !isUsers(id)).map(faultOf).findLast(Boolean) ?? null;
}

/** Reviewers word one fault in many ways, so the most alike of the known ones is taken for it. */
async function subjectOf(title: string, known: LessonTopic[]): Promise<LessonTopic> {
  const [nearest] = known.map((subject) => ({ subject, score: likeness(subject.title, title) }))
    .filter(({ score }) => score >= SAME_FAULT).sort((a, b) => b.score - a.score);
  return nearest?.subject ?? { key: `finding-${(await digestOf(title)).slice(0, 8)}`, title };
}

/** Call it once for each round, after the round is recorded. A round counts once for a lesson. */
export async function recordFindings(task: Task): Promise<void> {
  const mask = masker(task.session.env);
  const known = livingLessons(task.session.store)
    .flatMap((lesson) => lesson.kind === "finding" && !isEmpty(lesson) ? lesson.subject! : []);
  const seen: { subject: LessonTopic; finding: Finding }[] = [];
  for (const finding of lastRound(task)) {
    const chain = chainOf(task, finding);
    const fault = isMistake(task, chain) && faultIn(chain);
    if (fault) seen.push({ finding, subject: await subjectOf(excerpt(mask(fault)), known) });
  }
  for (const group of Map.groupBy(seen, ({ subject }) => subject.key).values()) {
    const { subject, finding } = group[0]!;
    const detail = `${finding.id} ${finding.severity} ${faultOf(finding) ?? finding.title}`;
    const paths = group.flatMap(({ finding: { path } }) => path ? reviewersPath(path) : []);
    record(task, { kind: "finding", subject, detail, paths });
  }
}

/** The user has ruled that these findings are no mistakes, nor were they in the rounds before. */
export function withdrawFindings(task: Task, dismissed: string[]): void {
  const ids = findingsById(task.state.reviews, dismissed).flatMap((finding) => familyOf(task, finding)).map((
    { id },
  ) => id);
  withdrawSightings(
    task.session.store,
    ({ task: name, detail }, at) =>
      name === task.name && at >= task.state.record.openedAt && ids.includes(detail.split(" ")[0]!),
  );
}
