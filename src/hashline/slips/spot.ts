import type { LineRange, TextFile } from "../text/text_file.ts";
import { codeOf, depthOf, type SlipSyntax } from "./syntax.ts";

export interface Suspicion {
  /** What was seen, as a clause. */
  sign: string;
  /** What the edit meant if it is a slip, where there is one answer. */
  meant?: string[];
  /** Whether no correct edit could look like this one. */
  isProved?: () => boolean;
}

/** How far a look for the nearest line with text goes. */
const NEAR_LINES = 20;

export const hasText = (line: string): boolean => line.trim() !== "";
export const indentOf = (line: string): string => /^[ \t]*/.exec(line)![0];

/** One edit, where it stands in the file once the whole batch is made as sent. */
export class Spot {
  constructor(
    private readonly result: TextFile,
    private readonly place: LineRange,
    readonly old: string[],
    readonly lines: string[],
    readonly language: SlipSyntax | null,
  ) {}

  above(count = NEAR_LINES): string[] {
    return this.result.lines(this.place.from - count, this.place.from);
  }

  below(count = NEAR_LINES): string[] {
    return this.result.lines(this.place.to, this.place.to + count);
  }

  /** The code before the new lines. Null if they stand in a string or a comment, or the language is unknown. */
  codeAbove(): string | null {
    return this.language && codeOf(this.result.text(0, this.place.from), this.language);
  }

  codeBelow(): string | null {
    return this.language && codeOf(this.result.text(this.place.to), this.language);
  }

  /** Whether the new lines begin a statement or an item, and so continue no expression. */
  startsAfresh(): boolean {
    const code = this.codeAbove()?.trimEnd();
    if (code === undefined) return false;
    return this.language!.name === "python"
      ? depthOf(code) === 0 && !code.endsWith("\\")
      : code === "" || ";{}[(,".includes(code.at(-1)!);
  }

  /** The whole file, had this edit sent `lines`. */
  textWith(lines: string[]): string {
    return this.result.with([{ ...this.place, lines }]).text();
  }
}
