import { shortened } from "../platform/section.ts";
import type { Note } from "./notes.ts";
import { type Hit, rank } from "./search.ts";
import type { Word } from "./terms.ts";

const MAX_NOTES = 3;
const MAX_LINES = 4;
/** Of the best note's score. */
const MIN_SHARE = 0.25;
/** What every intent has, and the words of every request. */
const BOILERPLATE =
  /^(?:<!--|#|Intent-ID:|Revision:|Status:).*|\bAC\d+:|\b(?:src|lib|tests?|add(?:s|ed)?|fix(?:es|ed)?|makes?|uses?|new|change[sd]?|prints?|assumed)\b|(?:추가|수정|변경|사용)(?=[하해한합했]|\s|$)/gim;
/** In a record, what was settled matters more than what was done. */
const BACKGROUND = /^(?:Goal|Why):/;

export interface Excerpt {
  where: string;
  lines: string[];
}

/** One shared word is chance, unless it is in the title. A word that most notes have is no word. */
function isTelling(hits: Hit[], total: number): (hit: Hit) => boolean {
  const holders = Map.groupBy(hits.flatMap(({ words }) => words), (word) => word);
  const isRare = (word: Word) => holders.get(word)!.length <= Math.max(4, total / 2);
  return ({ words, inTitle }) => words.filter(isRare).length >= 2 || inTitle.some(isRare);
}

/** The few notes that bear on a request or an intent, each with its title and best lines. */
export function relevantExcerpts(notes: Note[], request: string, mask: (text: string) => string): Excerpt[] {
  const { hits, bestLines } = rank(notes, request.replace(BOILERPLATE, " "));
  const telling = hits.filter(isTelling(hits, notes.length));
  return telling.filter(({ score }) => score >= MIN_SHARE * telling[0]!.score).slice(0, MAX_NOTES).map(
    ({ note }) => {
      const [first, ...rest] = bestLines(note).filter((line) =>
        note.kind !== "task" || !line.startsWith("Paths:")
      )
        .sort((a, b) => Number(BACKGROUND.test(a)) - Number(BACKGROUND.test(b))).slice(0, MAX_LINES)
        .map((line) => shortened(mask(line), 220));
      const title = shortened(mask(note.title), 80);
      return { where: shortened(note.where, 160), lines: [first ? `${title}. ${first}` : title, ...rest] };
    },
  );
}
