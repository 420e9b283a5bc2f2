import { encode } from "../platform/text.ts";

const MAX_LINE = 8 << 20;
const MAX_LOG_BYTES = 32 << 20;

/** One output of an engine: split into lines, masked, and kept on disk, all in bounded space. */
export class Transcript implements Disposable {
  readonly #file: Deno.FsFile;
  #pending = "";
  #written = 0;

  constructor(
    path: string,
    private readonly mask: (text: string) => string,
    private readonly onLine: (line: string) => void,
  ) {
    this.#file = Deno.openSync(path, { create: true, write: true, truncate: true, mode: 0o600 });
  }

  push(text: string): void {
    const end = text.lastIndexOf("\n");
    if (end < 0 && this.#pending.length < MAX_LINE) return void (this.#pending += text);
    const complete = this.#pending + (end < 0 ? text : text.slice(0, end));
    this.#pending = end < 0 ? "" : text.slice(end + 1);
    this.#emit(complete);
  }

  [Symbol.dispose](): void {
    using _file = this.#file;
    if (this.#pending) this.#emit(this.#pending);
  }

  #emit(lines: string): void {
    if (this.#written < MAX_LOG_BYTES) {
      const bytes = encode(`${this.mask(lines)}\n`);
      for (let done = 0; done < bytes.length;) done += this.#file.writeSync(bytes.subarray(done));
      this.#written += bytes.length;
      if (this.#written >= MAX_LOG_BYTES) this.#file.writeSync(encode("[oah keeps the first 32 MiB]\n"));
    }
    for (const line of lines.split("\n")) this.onLine(line);
  }
}
