import type { Env, Progress, Spend } from "../../platform/context.ts";
import { plain, plainJson } from "../../platform/result.ts";
import { masker } from "../../platform/secrets.ts";
import { clockTime, duration, spentSoFar } from "../../platform/text.ts";
import { write } from "./write.ts";

const CLEAR_LINE = "\r\x1b[K";
const SPINNER = "|/-\\";
/** A clock time and a mark, each with a space after it. */
const MARGIN = 11;
const MIN_TEXT = 28;

function columns(): number {
  try {
    return Deno.consoleSize().columns || 80;
  } catch {
    return 80;
  }
}

/** What follows the margin of the live line. The text gives way last, since it says the most. */
export function fitLive(text: string, elapsed: string, cost: string, width: number): [string, string] {
  const room = width - MARGIN - 1;
  const both = ` (${elapsed})${cost}`;
  const tail = Math.min(text.length, MIN_TEXT) + both.length <= room ? both : ` (${elapsed})`;
  const left = Math.max(1, room - tail.length);
  return [text.length > left ? `${text.slice(0, left - 1)}…` : text, tail];
}

/** Breaks a progress line between words, so that the margin stays clear. A path is never broken. */
export function wrap(text: string, width: number): string {
  const room = Math.max(MIN_TEXT, width - MARGIN);
  const lines = new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S+`, "g");
  return (text.match(lines) ?? []).join(`\n${" ".repeat(MARGIN)}`);
}

/**
 * A GitHub runner obeys a line that starts with `::`, and `##[` anywhere. It may skip invisible characters when it
 * looks, so they go first.
 */
export function withoutCommands(text: string): string {
  return text.replace(new RegExp("\\p{Default_Ignorable_Code_Point}|\\p{Cf}", "gu"), "")
    .replaceAll("##[", "## [").replace(/^([^\S\n\r\u2028\u2029]*):(?=:)/gm, "$1: ");
}

/** Everything that oah prints goes through here. Data goes to stdout; progress and refusals to stderr. */
export class Printer {
  readonly mask: (text: string) => string;
  readonly #isLive: boolean;
  readonly #hasColour: boolean;
  readonly #isOnRunner: boolean;

  #ticker: ReturnType<typeof setInterval> | undefined;
  #spend: Spend | undefined;
  #draw = () => {};
  #doing = "";

  constructor(env: Env) {
    // A file's own text goes out unmasked, so `read` and `edit` never need the masker.
    let mask: Printer["mask"] | undefined;
    this.mask = (text) => (mask ??= masker(env))(text);
    this.#isLive = Deno.stderr.isTerminal() && env.TERM !== "dumb";
    this.#isOnRunner = env.GITHUB_ACTIONS === "true";
    this.#hasColour = this.#isLive && !env.NO_COLOR;
  }

  data(lines: string[]): void {
    this.settle();
    write(Deno.stdout, lines.map((line) => `${this.#safe(line)}\n`).join(""));
  }

  say(lines: string[]): void {
    this.settle();
    write(Deno.stderr, lines.map((line) => `${this.#safe(line)}\n`).join(""));
  }

  json(value: object, isExact = false): void {
    this.settle();
    const text = plainJson(JSON.stringify(
      value,
      (_, each) => typeof each === "string" && !isExact ? this.mask(each) : each,
    ));
    write(Deno.stdout, `${this.#isOnRunner ? text.replaceAll("#", "\\u0023") : text}\n`);
  }

  progress(progress: Progress): void {
    if (progress.kind === "notice") {
      const wasLive = this.#ticker !== undefined;
      this.say([`${progress.code}: ${progress.text}`]);
      return wasLive ? this.#animate() : undefined;
    }
    if (progress.kind === "shown") {
      return this.say([
        "",
        progress.title,
        ...progress.lines.map((line) => `  ${line}`),
        "",
      ]);
    }
    this.#spend = progress.spend ?? this.#spend;
    if (progress.kind === "doing") {
      return this.#begin(this.#safe(progress.text).replace(/\s+/g, " "), progress.at);
    }
    this.settle();
    const mark = progress.ok ? this.#paint(32, "✓") : this.#paint(31, "✗");
    const cost = spentSoFar(progress.spend);
    const whole = this.#safe(progress.text) + cost;
    const line = this.#isLive ? wrap(whole, columns()) : whole;
    const costAt = cost ? line.lastIndexOf("·") : line.length;
    const text = line.slice(0, costAt) + (cost && this.#paint(2, line.slice(costAt)));
    write(Deno.stderr, `${this.#clock(progress.at)} ${mark} ${text}\n`);
  }

  /** Takes the live line off the screen. */
  settle(): void {
    if (this.#ticker === undefined) return;
    clearInterval(this.#ticker);
    this.#ticker = undefined;
    write(Deno.stderr, CLEAR_LINE);
  }

  #begin(text: string, since = Date.now()): void {
    if (!this.#isLive) {
      if (text !== this.#doing) write(Deno.stderr, `${this.#clock(since)} > ${text}\n`);
      this.#doing = text;
      return;
    }
    this.settle();
    let frame = 0;
    this.#draw = () => {
      const cost = spentSoFar(this.#spend);
      const [shown, tail] = fitLive(text, duration(Date.now() - since), cost, columns());
      // Wrapping is off while it is drawn, since a wrapped line could not be erased.
      const line = `${this.#clock()} ${SPINNER[frame++ % SPINNER.length]} ${shown}${this.#paint(2, tail)}`;
      write(Deno.stderr, `${CLEAR_LINE}\x1b[?7l${line}\x1b[?7h`);
    };
    this.#animate();
  }

  #animate(): void {
    this.#draw();
    this.#ticker = setInterval(this.#draw, 200);
  }

  #clock(at = Date.now()): string {
    return this.#paint(2, clockTime(at));
  }

  #paint(colour: number, text: string): string {
    return this.#hasColour ? `\x1b[${colour}m${text}\x1b[0m` : text;
  }

  #safe(text: string): string {
    const safe = plain(this.mask(text));
    return this.#isOnRunner ? withoutCommands(safe) : safe;
  }
}
