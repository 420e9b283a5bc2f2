import head from "../../templates/briefs/lessons.md" with { type: "text" };
import { fitSection, shortened } from "../platform/section.ts";
import type { CallContext } from "../task/call_context.ts";
import type { Task } from "../task/task.ts";
import { NOTE, RULE } from "./ladder.ts";
import type { Lesson } from "./record.ts";
import { adviceOf, bearsOn, concerns, isEmpty, livingLessons } from "./view.ts";

function isTouched(lesson: Lesson, { scope, changed, text }: CallContext): boolean {
  return bearsOn(lesson, [...scope, ...changed]) || lesson.paths.some((path) => text.includes(path));
}

function lineOf(lesson: Lesson): string {
  const [path] = lesson.paths;
  const label = lesson.level >= RULE ? "Rule" : path ? `Note on ${shortened(path, 60)}` : "Note";
  return `- ${label}: ${adviceOf(lesson)}`;
}

/** Rules, and then notes. Where not all rules fit, those that were learnt on the call's own paths come first. */
export function lessonsSection(task: Task, callContext: CallContext, maxBytes: number): Promise<string> {
  const offered = livingLessons(task.session.store).filter((lesson) =>
    concerns(lesson.kind, callContext.stage) && !isEmpty(lesson) &&
    (lesson.level >= RULE || (lesson.level === NOTE && isTouched(lesson, callContext)))
  );
  const rank = (lesson: Lesson) => lesson.level < RULE ? 2 : isTouched(lesson, callContext) ? 0 : 1;
  offered.sort((a, b) => rank(a) - rank(b));
  return Promise.resolve(fitSection(head, offered, lineOf, maxBytes).text);
}
