// Inside a task, oah leaves the index and the log alone: two branches that both add a line there would conflict.
import { relative } from "pathe";
import { oah } from "../platform/advice.ts";
import { isWorker } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { lstat, readText, writeText } from "../platform/files.ts";
import { escaped, sectionStarts } from "../platform/markdown.ts";
import { post } from "../platform/outbox.ts";
import { isWithin } from "../platform/paths.ts";
import { masker } from "../platform/secrets.ts";
import { shortened } from "../platform/section.ts";
import { count } from "../platform/text.ts";
import { findTask, openTaskNames, Task } from "../task/task.ts";
import { FIRST_TEXTS } from "./first_files.ts";
import { dayOf, frontMatter, storable } from "./markdown.ts";
import { notesIn } from "./notes.ts";
import {
  indexFile,
  logFile,
  type Page,
  parsePage,
  placeOf,
  readPages,
  templateFile,
  type Wiki,
} from "./pages.ts";
import { changeWiki, readShared, withLineEndsOf } from "./shared_pages.ts";
import { clauseFor } from "./supersede.ts";

const MAX_TITLE = 200;
const MAX_BODY = 20_000;
/** With the title and a label, what one line of a record holds. */
const MAX_REMARK = 350;
const MAX_FILE_NAME = 60;
const LOG_MARKER = /^\ufeff?[ \t]*<!--\s*OAH:LOG_INSERT_BELOW\s*-->[ \t]*(\r?\n|$)/m;
const SECTIONS = { decision: "Decisions", note: "Notes" };

export type NoteKind = keyof typeof SECTIONS;

export interface Words {
  title: string;
  body?: string;
  kind?: NoteKind;
  /** Words of the decision that these end. */
  supersedes?: string;
}

/** The named task, or the one that is open in this worktree; null outside any. */
export function taskHere({ session }: Wiki, name?: string): Task | null {
  const isInTask = (name ?? session.env.OAH_TASK) !== undefined ||
    openTaskNames(session).some((each) => new Task(session, each).state.worktree === session.root);
  const task = isInTask ? findTask(session, name) : null;
  if (task?.state.ending) refuse("OAH_TASK_CLOSED", `${task.name} is already ${task.state.ending.how}.`);
  return task;
}

function cleaned(wiki: Wiki, { title, body = "", kind, supersedes }: Words) {
  if (!/[\p{L}\p{N}]/u.test(title) || title.length > MAX_TITLE || body.length > MAX_BODY) {
    refuse(
      "OAH_USAGE",
      `A title needs a word, and at most ${MAX_TITLE} characters; a body has at most ${MAX_BODY}.`,
    );
  }
  const mask = masker(wiki.session.env);
  return {
    kind: kind ?? (supersedes === undefined ? "note" : "decision"),
    clause: supersedes === undefined
      ? ""
      : clauseFor(storable(mask(supersedes)), notesIn(readPages(wiki).pages)),
    title: shortened(storable(mask(title)), MAX_TITLE).normalize("NFC"),
    body: storable(mask(body).replace(/\r\n?/g, "\n")).trim(),
  };
}

/** Adds a line to the task's record, and says so. A worker cannot speak for `caller`. */
export function addRemark(
  wiki: Wiki,
  task: Task,
  words: Words,
  caller: string,
): string {
  const by = isWorker(wiki.session.env) ? "a worker" : caller;
  const { title, body, kind, clause } = cleaned(wiki, words);
  const said = body ? `${title}: ${body}` : title;
  if (said.length > MAX_REMARK) {
    refuse(
      "OAH_USAGE",
      `A line of a task's record has at most ${MAX_REMARK} characters, and this is ${
        count(said.length, "character")
      }.`,
      {
        next: oah`wiki new "TITLE"`.after("Shorten it, or write a page:"),
      },
    );
  }
  const text = `${said} ${clause}`.trimEnd();
  const verb = kind === "decision" ? "Decided" : "Noted";
  if (!post(wiki.session, { type: "remarked", verb, text })) {
    task.record({ type: "remarked", remark: { verb, by, text } });
  }
  return `Added to the record of ${task.name}, which oah writes before its next review.`;
}

function withIndexLine(index: string, dir: string, { path, title }: Pick<Page, "path" | "title">): string {
  const heading = `## ${SECTIONS[isWithin(`${dir}/decisions`, path) ? "decision" : "note"]}`;
  const address = relative(dir, path).replace(
    /[\s%()<>#?]/g,
    (each) => `%${each.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
  const line = `- [${escaped(shortened(title, MAX_TITLE)).replaceAll("]", "\\]")}](${address})`;
  const starts = sectionStarts(index);
  const at = starts.findIndex((start) =>
    /.*/.exec(index.slice(start))![0].trim().toLowerCase() === heading.toLowerCase()
  );
  const end = at < 0 ? index.length : starts[at + 1] ?? index.length;
  const before = index.slice(0, end).trimEnd();
  const gap = at < 0 ? `\n\n${heading}\n\n` : /^[-*+] .*$(?![^])/m.test(before) ? "\n" : "\n\n";
  return before + withLineEndsOf(index, gap + line) +
    (index.slice(before.length) || withLineEndsOf(index, "\n"));
}

function writeIndex(wiki: Wiki, pages: Pick<Page, "path" | "title">[]): void {
  const { dir } = wiki;
  const index = readShared(wiki, indexFile(dir));
  const text = pages.reduce((text, page) => withIndexLine(text, dir, page), index ?? FIRST_TEXTS.index);
  // A new index links to the log.
  if (index === null && !lstat(placeOf(wiki, logFile(dir)))) {
    writeText(placeOf(wiki, logFile(dir)), FIRST_TEXTS.log);
  }
  if (text !== index) writeText(placeOf(wiki, indexFile(dir)), text);
}

export const addToIndex = (wiki: Wiki, pages: Page[]): void =>
  changeWiki(wiki, () => writeIndex(wiki, pages));

/** A name that every file system, and a wikilink, can hold. */
export function fileNameFor(title: string): string {
  const words = title.toLowerCase().replace(/['’]/g, "").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const name = [...words.join("-")].slice(0, MAX_FILE_NAME).join("").replace(/-$/, "");
  // Agents read files of these last names as instructions.
  return `${/^(con|prn|aux|nul|com\d|lpt\d|agents|claude|gemini)$/.test(name) ? `${name}-note` : name}.md`;
}

const withClause = (body: string, clause: string): string => `${escaped(clause)}\n\n${body}`.trim();

interface NewPage extends Words {
  /** The id of the lesson whose rule it is. */
  lesson?: string;
  sources?: string[];
  tags?: string[];
}

/** Writes a new page, with the project's outline where there is no body. Returns its path. */
export function newPage(
  wiki: Wiki,
  { lesson, sources = [], tags = [], ...words }: NewPage,
  task: Task | null,
): string {
  const { dir } = wiki;
  const { title, body, kind, clause } = cleaned(wiki, words);
  const path = `${dir}/${kind}s/${fileNameFor(title)}`;
  const date = dayOf(Date.now());
  const outline = () =>
    parsePage(dir, path, readText(placeOf(wiki, templateFile(dir, kind))) ?? FIRST_TEXTS[kind]).body.trim()
      .replace(/\{\{(title|date)\}\}/g, (_, name) => name === "date" ? date : escaped(title));
  const tidy = (items: string[]) =>
    items.map((item) => shortened(masker(wiki.session.env)(item), 500)).filter(Boolean);
  const properties = {
    title,
    date,
    lesson,
    sources: tidy(sources),
    // Obsidian's tags have no spaces.
    tags: tidy(tags).map((tag) => tag.replace(/^#/, "").replaceAll(" ", "-")),
  };
  return changeWiki(wiki, () => {
    if (lstat(placeOf(wiki, path))) refuse("OAH_WIKI_PAGE_EXISTS", `${path} exists.`);
    writeText(placeOf(wiki, path), `${frontMatter(properties)}\n${withClause(body || outline(), clause)}\n`);
    if (!task) writeIndex(wiki, [{ path, title }]);
    return path;
  });
}

/** A body in which no heading passes for another entry, and no open fence or comment hides the next. */
function contained(body: string): string {
  const isOpen = sectionStarts(`${body}\n## next\n-->`).at(-1) !== body.length + 1;
  const closed = isOpen ? body.replace(/[\\`~<]/g, "\\$&") : body;
  return sectionStarts(closed).reduceRight((text, at) => `${text.slice(0, at)}#${text.slice(at)}`, closed);
}

/** Adds an entry at the top of the log, and returns the log's text. */
export function addLogEntry(
  wiki: Wiki,
  words: Words,
  date = dayOf(Date.now()),
): string {
  if (!/^\d{4}-\d\d-\d\d$/.test(date) || new Date(date).toJSON()?.slice(0, 10) !== date) {
    refuse("OAH_USAGE", `"${date}" is not a day, written as 2027-01-31.`);
  }
  const { title, body: given, kind, clause } = cleaned(wiki, words);
  const body = withClause(given, clause);
  const label = kind === "decision" ? "Decided: " : "";
  const entry = `\n## ${date} ${label}${escaped(title)}\n${body && `\n${contained(body)}\n`}`;
  const path = logFile(wiki.dir);
  return changeWiki(wiki, () => {
    const log = readShared(wiki, path) ?? FIRST_TEXTS.log;
    const marker = LOG_MARKER.exec(log) ??
      refuse("OAH_WIKI_LOG_INVALID", `${path} has no line to add entries under.`);
    const end = marker.index + marker[0].length;
    const text = log.slice(0, end) + withLineEndsOf(log, (marker[1] ? "" : "\n") + entry) + log.slice(end);
    writeText(placeOf(wiki, path), text);
    return text;
  });
}
