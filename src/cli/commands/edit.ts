import { editFile } from "../../hashline/edit.ts";
import { EDITS } from "../../hashline/edit_schema.ts";
import { refuse } from "../../platform/errors.ts";
import { MAX_INPUT_BYTES } from "../../platform/files.ts";
import { readJson } from "../../platform/schema.ts";
import { findSite } from "../../platform/site.ts";
import type { Handler } from "../result.ts";

/** JSON's quotes and escapes come on top of the new text. */
const MAX_STDIN_BYTES = 4 * MAX_INPUT_BYTES;

async function readStdin(): Promise<Uint8Array> {
  const bytes = new Uint8Array(MAX_STDIN_BYTES + 1);
  let length = 0;
  for (let got; length < bytes.length && (got = await Deno.stdin.read(bytes.subarray(length)));) {
    length += got;
  }
  return bytes.subarray(0, length);
}

function textOf(bytes: Uint8Array): string {
  if (bytes.length > MAX_STDIN_BYTES) refuse("OAH_EDIT_INVALID", "stdin holds more than 4 MiB.");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    refuse("OAH_EDIT_INVALID", "stdin is not UTF-8.");
  }
}

export const edit: Handler<{ rev?: string }> = async (terminal, { rev }, [path]) => {
  if (!rev || Deno.stdin.isTerminal()) {
    refuse("OAH_USAGE", "oah edit needs --rev from `oah read`, and the edits as JSON on stdin.", {
      next: "oah edit --help",
    });
  }
  const site = findSite(terminal) ??
    refuse("OAH_NOT_A_REPO", `${terminal.cwd} is not inside a git checkout.`);
  const bytes = await readStdin();
  const edits = () => readJson(EDITS, { name: "stdin", text: textOf(bytes), invalid: "OAH_EDIT_INVALID" });
  return editFile({ ...terminal, ...site }, { path: path!, rev, edits });
};
