/** Standard input, to its end or to `maxBytes`. Streams would cost several milliseconds. */
export function readStdin(maxBytes: number): Uint8Array {
  let [bytes, size] = [new Uint8Array(Math.min(1 << 16, maxBytes)), 0];
  for (let read; size < maxBytes && (read = Deno.stdin.readSync(bytes.subarray(size))) !== null;) {
    size += read;
    if (size === bytes.length) bytes = new Uint8Array(bytes.buffer.transfer(Math.min(size * 2, maxBytes)));
  }
  return bytes.subarray(0, size);
}
