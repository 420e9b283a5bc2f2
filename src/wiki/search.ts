import MiniSearch from "minisearch";
import { refuse } from "../platform/errors.ts";
import { shortened } from "../platform/section.ts";
import { linesOf, unique } from "../platform/text.ts";
import { followUpNotes, type Note, notesIn } from "./notes.ts";
import { readPages, type Wiki } from "./pages.ts";
import { plainLine, supersededIn } from "./supersede.ts";
import { type SearchWord, wordReader } from "./terms.ts";

const MAX_QUERY = 4000;
const MAX_LIMIT = 100;
const BOOSTS = { title: 2.5, keywords: 1.5, text: 1 };
const DOUBTFUL_WEIGHT = 0.3;
/** A typed word of this many letters also finds the words that start with it. */
const PREFIX = /^[a-z]{4,}$/;
/** The labels of a record's lines, which say nothing about its subject. */
const LABEL =
  /^- (?:Goal|Why|Paths|Constraint|Not a goal|Question|(?:Decided|Dismissed|Asked|Waived|Noted) by (?:the user|a worker|an agent|[\w.-]+)):?/gm;

export interface SearchHit {
  note: Note;
  score: number;
  /** The query's words that it has, and those of them in its title. */
  words: SearchWord[];
  inTitle: SearchWord[];
}

interface Ranking {
  hits: SearchHit[];
  /** A note's lines, those with most of the query's words first. */
  bestLines(note: Note): string[];
}

const termsOf = ({ terms, doubtful }: SearchWord): string[] => doubtful ? [...terms, doubtful] : terms;
const isAmong = (found: Set<string>) => ({ terms }: SearchWord) =>
  2 * terms.filter((term) => found.has(term)).length >= terms.length;

/** Ranks by BM25, times the number of the query's words that a note has. */
export function rank(notes: Note[], query: string, { prefixes = false } = {}): Ranking {
  const read = wordReader();
  const asked = [
    ...new Map(read(query.slice(0, MAX_QUERY)).map((word) => [word.terms.join(), word])).values(),
  ];
  const weights = new Map([
    ...asked.flatMap(({ doubtful }) => doubtful ? [[doubtful, DOUBTFUL_WEIGHT] as const] : []),
    // So that a long word does not count as several.
    ...asked.flatMap(({ terms }) => terms.map((term) => [term, terms.length ** -0.5] as const)),
  ]);
  const stems = prefixes ? [...weights.keys()].filter((term) => PREFIX.test(term)) : [];
  const askedFor = (term: string) => weights.has(term) ? term : stems.find((stem) => term.startsWith(stem));
  const tokenize = (text: string) => read(text.replace(LABEL, "")).flatMap(termsOf);

  // The index serves this one query, so it keeps no other terms.
  const index = new MiniSearch({
    fields: Object.keys(BOOSTS),
    tokenize,
    processTerm: (term) => askedFor(term) && term,
    autoVacuum: false,
  });
  index.addAll(notes.map((note, id) => ({ ...note, id })));
  const results = index.search({ queries: [...weights.keys()] }, {
    tokenize: (term) => [term],
    boost: BOOSTS,
    boostTerm: (term) => weights.get(term)!,
    prefix: (term) => stems.includes(term),
  });
  const hits = results.map(({ id, score, queryTerms, match }): SearchHit => {
    const words = asked.filter(isAmong(new Set(queryTerms)));
    const titled = Object.keys(match).filter((term) => match[term]!.includes("title"));
    const inTitle = words.filter(isAmong(new Set(titled.map((term) => askedFor(term)!))));
    // MiniSearch multiplies by the number of terms.
    return { note: notes[id]!, score: score / queryTerms.length * words.length, words, inTitle };
  });
  return {
    hits: hits.filter(({ words }) => words.length > 0)
      .sort((a, b) => b.score - a.score || (b.note.date ?? "").localeCompare(a.note.date ?? "")),
    bestLines({ text }) {
      const lines = unique(linesOf(text)).filter((line) =>
        /[\p{L}\p{N}]/u.test(line) && !/^\s*(#|<!--|```)/.test(line)
      );
      const matches = (line: string) =>
        asked.filter(isAmong(new Set(tokenize(line).flatMap((term) => askedFor(term) ?? [])))).length;
      return lines.map((line) => ({ line, count: matches(line) })).sort((a, b) => b.count - a.count)
        .map(({ line }) => plainLine(line));
    },
  };
}

interface Found extends Pick<Note, "kind" | "where" | "title" | "date"> {
  score: number;
  excerpt: string[];
  /** Where the decision is that ended this one. A record's lines say so each for itself. */
  superseded_by: string | null;
}

const marked = (text: string, by: string | null): string => by ? `[superseded by ${by}] ${text}` : text;

/** Searches a checkout's pages and the repository's follow-ups. */
export function searchWiki(wiki: Wiki, query: string, limit = 8) {
  if (!query.trim() || query.length > MAX_QUERY) {
    refuse("OAH_USAGE", `A search needs some words, and at most ${MAX_QUERY} characters.`);
  }
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    refuse("OAH_USAGE", `The limit is a whole number from 1 to ${MAX_LIMIT}.`);
  }
  const { pages, unreadable } = readPages(wiki);
  const notes = [...notesIn(pages), ...followUpNotes(wiki.session.store)];
  const { hits, bestLines } = rank(notes, query, { prefixes: true });
  const ended = supersededIn(notes);
  const results = hits.slice(0, limit).map(({ note, score }): Found => {
    const { kind, where, title, date } = note;
    const endedBy = (line: string | null) =>
      ended.find((each) => each.note === note && each.line === line)?.by ?? null;
    return {
      kind,
      where,
      title: shortened(title, 200),
      date,
      score: Number(score.toPrecision(3)),
      excerpt: bestLines(note).slice(0, 3).map((line) => marked(shortened(line, 240), endedBy(line))),
      superseded_by: endedBy(null),
    };
  });
  return { results, total: hits.length, unreadable };
}

export function describeSearch({ results, total, unreadable }: ReturnType<typeof searchWiki>): string[] {
  return [
    ...results.flatMap(({ kind, where, title, date, excerpt, superseded_by }) => [
      `${marked(title, superseded_by)} (${[kind, date, where].filter(Boolean).join(", ")})`,
      ...excerpt.map((line) => `    | ${line}`),
    ]),
    ...(total === 0
      ? ["Nothing was found."]
      : total > results.length
      ? [`and ${total - results.length} more`]
      : []),
    ...unreadable.map(({ why }) => `Not searched: ${why}`),
  ];
}
