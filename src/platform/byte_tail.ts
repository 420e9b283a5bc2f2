import { decode, encode } from "./text.ts";

const BATCH = 32 << 10;

/**
 * Keeps the last `limit` bytes of an endless stream. They are held outside V8's heap, which answers a steady
 * turnover of long-lived strings by growing to many times their size.
 */
export class ByteTail {
  #ring: Uint8Array | undefined;
  #total = 0;
  #recent = "";

  constructor(private readonly limit: number) {}

  push(text: string): void {
    this.#recent += text;
    if (this.#recent.length >= BATCH) this.#store();
  }

  /** How many bytes were pushed, kept or not. */
  get size(): number {
    return this.#total + encode(this.#recent).length;
  }

  get text(): string {
    // Most outputs are short, and need no ring. A UTF-16 unit is three bytes at most.
    if (this.#total === 0 && 3 * this.#recent.length <= this.limit) return this.#recent;
    this.#store();
    const { size, limit } = this;
    if (size <= limit) return decode(this.#ring!.subarray(0, size));
    const inOrder = new Uint8Array(limit);
    inOrder.set(this.#ring!.subarray(size % limit));
    inOrder.set(this.#ring!.subarray(0, size % limit), limit - size % limit);
    return decode(inOrder);
  }

  clear(): void {
    this.#total = 0;
    this.#recent = "";
  }

  #store(): void {
    const bytes = encode(this.#recent);
    this.#recent = "";
    for (let done = 0; done < bytes.length;) {
      const at = this.#total % this.limit;
      const part = bytes.subarray(done, done + this.limit - at);
      (this.#ring ??= new Uint8Array(this.limit)).set(part, at);
      done += part.length;
      this.#total += part.length;
    }
  }
}
