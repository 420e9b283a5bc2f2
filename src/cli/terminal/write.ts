import type { Result } from "./result.ts";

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

/** A file's own text is copied back into edits, so masking it would corrupt the file. A terminal still gets it safe. */
export const isExact = (result: Result): boolean => "verbatim" in result && !Deno.stdout.isTerminal();

export const writeExact = ({ lines }: Result): void => write(Deno.stdout, `${lines?.join("\n")}\n`);
