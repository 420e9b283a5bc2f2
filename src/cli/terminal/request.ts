import { resolve } from "pathe";
import { NO_REQUEST } from "../../app/run.ts";
import { insist } from "../../platform/errors.ts";
import { requireText } from "../../platform/files.ts";
import type { Terminal } from "./result.ts";

/** The words of a request, which may come from a file. */
export function wordsIn(
  { cwd }: Terminal,
  { file }: { file?: string },
  words: string | undefined,
  complaint = NO_REQUEST,
): string | undefined {
  insist(words !== undefined && file !== undefined ? complaint : null);
  return file === undefined ? words : requireText(resolve(cwd, file));
}
