// Taking sightings back. Other tasks and the user may have moved the lesson since, so it is worked out anew.
import type { Recorded, Store } from "../platform/store.ts";
import { keep, type Lesson, type LessonEvent, type LessonEvidence, sighted, standing } from "./record.ts";

type Stored = Recorded<LessonEvent>;

/** A lesson's events without the sightings that were taken back. */
export function withoutWithdrawn(events: Stored[], also: number[] = []): Stored[] {
  const gone = new Set([...also, ...events.flatMap(({ withdrawn = [] }) => withdrawn)]);
  return events.filter(({ id }) => !gone.has(id));
}

/** What an event makes of the lesson before it. A level that the user set stays theirs. */
function after(before: Lesson | null, { cause, lesson, evidence }: Stored): Lesson | null {
  const { kind, subject, gated, shared } = lesson;
  if (evidence) return sighted(before, { kind, subject: subject!, ...evidence });
  if (cause === "approved" || cause === "shared") return before && { ...before, gated, shared };
  return before && { ...before, level: lesson.level, repeats: lesson.repeats };
}

function replayed(events: Stored[]): Lesson | null {
  const last = events.filter(({ cause, withdrawn }) => cause !== "dismissed" || !withdrawn)
    .reduce<Stored | null>((last, event) => {
      const lesson = after(last && standing(last, event.at), event);
      return lesson && { ...event, lesson };
    }, null);
  return last && standing(last);
}

/** Leaves each lesson of a finding as it would be without the sightings that `isWrong` picks. */
export function withdrawSightings(store: Store, isWrong: (evidence: LessonEvidence, at: number) => boolean) {
  store.transact(() => {
    const all = store.keyed<LessonEvent>("lesson").filter(({ lesson }) => lesson.kind === "finding");
    for (const events of Map.groupBy(all, ({ key }) => key).values()) {
      const withdrawn = withoutWithdrawn(events)
        .flatMap(({ id, at, evidence }) => evidence && isWrong(evidence, at) ? id : []);
      if (withdrawn.length === 0) continue;
      const lesson = replayed(withoutWithdrawn(events, withdrawn));
      keep(
        store,
        lesson
          ? { cause: "dismissed", lesson, evidence: null, withdrawn }
          : { cause: "forgotten", lesson: events.at(-1)!.lesson, evidence: null, withdrawn },
      );
    }
  });
}
