const [START, END] = ["\x1b[200~", "\x1b[201~"];
// deno-lint-ignore no-control-regex
const MARK = /(\x1b\[20[01]~)/;
/** The prompt draws the whole line again for each character, so a longer paste would take many seconds. */
const MAX_SHOWN = 200;

/** Fits pasted text into a prompt of one line, whose first line break would end the answer and lose the rest. */
export class Pastes {
  #open: string | null = null;
  readonly #long = new Map<string, string>();

  /** The keys to give the prompt, for those that have just come from the terminal. */
  fold(keys: string): string {
    return keys.split(MARK).map((part) => {
      if (part === START) this.#open = "";
      else if (part === END) {
        const pasted = this.#open ?? "";
        this.#open = null;
        return this.#shown(pasted);
      } else if (this.#open !== null) this.#open += part;
      else return this.#unmarked(part);
      return "";
    }).join("");
  }

  /** The line with each long paste in the place of its label. */
  unfold(line: string): string {
    return line.replace(/\[paste \d+: \d+ characters\]/g, (label) => this.#long.get(label) ?? label);
  }

  /** Not every terminal marks a paste. But nobody types a line break and more text in one instant. */
  #unmarked(keys: string): string {
    const text = keys.replace(/(?<![\r\n])[\r\n]+$/, "");
    const isPaste = (text.length > MAX_SHOWN || /[\r\n]/.test(text)) && !/[^\P{Cc}\r\n\t]/u.test(text);
    return isPaste ? this.#shown(text) + keys.slice(text.length) : keys;
  }

  #shown(pasted: string): string {
    const text = pasted.replace(/\p{Cc}+/gu, " ");
    if (text.length <= MAX_SHOWN) return text;
    const label = `[paste ${this.#long.size + 1}: ${text.length} characters]`;
    this.#long.set(label, text);
    return label;
  }
}
