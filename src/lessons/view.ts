import wording from "../../templates/lessons.json" with { type: "json" };
import type { Stage } from "../platform/config.ts";
import { refuse } from "../platform/errors.ts";
import { suggestion } from "../platform/schema.ts";
import { shortened } from "../platform/section.ts";
import type { Store } from "../platform/store.ts";
import { capped, count, fill } from "../platform/text.ts";
import { overlap } from "../task/scope.ts";
import { namesAFault } from "./faults.ts";
import { type Kind, KINDS } from "./kinds.ts";
import { ENFORCED, type Level, REMOVED, RULE } from "./ladder.ts";
import { type Lesson, type LessonEvent, type LessonEvidence, lessonOf, standing } from "./record.ts";
import { withoutWithdrawn } from "./withdraw.ts";

interface LessonView {
  id: string;
  kind: Kind;
  level: Level;
  title: string;
  advice: string;
  /** What oah does about it now. */
  defence: string;
  seen: number;
  paths: string[];
  /** It waits for `oah lessons approve`. */
  gate_proposed: boolean;
  /** It is a rule that `oah lessons share` has not yet put into the wiki. */
  page_offered: boolean;
  /** Newest first. */
  evidence: (LessonEvidence & { at: string })[];
}

const TOOL_WORDS = {
  edit: "edits by quoted text",
  write: "whole-file writes",
  terminal: "editors and pagers",
};

/** The highest level first, and within a level the most recent. */
export function livingLessons(store: Store): Lesson[] {
  return store.latestOfEach<LessonEvent>("lesson").flatMap((last) => standing(last) ?? [])
    .sort((a, b) => b.level - a.level);
}

export function findLesson(store: Store, id: string): Lesson {
  return lessonOf(store, id) ??
    refuse(
      "OAH_LESSON_NOT_FOUND",
      `There is no lesson ${id}.${suggestion(id, livingLessons(store).map(({ key }) => key))}`,
    );
}

/** Earlier versions stored lessons under titles such as "AC1 is not met". They are listed until they fade, and do nothing. */
export const isEmpty = ({ kind, subject }: Lesson): boolean =>
  kind === "finding" && !namesAFault(subject!.title);

export const proposesGate = (lesson: Lesson): boolean =>
  lesson.level >= ENFORCED && lesson.subject !== null && !lesson.gated && !isEmpty(lesson);

export const offersPage = (lesson: Lesson): boolean =>
  lesson.level >= RULE && !lesson.shared && !isEmpty(lesson);

/** A planner can forestall a finding and a reviewer can look for it. The other mistakes are workers' alone. */
export const concerns = (kind: string, stage: Stage): boolean =>
  kind === "finding" || stage === "initial" || stage === "correction";

/** Words from engines and checks stand in quotes, on one line. */
export function adviceOf({ kind, subject }: Lesson): string {
  const quoted = JSON.stringify(shortened(subject?.check?.text ?? subject?.title ?? "", 100));
  return fill(wording[kind].advice, { subject: quoted });
}

function defenceOf(lesson: Lesson): string {
  const { level, kind, key, gated } = lesson;
  if (isEmpty(lesson)) return "nothing, since it does not say what went wrong";
  if (level === REMOVED) {
    return `workers are started without ${KINDS[kind].map((way) => TOOL_WORDS[way]).join(" and ")}`;
  }
  if (proposesGate(lesson)) return `a rule, and a standing gate is proposed: oah lessons approve ${key}`;
  if (level === ENFORCED) {
    return `a rule, and ${gated ? "a standing gate holds it" : "oah refuses the attempt"}`;
  }
  return [
    "corrected on the spot",
    "a note in briefs that touch its paths",
    "a rule in every relevant brief",
  ][level]!;
}

/** With at most `evidence` sightings; a negative number gives all. */
export function viewOf(store: Store, lesson: Lesson, evidence: number): LessonView {
  const { key, kind, level, subject, seen, paths } = lesson;
  // The user's rulings lie between the sightings.
  const events = store.newest<LessonEvent>("lesson", key, evidence < 0 ? -1 : evidence + 20);
  const sightings = withoutWithdrawn(events).flatMap((event) =>
    event.evidence ? { ...event.evidence, at: new Date(event.at).toISOString() } : []
  );
  return {
    id: key,
    kind,
    level,
    seen,
    paths,
    title: wording[kind].title + (subject ? `: ${subject.title}` : ""),
    advice: adviceOf(lesson),
    defence: defenceOf(lesson),
    gate_proposed: proposesGate(lesson),
    page_offered: offersPage(lesson),
    evidence: sightings.slice(0, evidence < 0 ? seen : Math.min(seen, evidence)),
  };
}

/** A lesson that has no paths bears on all. */
export const bearsOn = (lesson: Lesson, paths: string[]): boolean =>
  lesson.paths.length === 0 || overlap(lesson.paths, paths).length > 0;

/** With `paths`, a lesson below a rule is listed only if it was learnt there. */
export function listLessons(
  store: Store,
  { paths, limit }: { paths?: string[]; limit?: number } = {},
): LessonView[] {
  return livingLessons(store).filter((lesson) =>
    !paths?.length || lesson.level >= RULE || bearsOn(lesson, paths)
  )
    .slice(0, limit).map((lesson) => viewOf(store, lesson, 3));
}

export function describeLesson({ id, level, title, defence, seen, evidence }: LessonView): string[] {
  return [
    `L${level} ${id}: ${title}`,
    `   Seen ${count(seen, "time")}. Now: ${defence}`,
    ...evidence.map(({ at, task, paths, detail }) =>
      `   ${[at.slice(0, 10), task, capped(paths, 2).join(", "), detail].filter(Boolean).join("  ")}`
    ),
  ];
}

/** Everything on record, oldest first. What came before a lesson was forgotten is left out. */
export function exportLessons(store: Store): object[] {
  const events = store.keyed<LessonEvent>("lesson");
  const forgottenAt = new Map(
    events.filter(({ cause }) => cause === "forgotten").map(({ key, id }) => [key, id]),
  );
  return events.filter(({ key, id }) => id > (forgottenAt.get(key) ?? 0)).map((
    { at, cause, lesson: { key, kind, level, subject }, evidence },
  ) => (
    {
      at: new Date(at).toISOString(),
      event: cause,
      lesson: key,
      kind,
      level,
      title: subject?.title ?? wording[kind].title,
      ...evidence,
    }
  ));
}
