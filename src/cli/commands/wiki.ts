import { refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { count } from "../../platform/text.ts";
import { AGENT, USER } from "../../task/record_state.ts";
import { covers } from "../../task/scope.ts";
import { latestNotes } from "../../wiki/notes.ts";
import { logFile, openWiki, readPages } from "../../wiki/pages.ts";
import { isRolloverDue, recoverRollover, type Rollover, rollOver } from "../../wiki/rollover.ts";
import { describeSearch, searchWiki } from "../../wiki/search.ts";
import { surveyDisk, unindexed } from "../../wiki/survey.ts";
import { addLogEntry, addRemark, addToIndex, newPage, type NoteKind, taskHere } from "../../wiki/write.ts";
import type { Handler, Terminal } from "../terminal/result.ts";
import type { TaskFlag } from "../terminal/tasks.ts";

const LATEST = 20;

const wikiOf = async (terminal: Terminal) => openWiki(await openSession(terminal));

const describeRollover = (verb: string) => ({ entries, bytes, archive }: Rollover): string =>
  `${verb} the log's ${
    entries === 1 ? "oldest entry" : `${entries} oldest entries`
  } (${bytes} bytes) to ${archive}.`;

export const search: Handler<{ limit?: number }> = async (terminal, { limit }, words) => {
  const found = searchWiki(await wikiOf(terminal), words.join(" "), limit);
  return { data: found, lines: describeSearch(found) };
};

interface PageFlags {
  kind?: NoteKind;
  body?: string;
  source?: string[];
  tag?: string[];
  supersedes?: string;
}

export const create: Handler<PageFlags> = async (terminal, { source, tag, ...flags }, [title]) => {
  const wiki = await wikiOf(terminal);
  const task = taskHere(wiki);
  const path = newPage(wiki, { ...flags, title: title!, sources: source, tags: tag }, task);
  const inTask = !task ? [] : [
    ...covers(task.state.scope, path)
      ? []
      : [`It is outside the scope of ${task.name}, so oah will ask whether to widen that.`],
    "Once the task has landed, `oah wiki maintain` adds it to the index.",
  ];
  return { data: { path, indexed: !task }, lines: [`Wrote ${path}`, ...inTask] };
};

interface LogFlags extends TaskFlag {
  body?: string;
  date?: string;
  supersedes?: string;
  kind?: NoteKind;
}

export const log: Handler<LogFlags> = async (
  terminal,
  { body, date, kind, supersedes, task: name },
  [title],
) => {
  const wiki = await wikiOf(terminal);
  if (title === undefined) {
    if ([body, date, kind, supersedes, name].some((flag) => flag !== undefined)) {
      refuse("OAH_USAGE", "An entry needs a title.", { next: 'oah wiki log "TITLE"' });
    }
    const entries = latestNotes(readPages(wiki).pages, LATEST);
    const lines = entries.map(({ date, title, where }) =>
      `${date ?? "undated".padEnd(10)}  ${title} (${where})`
    );
    return { data: { entries }, lines: lines.length > 0 ? lines : ["The log is empty."] };
  }
  const task = taskHere(wiki, name);
  if (task && date !== undefined) refuse("OAH_USAGE", `The record of ${task.name} has that task's own date.`);
  if (task) {
    // An agent runs this command too, and its words must not pass for the user's.
    const line = addRemark(
      wiki,
      task,
      { title, body, kind, supersedes },
      terminal.user.reach === "terminal" ? USER : AGENT,
    );
    return { data: { task: task.name }, lines: [line] };
  }
  const isDue = isRolloverDue(wiki, addLogEntry(wiki, { title, body, kind, supersedes }, date));
  const path = logFile(wiki.dir);
  return {
    data: { path, rollover_due: isDue },
    lines: [`Added to ${path}`],
    next: isDue ? "oah wiki rollover --apply" : null,
  };
};

export const lint: Handler<{ index?: boolean }> = async (terminal, { index = false }) => {
  const { isError, lintWiki } = await import("../../wiki/lint.ts");
  const { pages, problems } = await lintWiki(await wikiOf(terminal), index);
  const errors = problems.filter(isError).length;
  const tally = `${count(pages, "page")}: ${count(errors, "error")}, ${
    count(problems.length - errors, "warning")
  }.`;
  const rated = problems.map((problem) => ({ ...problem, level: isError(problem) ? "error" : "warning" }));
  return {
    data: { pages, problems: rated },
    lines: [
      ...rated.map(({ path, line, level, kind, message }) => `${path}:${line}: ${level} ${kind}: ${message}`),
      ...errors > 0 ? [] : [tally],
    ],
    refusal: errors > 0 ? { code: "OAH_WIKI_LINT", message: tally } : null,
  };
};

export const maintain: Handler<TaskFlag> = async (terminal, flags) => {
  const wiki = await wikiOf(terminal);
  const task = taskHere(wiki, flags.task);
  if (task) {
    const [{ singleStep }, { recordStep }] = await Promise.all([
      import("../../app/drive.ts"),
      import("../../app/single_steps.ts"),
    ]);
    return await singleStep(task, async (task) => {
      const wrote = await recordStep(task);
      const { path } = task.state.record;
      return { data: { path, wrote }, lines: [wrote ? `Wrote ${path}` : "There is nothing to write now."] };
    });
  }
  const notes = unindexed(await surveyDisk(wiki), wiki.dir);
  addToIndex(wiki, notes);
  const rollovers = rollOver(wiki, true);
  const lines = [...notes.map(({ path }) => `Indexed ${path}`), ...rollovers.map(describeRollover("Moved"))];
  return {
    data: { indexed: notes.map(({ path }) => path), rollovers },
    lines: lines.length > 0 ? lines : ["Every note is in the index, and no rollover is due."],
  };
};

export const rollover: Handler<{ apply?: boolean }> = async (terminal, { apply = false }) => {
  const wiki = await wikiOf(terminal);
  const rollovers = rollOver(wiki, apply, taskHere(wiki));
  const lines = rollovers.map(describeRollover(apply ? "Moved" : "Would move"));
  return {
    data: { applied: apply, rollovers },
    lines: lines.length > 0 ? lines : ["No rollover is due."],
    next: !apply && lines.length > 0 ? "oah wiki rollover --apply" : null,
  };
};

export const recover: Handler<{ resolved?: boolean }> = async (terminal, { resolved = false }) => {
  const outcome = recoverRollover(await wikiOf(terminal), resolved);
  const isDropped = outcome === "dropped";
  const line = isDropped
    ? "Dropped the interrupted rollover. The files are as you left them."
    : outcome
    ? describeRollover("Moved")(outcome)
    : "No rollover was interrupted.";
  return { data: { completed: isDropped ? null : outcome, dropped: isDropped }, lines: [line] };
};
