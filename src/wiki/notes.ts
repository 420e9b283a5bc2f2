import { sectionStarts, unescaped, withoutComments } from "../platform/markdown.ts";
import { shortened } from "../platform/section.ts";
import type { Store } from "../platform/store.ts";
import { linesOf } from "../platform/text.ts";
import { openFollowUps } from "./follow_ups.ts";
import { type Page, property } from "./pages.ts";

/** One thing that a search can find. */
export interface Note {
  kind: "note" | "task" | "log" | "follow-up";
  /** A page, with the line for an entry of the log; for a follow-up, its id and task. */
  where: string;
  title: string;
  date: string | null;
  /** Tags, aliases and sources; for a record, the task's name. */
  keywords: string;
  text: string;
  /** For a rule that `oah lessons share` wrote, the lesson's id. */
  lesson?: string;
}

const KEYWORDS = /^(?:tags|aliases|sources):.*(?:\n[ \t-].*)*/gim;
/** Every record ends with it, so only the task's name tells anything. */
const SIGNATURE = /^Written by oah for task `(.*)`\.$/m;

function entriesOf({ path, body, firstLine }: Page): Note[] {
  let [line, counted] = [firstLine, 0];
  return sectionStarts(body).map((start, index, starts) => {
    line += linesOf(body.slice(counted, start)).length - 1;
    counted = start;
    const entry = body.slice(start, starts[index + 1]);
    const [heading, date, title] = /^## +(?:\[?(\d{4}-\d\d-\d\d)\]?[ :|–—-]*)?(.*)/.exec(entry)!;
    const where = `${path}:${line}`;
    return {
      kind: "log",
      where,
      title: unescaped(title!),
      date: date ?? null,
      keywords: "",
      text: withoutComments(entry.slice(heading.length)),
    };
  });
}

export function notesIn(pages: Page[]): Note[] {
  return pages.flatMap((page) => {
    const { kind, path, title, date, front, body } = page;
    if (kind === "index" || kind === "log") return kind === "log" ? entriesOf(page) : [];
    const keywords = kind === "task"
      ? SIGNATURE.exec(body)?.[1]
      : front.match(KEYWORDS)?.map((each) => each.replace(/^\w+:/, "")).join(" ");
    const text = withoutComments(body).replace(SIGNATURE, "");
    return {
      kind,
      where: path,
      title,
      date,
      keywords: keywords ?? "",
      text,
      lesson: property(front, "lesson"),
    };
  });
}

/** The open follow-ups. They come after the record was written, so they are in no page. */
export function followUpNotes(store: Store, exceptOf?: string): Note[] {
  return openFollowUps(store).filter(({ task }) => task !== exceptOf)
    .map(({ task, finding, title, date, detail, path }) => ({
      kind: "follow-up",
      where: `${finding} of task ${task}`,
      title: shortened(title, 200),
      date,
      keywords: path ?? "",
      text: path ? `${path}: ${detail}` : detail,
    }));
}

/** The log as it would read with every task in it, newest first. */
export function latestNotes(pages: Page[], limit: number): Pick<Note, "kind" | "where" | "title" | "date">[] {
  return notesIn(pages.filter(({ kind }) => kind === "log" || kind === "task"))
    .sort((a, b) => (b.date ?? "").localeCompare(a.date ?? "")).slice(0, limit)
    .map(({ kind, where, title, date }) => ({ kind, where, title: shortened(title, 200), date }));
}
