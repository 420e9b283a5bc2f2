import type { Input } from "../../hooks/answer.ts";
import { OahError } from "../../platform/errors.ts";
import { decode } from "../../platform/text.ts";
import { readStdin } from "./stdin.ts";

const MAX_INPUT_MIB = 64;

const MAX_SKIPPED_BYTES = 256 << 20;

/** An engine that cannot finish writing takes the hook for broken, and does not read its denial. */
function tooMuch(bytes: Uint8Array): Input {
  const text = decode(bytes.subarray(0, 1 << 16));
  for (let left = MAX_SKIPPED_BYTES; left > 0;) left -= Deno.stdin.readSync(bytes) ?? left;
  const message = `its input is ${MAX_INPUT_MIB} MiB or more`;
  return { text, excess: new OahError({ code: "OAH_HOOK_UNCHECKED", message }) };
}

export function readInput(): Input {
  const bytes = readStdin(MAX_INPUT_MIB << 20);
  return bytes.length < MAX_INPUT_MIB << 20 ? { text: decode(bytes) } : tooMuch(bytes);
}
