import type { Env, Progress, Spend } from "../platform/context.ts";
import { masker } from "../platform/secrets.ts";
import { clockTime, describeSpend, duration } from "../platform/text.ts";
import { write } from "./write.ts";

// deno-lint-ignore no-control-regex
const COLOUR_CODES = /\x1b\[[0-9;]*m/g;
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;
const CLEAR_LINE = "\r\x1b[K";
const SPINNER = "|/-\\";

/** Text from users and engines stays text: it cannot move the cursor, or start a line that passes for oah's. */
export function plain(text: string): string {
  return text.replace(COLOUR_CODES, "").replaceAll("\r\n", "\n")
    .replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replaceAll("\n", "\n    ");
}

/** Everything that oah prints goes through here. Data goes to stdout; progress and refusals to stderr. */
export class Printer {
  readonly mask: (text: string) => string;
  readonly #isLive: boolean;
  readonly #hasColour: boolean;

  #ticker: ReturnType<typeof setInterval> | undefined;
  #spend: Spend | undefined;
  #doing = "";

  constructor(env: Env) {
    this.mask = masker(env);
    this.#isLive = Deno.stderr.isTerminal() && env.TERM !== "dumb";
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

  json(value: object): void {
    this.settle();
    write(
      Deno.stdout,
      `${JSON.stringify(value, (_, each) => typeof each === "string" ? this.mask(each) : each)}\n`,
    );
  }

  progress(progress: Progress): void {
    if (progress.kind === "notice") return this.say([`${progress.code}: ${progress.text}`]);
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
    const cost = progress.spend ? this.#paint(2, ` · ${describeSpend(progress.spend)}`) : "";
    write(Deno.stderr, `${this.#clock(progress.at)} ${mark} ${this.#safe(progress.text)}${cost}\n`);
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
    const draw = () => {
      const cost = this.#spend?.calls ? ` · ${describeSpend(this.#spend)}` : "";
      const tail = ` ${duration(Date.now() - since)}${cost}`;
      // Wrapping is off while it is drawn, since a wrapped line could not be erased.
      const line = `${this.#clock()} ${SPINNER[frame++ % SPINNER.length]} ${text.slice(0, 60)}${
        this.#paint(2, tail)
      }`;
      write(Deno.stderr, `${CLEAR_LINE}\x1b[?7l${line}\x1b[?7h`);
    };
    draw();
    this.#ticker = setInterval(draw, 200);
  }

  #clock(at = Date.now()): string {
    return this.#paint(2, clockTime(at));
  }

  #paint(colour: number, text: string): string {
    return this.#hasColour ? `\x1b[${colour}m${text}\x1b[0m` : text;
  }

  #safe(text: string): string {
    return plain(this.mask(text));
  }
}
