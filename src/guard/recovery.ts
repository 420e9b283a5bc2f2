import badInput from "../../templates/hooks/bad-input.md" with { type: "text" };
import badJson from "../../templates/hooks/bad-json.md" with { type: "text" };
import failedEdit from "../../templates/hooks/failed-edit.md" with { type: "text" };
import pointer from "../../templates/hooks/hashline.md" with { type: "text" };
import placeholder from "../../templates/hooks/placeholder.md" with { type: "text" };
import staleTag from "../../templates/hooks/stale-tag.md" with { type: "text" };
import { placeholderIn } from "../lessons/placeholders.ts";
import { messageOf } from "../platform/errors.ts";
import { fill, oneLine } from "../platform/text.ts";
import { type Caller, type FileEdit, noteMistake, type Ruling, type ToolCall } from "./caller.ts";
import { shownPath, textToEdit } from "./edits.ts";
import { hashlineMode } from "./hashline_mode.ts";

export interface ToolResult {
  /** Null where the engine does not say: Codex gives a command's output without its exit code. */
  failed: boolean | null;
  text: string;
}

const HASHLINE_CODE = /^(?:Error: |\{.*"code":")?(OAH_(?:EDIT_STALE|REV_UNKNOWN|EDIT_INVALID))\b/m;
const MALFORMED =
  /InputValidationError|invalid (JSON|arguments|patch|hunk)|not valid JSON|in JSON at|JSON input/i;
const NOT_FOUND = /to replace|old_string|expected lines|find context|modified since|not been read/i;
/** As node, Python and jq begin the line. A line that merely quotes one, as from grep, begins otherwise. */
const JSON_ERROR =
  /^(SyntaxError: .*\bJSON\b|json\.decoder\.JSONDecodeError|jq: (parse )?error.* at line|npm (error|ERR!) code EJSONPARSE).*/m;
/** These may hold comments and trailing commas. */
const LENIENT_JSON = /(^|\/)([jt]sconfig[^/]*|\.(vscode|devcontainer)\/.*|\.eslintrc)\.json$/;

function brokenJson(caller: Caller, { path }: FileEdit): string[] {
  const { site } = caller;
  const text = site && path.endsWith(".json") && !LENIENT_JSON.test(path) ? textToEdit(site, path) : null;
  if (text === null || /(^|\s)\/[/*]/.test(text)) return [];
  try {
    JSON.parse(text);
    return [];
  } catch (error) {
    // The rest of the parser's message quotes the file, which may hold a key.
    const place = /line \d+ column \d+/.exec(messageOf(error))?.[0];
    const shown = shownPath(site!, path);
    const what = `${shown} is not valid JSON now${place ? ` (${place})` : ""}`;
    noteMistake(caller, "malformed-edit", what, [shown]);
    return [fill(badJson, { what })];
  }
}

function flagPlaceholder(caller: Caller, edit: FileEdit): string[] {
  const line = placeholderIn(edit.path, edit.added, edit.removed);
  if (!line) return [];
  const path = caller.site ? shownPath(caller.site, edit.path) : edit.path;
  noteMistake(caller, "placeholder", line, [path]);
  return [fill(placeholder, { line, path })];
}

async function afterFailedEdit(caller: Caller, { edits }: ToolCall, text: string): Promise<string[]> {
  const isMalformed = MALFORMED.test(text);
  // Such as a full disk, which no better edit would get past.
  if (!isMalformed && !NOT_FOUND.test(text)) return [];
  const { site } = caller;
  const paths = site ? edits.map(({ path }) => shownPath(site, path)) : [];
  // hashline records whatever got as far as its own checks.
  const isRecorded = edits.some(({ how }) => how === "hashline") && /\bOAH_[A-Z]/.test(text);
  if (!isRecorded) noteMistake(caller, isMalformed ? "malformed-edit" : "failed-edit", oneLine(text), paths);
  if (isMalformed) return [badInput];
  return await hashlineMode(caller) === "off" ? [failedEdit] : [failedEdit, pointer];
}

async function advice(caller: Caller, call: ToolCall, { failed, text }: ToolResult): Promise<string[]> {
  const { script, edits } = call;
  const mayBeHashline = script === null
    ? edits.every(({ how }) => how === "hashline")
    : / edit\b(?<=\boah\S* edit)/.test(script);
  const code = mayBeHashline && HASHLINE_CODE.exec(text)?.[1];
  if (code) return [code === "OAH_EDIT_INVALID" ? badInput : staleTag];
  if (script !== null) {
    return failed !== false && JSON_ERROR.test(text)
      ? [fill(badJson, { what: "The command met JSON that does not parse" })]
      : [];
  }
  if (failed) return await afterFailedEdit(caller, call, text);
  return edits.flatMap((edit) => [...flagPlaceholder(caller, edit), ...brokenJson(caller, edit)]);
}

/** After a tool: the way on from a failure, or what is wrong with an edit that went through. */
export async function ruleOnOutcome(caller: Caller, call: ToolCall, outcome: ToolResult): Promise<Ruling> {
  return { notes: (await advice(caller, call, outcome)).slice(0, 6).map((note) => note.trim()) };
}
