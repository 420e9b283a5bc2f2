import head from "../../templates/wiki/follow-ups.md" with { type: "text" };
import { reviewersPath } from "../lessons/faults.ts";
import { fitSection, shortened } from "../platform/section.ts";
import type { CallContext } from "../task/call_context.ts";
import type { Task } from "../task/task.ts";
import { type FollowUp, openFollowUps } from "./follow_ups.ts";

const MAX_SHOWN = 8;

const lineOf = ({ id, title, path }: FollowUp): string =>
  `- ${id}${path ? ` in ${shortened(path, 60)}` : ""}: ${JSON.stringify(shortened(title, 100))}`;

/** For a reviewer: what other tasks left open in the changed files, so that it can say which of it is mended. */
export async function followUpsSection(
  task: Task,
  { changed }: CallContext,
  maxBytes: number,
): Promise<string> {
  const isOnChange = ({ path, title, detail }: FollowUp) =>
    path
      ? changed.includes(reviewersPath(path))
      : changed.some((each) => `${title} ${detail}`.includes(each));
  const near = openFollowUps(task.session.store).filter((each) =>
    each.task !== task.name && isOnChange(each)
  );
  const shown: FollowUp[] = [];
  for (const each of near) {
    if (shown.length === MAX_SHOWN) break;
    // A fault in work that this task does not build on would look mended.
    if (each.ended === "landed" || await task.git.contains(task.state.base, each.head)) shown.push(each);
  }
  return fitSection(head, shown, lineOf, maxBytes).text;
}
