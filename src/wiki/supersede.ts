// A decision ends an earlier one by quoting it: `Supersedes: "its words"`. No page is edited for that, so tasks cannot
// conflict, and teammates see the same. Shared words alone cannot tell a contradiction from a second rule.
import { refuse } from "../platform/errors.ts";
import { unescaped } from "../platform/markdown.ts";
import { shortened } from "../platform/section.ts";
import { linesOf } from "../platform/text.ts";
import type { Note } from "./notes.ts";

const CLAUSE = /\bSupersedes:(.*)/g;
/** The label of a record's line that settles something, or of a decision in the log. */
const SETTLED =
  /^(?:Constraint|Not a goal|Design|Assumed|Decided|(?:Decided|Dismissed|Asked|Noted) by [^:]+): /;
/** A shorter quote must be all of a statement. */
const MIN_QUOTE = 10;

/** A page, an entry of the log, or one line of a record. */
export interface Decision {
  note: Note;
  /** Null for a whole note. */
  line: string | null;
  /** What was decided, without the reason. */
  statement: string;
  /** The words that a quote may come from. */
  words: string;
  quotes: string[];
}

const wordsIn = (text: string): string =>
  text.replace(SETTLED, "").normalize("NFKC").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu)?.join(" ") ?? "";

/** A line of a note as a reader sees it. */
export const plainLine = (line: string): string => unescaped(line.replace(/^\s*[-*+] +/, "")).trim();

/** A text without its clause, and the clause. */
export function splitClause(text: string): [string, string] {
  const at = text.search(CLAUSE);
  return at < 0 ? [text, ""] : [text.slice(0, at).trimEnd(), text.slice(at)];
}

const quotesIn = (text: string): string[] =>
  [...text.matchAll(CLAUSE)].flatMap(([, rest]) => rest!.split(/["”]\s*(?:,|and|, and)\s*["“]/))
    .map((quote) => wordsIn((/["“](.*)["”]/.exec(quote.slice(0, 1000))?.[1] ?? quote).trim())).filter(
      Boolean,
    );

function decisionsIn(note: Note): Decision[] {
  const decision = (line: string | null, heading: string, body: string, all: string): Decision => ({
    note,
    line,
    statement: wordsIn(heading.split(" because ")[0]!),
    words: wordsIn(`${heading} ${body.replace(CLAUSE, "")}`),
    quotes: quotesIn(all),
  });
  if (note.kind === "follow-up") return [];
  if (note.kind === "task") {
    return linesOf(note.text).map(plainLine).filter((line) => SETTLED.test(line))
      .map((line) => decision(line, splitClause(line)[0].replace(SETTLED, ""), "", line));
  }
  // Any other note holds many things, and one line of it does not stand for all.
  const isDecision = note.lesson || SETTLED.test(note.title) || note.where.includes("/decisions/");
  const text = unescaped(note.text);
  return [decision(null, note.title.replace(SETTLED, ""), isDecision ? text : "", text)];
}

const fits = (quote: string, { statement, words }: Decision): boolean =>
  quote === statement || (quote.length >= MIN_QUOTE && ` ${words}`.includes(` ${quote}`));

/** The decisions that a quote fits, with those that state the same. It is clear only where they all do. */
function meantBy(quote: string, decisions: Decision[]): { found: Decision[]; isClear: boolean } {
  const fitting = decisions.filter((each) => fits(quote, each)).map(({ statement }) => statement);
  const statements = new Set(fitting.includes(quote) ? [quote] : fitting);
  return {
    found: decisions.filter(({ statement }) => statements.has(statement)),
    isClear: statements.size === 1,
  };
}

/** Each decision that no longer holds, with the place of the one that ended it. */
export function supersededIn(notes: Note[]): (Decision & { by: string })[] {
  if (!notes.some(({ text }) => text.includes("Supersedes:"))) return [];
  const all = notes.flatMap(decisionsIn);
  return all.flatMap((later) =>
    later.quotes.flatMap((quote) => {
      const { date, where } = later.note;
      const earlier = all.filter((each) => each !== later && !(date && (each.note.date ?? "") > date));
      const { found, isClear } = meantBy(quote, earlier);
      // On one day a decision can be ended and then made again, in its old words.
      const unanswered = found.filter(({ quotes }) => !quotes.some((each) => fits(each, later)));
      const ended = unanswered.length > 0 ? unanswered : found;
      return isClear ? ended.map((each) => ({ ...each, by: where })) : [];
    })
  );
}

/** The notes without what is superseded. */
export function holding(notes: Note[]): Note[] {
  const ended = Map.groupBy(supersededIn(notes), ({ note }) => note);
  return notes.flatMap((note) => {
    const lines = ended.get(note)?.map(({ line }) => line);
    if (!lines) return note;
    if (lines.includes(null)) return [];
    return {
      ...note,
      text: linesOf(note.text).filter((line) => !lines.includes(plainLine(line))).join("\n"),
    };
  });
}

/** The clause for a new decision. It refuses words that would end nothing. */
export function clauseFor(words: string, notes: Note[]): string {
  const quote = shortened(words, 200);
  const { found, isClear } = meantBy(wordsIn(quote), wordsIn(quote) ? notes.flatMap(decisionsIn) : []);
  if (!isClear) {
    refuse(
      "OAH_WIKI_DECISION_UNCLEAR",
      `${found.length > 0 ? "Several decisions have" : "No decision has"} the words "${quote}".`,
      {
        details: found.slice(0, 8).map(({ note, line }) =>
          `${note.where}: ${shortened(line ?? note.title, 160)}`
        ),
      },
    );
  }
  return `Supersedes: "${quote}"`;
}
