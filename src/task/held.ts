// Whatever a task's events name in git gets a ref before the event is written, so that `git gc` cannot take it.
import type { Git } from "../platform/git.ts";
import { OWN_REFS, UNNOTICED } from "../platform/own_refs.ts";
import type { TaskEvent } from "./events.ts";

/** The fields that may hold an object's id. */
const ID_FIELDS = new Set("base blob commit commits from head onto start tree work".split(" "));
const WHOLE_ID = /^(?!0+$)([0-9a-f]{40}|[0-9a-f]{64})$/;
/** A notice may tell the user where to find something, by a short id or a whole one. */
const ID_IN_TEXT = /(?<![\w/-])([0-9a-f]{10}|[0-9a-f]{40}|[0-9a-f]{64})(?![\w/-])/g;

export const heldFolder = (task: string): string => `${OWN_REFS.held}/${task.toLowerCase()}`;

function idsIn(value: unknown, field: string): string[] {
  if (typeof value === "string") return ID_FIELDS.has(field) && WHOLE_ID.test(value) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => idsIn(item, field));
  if (typeof value !== "object" || value === null) return [];
  // The blobs of a commit's diff are in that commit, and a kept file is in the tree beside it.
  return Object.entries(value).flatMap(([name, inner]) =>
    (name === "changes" && field === "diff") || (name === "blob" && "tree" in value) ? [] : idsIn(inner, name)
  );
}

/** The git objects that an event names. */
export function namedBy(event: TaskEvent): string[] {
  if (event.type === "in-lane") return namedBy(event.event);
  return event.type === "noticed" ? event.text.match(ID_IN_TEXT) ?? [] : idsIn(event, "");
}

/** Gives one object a ref. git refuses an id that it does not have, so no ref is ever broken. */
export function holdNow({ cwd, env }: Git, ref: string, id: string): void {
  try {
    new Deno.Command("git", { args: [...UNNOTICED, "update-ref", ref, id], cwd, env, clearEnv: true })
      .outputSync();
  } catch {
    // The event is worth more than the ref, which `gatherHeld` tries again.
  }
}
