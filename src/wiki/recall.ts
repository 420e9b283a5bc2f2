import decisions from "../../templates/wiki/ask-for-decisions.md" with { type: "text" };
import superseding from "../../templates/wiki/ask-for-superseded.md" with { type: "text" };
import template from "../../templates/wiki/recall.md" with { type: "text" };
import { RULE } from "../lessons/ladder.ts";
import { lessonOf } from "../lessons/record.ts";
import { concerns } from "../lessons/view.ts";
import { listCommitted } from "../platform/committed.ts";
import type { Stage } from "../platform/config.ts";
import { MAX_INPUT_BYTES } from "../platform/files.ts";
import { isPaperwork } from "../platform/paths.ts";
import { masker } from "../platform/secrets.ts";
import { encode, fill } from "../platform/text.ts";
import { allThatWasAsked, type CallContext } from "../task/call_context.ts";
import { wikiFolderIn } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import { followUpNotes, type Note, notesIn } from "./notes.ts";
import { pagesAmong } from "./pages.ts";
import type { Excerpt } from "./relevant.ts";
import { holding } from "./supersede.ts";

/** Calls that ask the same thing share one search. */
const searches = new WeakMap<Task, { key: string; excerpts: Promise<Excerpt[]> }>();

/** A shared rule goes to the stages that its lesson would, unless this clone's lessons bring it already. */
function isWanted({ session }: Task, stage: Stage, { lesson }: Note): boolean {
  return !lesson ||
    (concerns(lesson.split("-")[0]!, stage) && (lessonOf(session.store, lesson)?.level ?? 0) < RULE);
}

/** Pages come from the commit that the task started on, so no worker can leave a note for its own reviewer. */
async function search(task: Task, stage: Stage, query: string, files: string[]): Promise<Excerpt[]> {
  const { git, session, state: { start, base, name } } = task;
  const commit = await git.contains(start, base) ? start : base;
  const dir = await wikiFolderIn(git, commit);
  const pages = (await listCommitted(git, commit, [dir])).filter(({ bytes }) => bytes <= MAX_INPUT_BYTES);
  const notes = [
    ...holding(notesIn(await pagesAmong(git, dir, pages))).filter((note) => isWanted(task, stage, note)),
    // A reviewer has a section for these.
    ...stage === "review" ? [] : followUpNotes(session.store, name),
  ];
  if (notes.length === 0) return [];
  return (await import("./relevant.ts")).relevantExcerpts(notes, query, masker(session.env), files);
}

const bytesOf = (text: string): number => encode(text).length;

/** Gives each note its first line, then each its second, for as long as they fit. */
export function quoteWithin(excerpts: Excerpt[], maxBytes: number): string {
  const shown = excerpts.map((): string[] => []);
  let left = maxBytes;
  for (let depth = 0; excerpts.some(({ lines }) => depth < lines.length); depth++) {
    excerpts.forEach(({ where, lines }, index) => {
      if (depth >= lines.length || (depth > 0 && shown[index]!.length === 0)) return;
      const text = `${depth === 0 ? `- ${where}\n` : ""}    | ${lines[depth]}\n`;
      if (bytesOf(text) > left) return;
      left -= bytesOf(text);
      shown[index]!.push(text);
    });
  }
  return shown.flat().join("");
}

/** A brief's section: the few notes that bear on the task, and for a worker how to add to them. */
export async function recallNotes(
  task: Task,
  callContext: CallContext,
  maxBytes: number,
): Promise<string> {
  if (!task.settings.wiki.enabled) return "";
  const { stage, scope, changed } = callContext;
  const query = [...scope, allThatWasAsked(task, callContext)].join("\n");
  const files = [...scope, ...changed.filter((path) => !isPaperwork(path))];
  const key = [task.state.base, stage, ...files, query].join("\n");
  if (searches.get(task)?.key !== key) {
    searches.set(task, { key, excerpts: search(task, stage, query, files) });
  }
  const request = stage === "initial" || stage === "correction" ? decisions : "";
  const excerpts = await searches.get(task)!.excerpts;
  const quoted = (ending: string) => {
    const notes = quoteWithin(excerpts, maxBytes - bytesOf(template + ending));
    return notes && fill(template, { notes }) + ending;
  };
  // Where room is short, a note matters more than the way to end it.
  return quoted(request && request + superseding) || quoted(request) || request;
}
