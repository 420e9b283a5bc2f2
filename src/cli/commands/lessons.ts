import { adoptGate, forgetLesson, moveLesson, proposeGate, shareLesson } from "../../app/lessons.ts";
import { describeGate } from "../../gates/status.ts";
import { describeLesson, exportLessons, findLesson, listLessons, viewOf } from "../../lessons/view.ts";
import { readConfig } from "../../platform/config.ts";
import { refuse } from "../../platform/errors.ts";
import { STANDING_FILE } from "../../platform/paths.ts";
import { openSession } from "../../platform/repository.ts";
import { count } from "../../platform/text.ts";
import type { Handler } from "../terminal/result.ts";

/** Of the mistakes that were seen only once. */
const SHOWN_AT_BOTTOM = 10;

export const list: Handler<object> = async (terminal, _flags, [id]) => {
  const { store, git } = await openSession(terminal);
  const lessons = id === undefined ? listLessons(store) : [viewOf(store, findLesson(store, id), -1)];
  const shown = lessons.slice(0, lessons.filter(({ level }) => level > 0).length + SHOWN_AT_BOTTOM);
  const rest = lessons.length - shown.length;
  const hasWiki = shown.some(({ page_offered }) => page_offered) && readConfig(git).wiki.enabled;
  const describe = (lesson: typeof shown[number]) => [
    ...describeLesson(lesson),
    ...hasWiki && lesson.page_offered
      ? [`   To give it to your teammates: oah lessons share ${lesson.id}`]
      : [],
  ];
  return {
    data: { lessons },
    lines: [
      ...lessons.length > 0 ? shown.flatMap(describe) : ["No mistake is on record."],
      ...rest > 0 ? [`And ${count(rest, "more lesson")} at L0, which --json lists.`] : [],
    ],
  };
};

const move = (by: 1 | -1): Handler<object> => async (terminal, _flags, [id]) => {
  const session = await openSession(terminal);
  const lesson = viewOf(session.store, moveLesson(session, id!, by), 0);
  return { data: { lesson }, lines: describeLesson(lesson) };
};

export const promote = move(1);
export const demote = move(-1);

export const forget: Handler<object> = async (terminal, _flags, [id]) => {
  const { key, gated } = forgetLesson(await openSession(terminal), id!);
  return {
    data: { forgotten: key },
    lines: [`Forgot ${key}.${gated ? ` Its gate stays in ${STANDING_FILE}.` : ""}`],
  };
};

export const share: Handler<object> = async (terminal, _flags, [id]) => {
  const path = shareLesson(await openSession(terminal), id!);
  return {
    data: { path },
    lines: [`Wrote ${path}`],
    next: "Commit it to the branch that work lands on. Tasks that start from there get the rule.",
  };
};

export const approve: Handler<{ check?: string; expect?: string; yes?: boolean }> = async (
  terminal,
  flags,
  [id],
) => {
  const session = await openSession(terminal);
  const proposal = await proposeGate(session, id!, flags);
  const { gate, entry } = proposal;
  const shown = [
    ...describeGate(gate),
    ...gate.check
      ? []
      : ["Without a check, every task will stop for your word. To give it one, add: --check COMMAND"],
  ];
  if (!flags.yes && terminal.user.reach === "none") {
    refuse("OAH_LESSON_APPROVAL_REQUIRED", "Every later task would have to meet this gate:", {
      details: shown,
    });
  }
  terminal.user.show(shown);
  if (
    !flags.yes &&
    !await (await import("../terminal/prompts.ts")).askYes(
      terminal.signal,
      "Hold every later task to this gate?",
    )
  ) {
    refuse("OAH_LESSON_APPROVAL_REQUIRED", "Nothing was written.");
  }
  await adoptGate(session, proposal);
  return {
    data: { gate: gate.id, file: STANDING_FILE, entry },
    lines: [`Added to ${STANDING_FILE}.`],
    next:
      `Commit ${STANDING_FILE} to the branch that work lands on. Tasks that start from there must meet it.`,
  };
};

export const exportAll: Handler<object> = async (terminal) => {
  const records = exportLessons((await openSession(terminal)).store);
  return { data: { records }, lines: records.map((record) => JSON.stringify(record)) };
};
