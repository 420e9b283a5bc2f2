import { ByteTail } from "../platform/byte_tail.ts";
import { KEY_BEGIN } from "../platform/secret_shapes.ts";
import { encode } from "../platform/text.ts";

const MAX_LINE = 8 << 20;
const MAX_LOG_BYTES = 32 << 20;
/** Longer than any secret that the mask knows. */
const MAX_SECRET = 10_200;
const MAX_HELD = 256 << 10;
const UNFINISHED_KEY = new RegExp(`${KEY_BEGIN}[\\w\\s+/=:,.()[\\]-]*$`);

/** One output of an engine: split into lines, masked, and kept on disk, all in bounded space. */
export class Transcript implements Disposable {
  readonly #file: Deno.FsFile;
  readonly #pending = new ByteTail(MAX_LINE);
  /** Not yet on disk, since it may be the first part of a secret. */
  #held = "";
  #written = 0;

  constructor(
    path: string,
    private readonly mask: (text: string) => string,
    private readonly onLine: (line: string) => void,
  ) {
    this.#file = Deno.openSync(path, { create: true, write: true, truncate: true, mode: 0o600 });
  }

  push(text: string): void {
    if (this.#written < MAX_LOG_BYTES) this.#log(text);
    // Not `split`: the array for a flood of empty lines would be many times their size.
    let start = 0;
    for (let end; (end = text.indexOf("\n", start)) >= 0; start = end + 1) {
      this.onLine(start === 0 ? this.#takeLine(text.slice(0, end)) : text.slice(start, end));
    }
    this.#pending.push(text.slice(start));
  }

  [Symbol.dispose](): void {
    using _file = this.#file;
    const last = this.#takeLine("");
    this.#write(this.mask(this.#held) + (last ? "\n" : ""));
    // A call that was cut off is timed by its log.
    this.#file.utimeSync(new Date(), new Date());
    if (last) this.onLine(last);
  }

  /** Of an overlong line, only the end is left. */
  #takeLine(end: string): string {
    this.#pending.push(end);
    const line = this.#pending.text;
    this.#pending.clear();
    return line;
  }

  #log(text: string): void {
    const all = this.#held + text;
    const lineStart = all.lastIndexOf("\n") + 1;
    const lines = this.mask(all.slice(0, lineStart));
    const key = UNFINISHED_KEY.exec(lines.slice(-MAX_SECRET))?.[0] ?? "";
    this.#write(lines.slice(0, lines.length - key.length));
    this.#held = key + all.slice(lineStart);
    if (this.#held.length < MAX_HELD) return;
    // A long line goes out in pieces. Its last word may be half of a key, so it waits unmasked for the rest.
    const word = /[\w-]{0,500}$/.exec(this.#held.slice(-500))![0];
    // The NUL says that the text goes on. Otherwise the start of a secret would be masked alone, as if it were cut off.
    const masked = this.mask(`${this.#held.slice(0, this.#held.length - word.length)}\0`).slice(0, -1);
    this.#write(masked.slice(0, -MAX_SECRET));
    this.#held = masked.slice(-MAX_SECRET) + word;
  }

  #write(text: string): void {
    if (this.#written >= MAX_LOG_BYTES) return;
    const bytes = encode(text);
    for (let done = 0; done < bytes.length;) done += this.#file.writeSync(bytes.subarray(done));
    this.#written += bytes.length;
    if (this.#written >= MAX_LOG_BYTES) this.#file.writeSync(encode("\n[oah keeps the first 32 MiB]\n"));
  }
}
