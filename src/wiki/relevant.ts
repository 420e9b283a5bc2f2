import { unescaped } from "../platform/markdown.ts";
import { shortened } from "../platform/section.ts";
import { unique } from "../platform/text.ts";
import type { Note } from "./notes.ts";
import { rank, type SearchHit } from "./search.ts";
import { splitClause } from "./supersede.ts";
import type { SearchWord } from "./terms.ts";

const MAX_NOTES = 3;
const MAX_LINES = 4;
/** Of the best note's score. */
const MIN_SHARE = 0.25;
/** What every intent has, and the words of every request. */
const BOILERPLATE =
  /^(?:<!--|#|Intent-ID:|Revision:|Status:).*|\bAC\d+:|\b(?:src|lib|tests?|add(?:s|ed)?|fix(?:es|ed)?|makes?|uses?|new|change[sd]?|prints?|assumed)\b|(?:추가|수정|변경|사용)(?=[하해한합했]|\s|$)/gim;
/** In a record, what was settled matters more than what was done. */
const BACKGROUND = /^(?:Goal|Why):/;
const SETTLED = /^[-*] (?!Goal:|Why:|Paths:)/m;
/** With an extension, and without a sentence's full stop or a particle after it. */
const PATH = /(?<![\p{L}\p{N}_@./-])[\p{L}\p{N}_@./-]+\.\w+/gu;

export interface Excerpt {
  where: string;
  lines: string[];
}

/** One shared word is chance, unless it is in the title. A word that most notes have is no word. */
function isTelling(hits: SearchHit[], total: number): (hit: SearchHit) => boolean {
  const holders = Map.groupBy(hits.flatMap(({ words }) => words), (word) => word);
  const isRare = (word: SearchWord) => holders.get(word)!.length <= Math.max(4, total / 2);
  return ({ words, inTitle }) => words.filter(isRare).length >= 2 || inTitle.some(isRare);
}

/**
 * The notes that name one of `files`, newest first. A file that many name, such as a manifest, says nothing, and a
 * record counts only if something was settled in it.
 */
function notesOn(files: string[], notes: Note[]): Note[] {
  if (files.length === 0) return [];
  const wanted = new Set(files);
  const mentions = notes.flatMap((note) =>
    unique(unescaped(`${note.keywords} ${note.text}`).match(PATH) ?? [])
      .map((path) => ({ note, path: path.replace(/^(\.\.?\/)+/, "") })).filter(({ path }) => wanted.has(path))
  );
  return [...Map.groupBy(mentions, ({ path }) => path).values()]
    .filter((namers) => namers.length <= Math.max(4, notes.length / 10)).flat().map(({ note }) => note)
    .filter(({ kind, text }) => kind !== "task" || SETTLED.test(text))
    .sort((a, b) => (b.date ?? "").localeCompare(a.date ?? ""));
}

/** The few notes that bear on a request or an intent, or else on `files`, each with its title and best lines; then the rules. */
export function relevantExcerpts(
  notes: Note[],
  request: string,
  mask: (text: string) => string,
  files: string[] = [],
): Excerpt[] {
  const { hits, bestLines } = rank(notes, request.replace(BOILERPLATE, " "));
  const telling = hits.filter(isTelling(hits, notes.length));
  const worded = telling.filter(({ score }) => score >= MIN_SHARE * telling[0]!.score).map(({ note }) =>
    note
  );
  const bearing = unique([...worded, ...notesOn(files, notes)]).slice(0, MAX_NOTES);
  return unique([...bearing, ...notes.filter(({ lesson }) => lesson)]).map((note) => {
    const [first, ...rest] = bestLines(note).map((line) => splitClause(line)[0]).filter((line) =>
      line && (note.kind !== "task" || !line.startsWith("Paths:"))
    )
      .sort((a, b) => Number(BACKGROUND.test(a)) - Number(BACKGROUND.test(b))).slice(0, MAX_LINES)
      .map((line) => shortened(mask(line), 220));
    const title = shortened(mask(note.title), 80);
    // A rule's line has its title in it.
    if (note.lesson && first) return { where: "A rule of this project", lines: [first, ...rest] };
    // A record has its day in its name.
    const day = note.date && note.kind !== "task" ? ` (${note.date})` : "";
    return {
      where: shortened(note.where, 160) + day,
      lines: [first ? `${title}. ${first}` : title, ...rest],
    };
  });
}
