// What to do next. An oah command in it stays a list of words until a door prints it, or offers it its own way.
import { inTurn, shellWord } from "./shell_words.ts";

/** One argument, or a blank that the user is to fill with their own words. */
export type Word = string | { blank: string };

interface AdviceLine {
  /** A sentence, or what leads up to the command. */
  text?: string;
  /** A line for the shell, which must succeed before the command. */
  first?: string;
  /** What follows `oah`. */
  command?: Word[];
  /** A few words on what the command does. */
  note?: string;
}

const typed = (word: Word): string => typeof word === "string" ? shellWord(word) : `"${word.blank}"`;

export class Advice {
  constructor(readonly lines: AdviceLine[]) {}

  #changed(change: (line: AdviceLine) => AdviceLine): Advice {
    return new Advice(this.lines.with(-1, { ...this.lines.at(-1), ...change(this.lines.at(-1)!) }));
  }

  after(text: string): Advice {
    return this.#changed(() => ({ text }));
  }

  afterRunning(first: string): Advice {
    return this.#changed(() => ({ first }));
  }

  noting(note: string): Advice {
    return this.#changed(() => ({ note }));
  }

  with(...words: Word[]): Advice {
    return this.#changed(({ command = [] }) => ({ command: [...command, ...words] }));
  }

  /** As a terminal shows it. */
  toString(): string {
    return this.lines.map(({ text, first, command, note }) => {
      const line = command && ["oah", ...command.map(typed)].join(" ");
      return [text, line && (first ? inTurn(first, line) : line), note && ` # ${note}`].filter(Boolean).join(
        " ",
      );
    }).join("\n");
  }

  toJSON(): string {
    return this.toString();
  }
}

/** A plain string is a sentence without an oah command. */
export type NextAdvice = Advice | string;

type Nothing = null | undefined | false;

/**
 * A command, written as it is typed: oah`fix ${name} "what should change"`. Quotes mark a blank. Each value is
 * one word whatever it holds, or a list of words, or nothing.
 */
export function oah(texts: TemplateStringsArray, ...values: (Word | Word[] | number | Nothing)[]): Advice {
  const command = texts.flatMap((text, index): Word[] => {
    const words = [...text.matchAll(/"([^"]*)"|\S+/g)].map(([word, blank]) => blank ? { blank } : word);
    const value = values[index];
    return [...words, ...typeof value === "number" ? [String(value)] : value ? [value].flat() : []];
  });
  return new Advice([{ command }]);
}

/** One below the other. Undefined where there is none. */
export function advise(...parts: (NextAdvice | Nothing)[]): Advice | undefined {
  const lines = parts.flatMap((part) =>
    !part ? [] : typeof part === "string" ? [{ text: part }] : part.lines
  );
  return lines.length > 0 ? new Advice(lines) : undefined;
}
