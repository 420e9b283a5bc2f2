// The user's rulings on lessons.
import { type Gate, parseLedger, withAttributes } from "../gates/ledger.ts";
import { topLevel } from "../lessons/kinds.ts";
import { ENFORCED, type Level, RULE } from "../lessons/ladder.ts";
import { keep, type Lesson } from "../lessons/record.ts";
import { findLesson, isEmpty, viewOf } from "../lessons/view.ts";
import { refuseWorker } from "../loop/control.ts";
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { STANDING_FILE } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { append } from "../platform/settings_edit/part.ts";
import { readExactly, writeExactly } from "../platform/settings_edit/user_file.ts";
import { realPath, refuseLeftOut } from "../platform/site.ts";
import { shortened } from "../platform/section.ts";
import { count } from "../platform/text.ts";
import { escaped } from "../platform/markdown.ts";
import { openWiki } from "../wiki/pages.ts";
import { newPage, taskHere } from "../wiki/write.ts";

export function moveLesson(session: Session, id: string, by: 1 | -1): Lesson {
  refuseWorker(session);
  const { store } = session;
  return store.transact(() => {
    const found = findLesson(store, id);
    const level = found.level + by;
    if (level < 0) {
      refuse("OAH_LESSON_AT_LIMIT", `${found.key} is at L0.`, { next: oah`lessons forget ${found.key}` });
    }
    if (level > topLevel(found.kind)) {
      refuse("OAH_LESSON_AT_LIMIT", `${found.key} is at L${found.level}, the highest for its kind.`);
    }
    const lesson = { ...found, level: level as Level, repeats: 0 };
    keep(store, { cause: by > 0 ? "promoted" : "demoted", lesson, evidence: null });
    return lesson;
  });
}

export function forgetLesson(session: Session, id: string): Lesson {
  refuseWorker(session);
  const lesson = findLesson(session.store, id);
  keep(session.store, { cause: "forgotten", lesson, evidence: null });
  return lesson;
}

/** Writes a rule as a page of the wiki, and returns its path. Teammates' briefs quote it once it is committed. */
export function shareLesson(session: Session, id: string): string {
  refuseWorker(session);
  const lesson = findLesson(session.store, id);
  const { key, level, seen, paths } = lesson;
  if (isEmpty(lesson)) {
    refuse("OAH_LESSON_NO_PROPOSAL", `${key} does not say what went wrong.`, {
      next: oah`lessons forget ${key}`,
    });
  }
  if (level < RULE) {
    refuse("OAH_LESSON_NO_PROPOSAL", `${key} is at L${level}, and becomes a rule at L${RULE}.`, {
      next: oah`lessons promote ${key}`,
    });
  }
  const wiki = openWiki(session);
  const { title, advice } = viewOf(session.store, lesson, 0);
  const path = newPage(wiki, {
    title: shortened(title, 160),
    body: escaped(advice),
    sources: [`oah saw it ${count(seen, "time")}`, ...paths],
    lesson: key,
  }, taskHere(wiki));
  keep(session.store, { cause: "shared", lesson: { ...lesson, shared: true }, evidence: null });
  return path;
}

interface ProposedGate {
  lesson: Lesson;
  gate: Gate;
  /** The gate as it will stand in the file. */
  entry: string;
}

async function withEntry(
  session: Session,
  key: string,
  entry: string,
): Promise<{ path: string; text: string }> {
  refuseLeftOut(session.git, STANDING_FILE);
  const path = realPath(`${session.root}/${STANDING_FILE}`);
  const before = readExactly(path, STANDING_FILE) ?? "# Standing gates\n";
  if ((await parseLedger(before, STANDING_FILE, true)).some(({ id }) => id.toLowerCase() === key)) {
    refuse("OAH_LESSON_NO_PROPOSAL", `${STANDING_FILE} already has the gate ${key}.`);
  }
  return { path, text: append(before, entry) };
}

/** A finding's words become a gate's title at most. Its check can come only from the user. */
export async function proposeGate(
  session: Session,
  id: string,
  wish: { check?: string; expect?: string },
): Promise<ProposedGate> {
  refuseWorker(session);
  const lesson = findLesson(session.store, id);
  const { key, kind, level, subject } = lesson;
  if (!subject) {
    refuse("OAH_LESSON_NO_PROPOSAL", `${key} needs no gate: oah sees this mistake as it happens.`);
  }
  if (level < ENFORCED) {
    refuse("OAH_LESSON_NO_PROPOSAL", `${key} is at L${level}, and a gate is proposed at L3.`, {
      next: oah`lessons promote ${key}`,
    });
  }
  const title = kind === "finding" ? `The change is free of: ${subject.title}` : subject.title;
  const known = wish.check === undefined ? subject.check : undefined;
  const values = {
    CHECK: wish.check ?? known?.text,
    EXPECT: wish.expect ?? known?.expect ?? undefined,
    CWD: known?.cwd ?? undefined,
  };
  const read = async (text: string) => (await parseLedger(text, "the proposed gate", true))[0]!;
  const bare = `- [ ] ${key}: ${title}\n`;
  const entry = withAttributes(bare, await read(bare), values);
  await withEntry(session, key, entry);
  return { lesson, gate: await read(entry), entry };
}

/** Only the checkout's file changes. Tasks are held to the gate once it is committed on their base. */
export async function adoptGate(session: Session, { lesson, entry }: ProposedGate): Promise<void> {
  const { path, text } = await withEntry(session, lesson.key, entry);
  writeExactly(path, text);
  const gated = { ...findLesson(session.store, lesson.key), gated: true };
  keep(session.store, { cause: "approved", lesson: gated, evidence: null });
}
