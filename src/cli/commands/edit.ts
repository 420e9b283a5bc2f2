import * as v from "valibot";
import { editFile } from "../../hashline/edit.ts";
import { EDITS, type WrittenEdit } from "../../hashline/edit_schema.ts";
import { refuse } from "../../platform/errors.ts";
import { MAX_INPUT_BYTES } from "../../platform/files.ts";
import { findSite } from "../../platform/site.ts";
import type { QuietCaller, Result } from "../terminal/result.ts";
import { readStdin } from "../terminal/stdin.ts";

/** JSON's quotes and escapes come on top of the new text. */
const MAX_STDIN_BYTES = 4 * MAX_INPUT_BYTES;

function textOf(bytes: Uint8Array): string {
  if (bytes.length > MAX_STDIN_BYTES) refuse("OAH_EDIT_INVALID", "stdin holds more than 4 MiB.");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    refuse("OAH_EDIT_INVALID", "stdin is not UTF-8.");
  }
}

/** The reader that names a fault and its line is loaded only for text that may have one. */
async function editsIn(text: string): Promise<WrittenEdit[]> {
  const bare = (json: string) => json.replace(/\s/g, "");
  try {
    const value: unknown = JSON.parse(text);
    // A key that appears twice is lost on the way back.
    if (v.is(EDITS, value) && bare(JSON.stringify(value)) === bare(text)) return value;
  } catch { /* It is named below. */ }
  const { readJson } = await import("../../platform/schema.ts");
  return readJson(EDITS, { name: "stdin", text, invalid: "OAH_EDIT_INVALID" });
}

export function edit(caller: QuietCaller, { rev }: { rev?: string }, [path]: string[]): Promise<Result> {
  if (!rev || Deno.stdin.isTerminal()) {
    refuse("OAH_USAGE", "oah edit needs --rev from `oah read`, and the edits as JSON on stdin.", {
      next: "oah edit --help",
    });
  }
  const site = findSite(caller) ??
    refuse("OAH_NOT_A_REPO", `${caller.cwd} is not inside a git checkout.`);
  const bytes = readStdin(MAX_STDIN_BYTES + 1);
  return editFile({ ...caller, ...site }, { path: path!, rev, edits: () => editsIn(textOf(bytes)) });
}
