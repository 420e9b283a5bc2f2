import { parseDocument } from "yaml";
import { encode } from "../platform/text.ts";
import { dayOf } from "./markdown.ts";
import { logFile, type Page, type Wiki, type WikiSettings } from "./pages.ts";
import { refuseIfInterrupted } from "./shared_pages.ts";
import { surveyDisk, surveyStaged, unindexed, type WikiSurvey } from "./survey.ts";

const DAY_MS = 86_400_000;

interface Problem {
  kind:
    | "unreadable"
    | "broken-link"
    | "front-matter"
    | "unindexed"
    | "orphan"
    | "stale"
    | "duplicate-title"
    | "unsourced"
    | "long-index"
    | "long-log";
  path: string;
  line: number;
  message: string;
}

/** The other kinds are advice. */
export const isError = ({ kind }: Problem): boolean =>
  ["unreadable", "broken-link", "front-matter"].includes(kind);

const about = (path: string, kind: Problem["kind"], message: string, line = 1): Problem => ({
  kind,
  path,
  line,
  message,
});

function propertyProblems({ path, front, date }: Page, { stale_days }: WikiSettings, now: number): Problem[] {
  const properties = parseDocument(front, { schema: "failsafe", logLevel: "silent", stringKeys: true });
  const [error] = properties.errors;
  if (error) {
    return [
      about(path, "front-matter", error.message.split(" at line ")[0]!, 1 + (error.linePos?.[0].line ?? 0)),
    ];
  }
  const hasSources = /[\p{L}\p{N}]/u.test(String(properties.get("sources") ?? ""));
  const last = /^\d{4}-\d\d-\d\d/.exec(String(properties.get("updated")))?.[0] ?? date;
  const isStale = last !== null && last < dayOf(Math.max(0, now - stale_days * DAY_MS));
  return [
    ...(hasSources ? [] : [about(path, "unsourced", "Name what it rests on under `sources`.")]),
    ...(isStale
      ? [about(path, "stale", `It is from ${last}. If it still holds, set \`updated\` to today.`)]
      : []),
  ];
}

function sizeProblems({ path, kind, body, firstLine }: Page, wiki: WikiSettings): Problem[] {
  const lines = firstLine - 1 + body.trimEnd().split("\n").length;
  if (kind === "index" && lines > wiki.index_line_limit) {
    return [
      about(
        path,
        "long-index",
        `It has ${lines} lines, over ${wiki.index_line_limit}. A link to a folder indexes all of its notes.`,
      ),
    ];
  }
  return path === logFile(wiki.dir) && encode(body).length > wiki.rollover_trigger_bytes
    ? [about(path, "long-log", "A rollover is due: oah wiki rollover --apply")]
    : [];
}

/** Task records and the log tell of the past, so only their links are judged. */
export function problemsIn(survey: WikiSurvey, wiki: WikiSettings, now = Date.now()): Problem[] {
  const { pages, links, unreadable } = survey;
  const notes = pages.filter(({ kind }) => kind === "note");
  const linked = new Set(links.filter(({ from, to }) => from !== to).map(({ to }) => to));
  const sameTitles = Map.groupBy(notes, ({ title }) => title.normalize("NFKC").toLowerCase()).values();
  return [
    ...unreadable.map(({ path, why }) => about(path, "unreadable", why)),
    ...links.filter(({ to }) => to === null).map(({ from, line, written }) =>
      about(from, "broken-link", `${written} leads nowhere.`, line)
    ),
    ...unindexed(survey, wiki.dir).map(({ path }) =>
      linked.has(path.normalize("NFC"))
        ? about(path, "unindexed", "The index has no link to it: oah wiki maintain")
        : about(path, "orphan", "No page links to it, not even the index: oah wiki maintain")
    ),
    ...sameTitles.flatMap(([first, ...others]) =>
      others.map(({ path }) => about(path, "duplicate-title", `${first!.path} has the same title.`))
    ),
    ...notes.flatMap((page) => propertyProblems(page, wiki, now)),
    ...pages.flatMap((page) => sizeProblems(page, wiki)),
  ].sort((a, b) => a.path < b.path ? -1 : a.path > b.path ? 1 : a.line - b.line);
}

/** `staged` judges what the next commit would hold, in place of the files on disk. It edits nothing. */
export async function lintWiki(wiki: Wiki, staged: boolean): Promise<{ pages: number; problems: Problem[] }> {
  refuseIfInterrupted(wiki);
  const survey = await (staged ? surveyStaged(wiki.session.git, wiki) : surveyDisk(wiki));
  return { pages: survey.pages.length, problems: problemsIn(survey, wiki) };
}
