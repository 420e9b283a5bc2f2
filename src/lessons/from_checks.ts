// The mistakes that oah's own checks find: failed gates and review findings.
import { masker } from "../platform/secrets.ts";
import { digestOf, lastLines } from "../platform/text.ts";
import type { Finding } from "../task/events.ts";
import { isBlocking } from "../task/review_state.ts";
import { isProtected } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import {
  excerpt,
  keep,
  type Lesson,
  type LessonEvent,
  type LessonTopic,
  type Mistake,
  recordMistake,
} from "./record.ts";
import { livingLessons, proposesGate } from "./view.ts";

/** A task that is stuck on one check makes a note of it. It takes other tasks to make it a rule. */
const FAILURES_PER_TASK = 2;
const MAX_COMMAND = 2000;
const SAME_FINDING = 0.6;
const FILLER = new Set("a an and are be by for in is it its of on that the to when with".split(" "));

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
  if (!lesson || !proposesGate(lesson)) return;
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

const wordsOf = (title: string): Set<string> =>
  new Set(
    title.normalize("NFC").toLowerCase().match(/[\p{L}\p{N}]+/gu)?.map((word) =>
      word.replace(/(?<=\w{3})s$/, "")
    ),
  )
    .difference(FILLER);

/** From 0 to 1: the share of their words that two titles have in common. */
export function likeness(a: string, b: string): number {
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  return a === b ? 1 : ours.intersection(theirs).size / (ours.union(theirs).size || 1);
}

/** Reviewers word one fault in many ways, so the most alike of the known ones is taken for it. */
async function subjectOf(task: Task, finding: Finding, known: Lesson[]): Promise<LessonTopic> {
  const { findings } = task.state.reviews;
  let first = finding;
  while (first.repeats) first = findings.find(({ id }) => id === first.repeats)!;
  const title = excerpt(masker(task.session.env)(first.title));
  const [nearest] = known.map(({ subject }) => ({
    subject: subject!,
    score: likeness(subject!.title, title),
  }))
    .filter(({ score }) => score >= SAME_FINDING).sort((a, b) => b.score - a.score);
  return nearest?.subject ?? { key: `finding-${(await digestOf(title)).slice(0, 8)}`, title };
}

/** The last round's findings by lesson. One that merely stands there again, uncorrected or dismissed, is no new mistake. */
async function lastFindings(task: Task): Promise<[LessonTopic, Finding[]][]> {
  const { rounds, findings } = task.state.reviews;
  const fresh = (rounds.at(-1)?.findings ?? []).filter(({ repeats }) => {
    const earlier = findings.find(({ id }) => id === repeats);
    return !earlier || (earlier.corrected && !earlier.dismissed);
  });
  if (fresh.length === 0) return [];
  const known = livingLessons(task.session.store).filter(({ kind }) => kind === "finding");
  const subjects = await Promise.all(fresh.map((finding) => subjectOf(task, finding, known)));
  const groups = Map.groupBy(fresh.keys(), (index) => subjects[index]!.key);
  return [...groups.values()].map((
    indexes,
  ) => [subjects[indexes[0]!]!, indexes.map((index) => fresh[index]!)]);
}

/** Call it once for each round, after the round is recorded. */
export async function recordFindings(task: Task): Promise<void> {
  for (const [subject, findings] of await lastFindings(task)) {
    const { id, severity, title } = findings[0]!;
    const paths = findings.flatMap(({ path }) => path?.replaceAll("\\", "/").replace(/^\.\//, "") || []);
    record(task, { kind: "finding", subject, detail: `${id} ${severity} ${title}`, paths });
  }
}

/** The user has ruled that the last round's serious findings are no mistakes, so their lessons go back a step. */
export async function withdrawFindings(task: Task): Promise<void> {
  const { store } = task.session;
  for (const [{ key }, findings] of await lastFindings(task)) {
    store.transact(() => {
      const [last, before] = store.newest<LessonEvent>("lesson", key, 2);
      if (!findings.some(isBlocking) || last?.evidence?.task !== task.name) return;
      const isFirst = last.lesson.seen === 1 || !before;
      keep(store, {
        cause: isFirst ? "forgotten" : "dismissed",
        lesson: (isFirst ? last : before).lesson,
        evidence: null,
      });
    });
  }
}
