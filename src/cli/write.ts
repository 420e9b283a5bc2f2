const encoder = new TextEncoder();

/** A reader that has gone, as with `| head` or a closed terminal, is no reason to stop the work. */
export function write(stream: { writeSync(bytes: Uint8Array): number }, text: string): void {
  const bytes = encoder.encode(text);
  for (let done = 0; done < bytes.length;) {
    try {
      done += stream.writeSync(bytes.subarray(done));
    } catch (error) {
      if (!(error instanceof Deno.errors.WouldBlock)) return;
    }
  }
}
