import { editFile } from "../../hashline/edit.ts";
import { EDITS } from "../../hashline/edit_schema.ts";
import { refuse } from "../../platform/errors.ts";
import { MAX_INPUT_BYTES } from "../../platform/files.ts";
import { readJson } from "../../platform/schema.ts";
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

export function edit(caller: QuietCaller, { rev }: { rev?: string }, [path]: string[]): Promise<Result> {
  if (!rev || Deno.stdin.isTerminal()) {
    refuse("OAH_USAGE", "oah edit needs --rev from `oah read`, and the edits as JSON on stdin.", {
      next: "oah edit --help",
    });
  }
  const site = findSite(caller) ??
    refuse("OAH_NOT_A_REPO", `${caller.cwd} is not inside a git checkout.`);
  const bytes = readStdin(MAX_STDIN_BYTES + 1);
  const edits = () => readJson(EDITS, { name: "stdin", text: textOf(bytes), invalid: "OAH_EDIT_INVALID" });
  return editFile({ ...caller, ...site }, { path: path!, rev, edits });
}
