// Hooks load this file, so it imports little, and asks the store for one row.
import { OahError } from "../platform/errors.ts";
import { post, type Sender } from "../platform/outbox.ts";
import type { Store } from "../platform/store.ts";
import { type Detectable, type Kind, KINDS, topLevel, type WrongWay } from "./kinds.ts";
import { BOTTOM, climb, ENFORCED, fade, REMOVED, type Rung } from "./ladder.ts";

const MAX_TEXT = 240;
const MAX_PATHS = 12;

export interface Mistake {
  kind: Kind;
  /** What happened. Its first line is kept. */
  detail: string;
  /** Relative to the top of the worktree. */
  paths?: string[];
  task?: string | null;
  /** For a gate or a finding: which lesson of the kind it is. */
  subject?: LessonTopic;
  /** A standing gate caught it. */
  gated?: boolean;
  /** False keeps the evidence, but does not count it towards the next level. */
  counts?: boolean;
}

export interface LessonTopic {
  key: string;
  title: string;
  /** A failed gate's check. It is shown and proposed, never run. */
  check?: { text: string; expect: string | null; cwd: string | null };
}

export interface Lesson extends Rung {
  /** What the user calls it. */
  key: string;
  kind: Kind;
  subject: LessonTopic | null;
  /** A standing gate holds it, so none is proposed. */
  gated: boolean;
  /** The user has put it into the wiki. */
  shared?: boolean;
  /** How often it was seen, at any level. */
  seen: number;
  /** Where it was last seen, newest first. */
  paths: string[];
}

export interface LessonEvidence {
  detail: string;
  paths: string[];
  task: string | null;
}

/** Each event holds the lesson as it then stood, so the newest one alone says where it stands. */
export interface LessonEvent {
  type: "lesson";
  cause: "mistake" | "promoted" | "demoted" | "approved" | "shared" | "dismissed" | "forgotten";
  lesson: Lesson;
  evidence: LessonEvidence | null;
  /** The ids of the events whose sightings this one takes back. */
  withdrawn?: number[];
}

/** The first line, cut between words, so that the store cannot be handed half a key that it would not mask. */
export function excerpt(text: string): string {
  const line = text.trimStart().slice(0, MAX_TEXT + 1).split(/[\r\n]/)[0]!;
  return (line.length > MAX_TEXT ? line.replace(/\S*$/, "…") : line).replace(/[\p{Cc}\p{Cf}]/gu, " ").trim();
}

/** Null when the lesson was forgotten, or has faded away. */
export function standing(last: LessonEvent & { at: number }, now = Date.now()): Lesson | null {
  const rung = last.cause === "forgotten" ? null : fade(last.lesson, now - last.at);
  return rung && { ...last.lesson, ...rung };
}

export function lessonOf(store: Store, key: string): Lesson | null {
  const last = store.latest<LessonEvent>("lesson", key);
  return last && standing(last);
}

export function keep(store: Store, event: Omit<LessonEvent, "type">): void {
  store.append({ type: "lesson", ...event }, { key: event.lesson.key });
}

/** The lesson after one more sighting. */
export function sighted(before: Lesson | null, mistake: Mistake): Lesson {
  const { kind, subject = null, paths = [], gated = false, counts = true } = mistake;
  const { level, repeats } = before ?? BOTTOM;
  return {
    key: subject?.key ?? kind,
    kind,
    subject,
    seen: (before?.seen ?? 0) + 1,
    ...(counts ? climb({ level, repeats }, topLevel(kind)) : { level, repeats }),
    gated: gated || (before?.gated ?? false),
    ...before?.shared && { shared: true },
    paths: [...new Set([...paths, ...before?.paths ?? []])].slice(0, MAX_PATHS),
  };
}

/** Returns the lesson as it now stands. A store that cannot be written gives null: the caller's own work matters more. */
export function recordMistake(store: Store, mistake: Mistake): Lesson | null {
  const { kind, subject, task = null } = mistake;
  const paths = (mistake.paths ?? []).filter((path) => path.length <= MAX_TEXT).slice(0, MAX_PATHS);
  try {
    return store.transact(() => {
      const lesson = sighted(lessonOf(store, subject?.key ?? kind), { ...mistake, paths });
      keep(store, { cause: "mistake", lesson, evidence: { detail: excerpt(mistake.detail), paths, task } });
      return lesson;
    });
  } catch (error) {
    if (error instanceof OahError) return null;
    throw error;
  }
}

/** The same from a hook or a tool, whose caller may be a worker. */
export function reportMistake(
  site: Sender & { store: Store },
  mistake: Mistake & { kind: Detectable },
): void {
  if (!post(site, { type: "mistake", ...mistake, detail: excerpt(mistake.detail) })) {
    recordMistake(site.store, { ...mistake, task: site.env.OAH_TASK });
  }
}

/** L3: whether this kind of mistake is to be refused before it is made, where it would otherwise only be pointed out. */
export function isEnforced(store: Store, kind: Detectable): boolean {
  return (lessonOf(store, kind)?.level ?? 0) >= ENFORCED;
}

/** L4: the tools that a worker is to be started without. */
export function withheld(store: Store): Set<WrongWay> {
  return new Set(
    Object.entries(KINDS).flatMap(([kind, ways]) =>
      ways.length > 0 && lessonOf(store, kind)?.level === REMOVED ? ways : []
    ),
  );
}
