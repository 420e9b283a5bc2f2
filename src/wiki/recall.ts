import decisions from "../../templates/wiki/ask-for-decisions.md" with { type: "text" };
import template from "../../templates/wiki/recall.md" with { type: "text" };
import { listCommitted } from "../platform/committed.ts";
import { MAX_INPUT_BYTES } from "../platform/files.ts";
import { isPaperwork } from "../platform/paths.ts";
import { masker } from "../platform/secrets.ts";
import { encode, fill } from "../platform/text.ts";
import { allThatWasAsked, type CallContext } from "../task/call_context.ts";
import { wikiFolderIn } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import { followUpNotes, notesIn } from "./notes.ts";
import { pagesAmong } from "./pages.ts";
import type { Excerpt } from "./relevant.ts";

/** Calls that ask the same thing share one search. */
const searches = new WeakMap<Task, { key: string; excerpts: Promise<Excerpt[]> }>();

/** Pages come from the commit that the task started on, so no worker can leave a note for its own reviewer. */
async function search(task: Task, query: string, files: string[]): Promise<Excerpt[]> {
  const { git, session, state: { start, base, name } } = task;
  const commit = await git.contains(start, base) ? start : base;
  const dir = await wikiFolderIn(git, commit);
  const pages = (await listCommitted(git, commit, [dir])).filter(({ bytes }) => bytes <= MAX_INPUT_BYTES);
  const notes = [...notesIn(await pagesAmong(git, dir, pages)), ...followUpNotes(session.store, name)];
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
  const key = [task.state.base, ...files, query].join("\n");
  if (searches.get(task)?.key !== key) searches.set(task, { key, excerpts: search(task, query, files) });
  const request = stage === "initial" || stage === "correction" ? decisions : "";
  const notes = quoteWithin(await searches.get(task)!.excerpts, maxBytes - bytesOf(template + request));
  return notes ? fill(template, { notes }) + request : request;
}
