import type { Question } from "../../app/user.ts";
import type { Context } from "../../platform/context.ts";
import { refuse } from "../../platform/errors.ts";
import { plain, type Result } from "../../platform/result.ts";
import { masker } from "../../platform/secrets.ts";
import { encode, linesOf, oneLine } from "../../platform/text.ts";
import type { Client } from "./client.ts";
import { paginate } from "./pages.ts";
import type { ToolHandler } from "./tool.ts";

// The three ways from a tool to the user: a form, the client's own permission prompt, their terminal.

/** More than this is not read in a dialog, and is never cut short to fit one. */
const MAX_QUESTION_BYTES = 12_000;
const MAX_WAITING = 20;
/** What is left of 80 columns by a margin and by breaking lines between words. */
const COLUMNS = 70;

/** One call of a tool, as far as asking goes. */
export interface Asking {
  client: Client;
  /** The text that the user has just said yes to, in the permission prompt. */
  agreed: string | null;
  /** Makes the same call again, after such a yes. */
  repeat(context: Context, agreed: string): Promise<Result>;
}

/** The calls that wait for `confirm`, by the text that the user must see. */
const waiting = new Map<string, Asking["repeat"]>();

/** A model that copies the lines may space them otherwise. */
const gist = (lines: string[]): string => lines.map(oneLine).filter(Boolean).join("\n");

/** Beyond Latin, a character may be two columns wide. */
const rowsOf = (line: string): number =>
  Math.ceil(
    line.replace(/[^\p{ASCII}\p{Script=Latin}]/gu, "..").replaceAll("\t", "........").length / COLUMNS,
  ) || 1;

function formPages(lines: string[], rows: number): string[] {
  if (rows === Infinity) return [lines.join("\n")];
  const piece = new RegExp(`.{1,${COLUMNS}}`, "gsu");
  const short = lines.flatMap((line) => rowsOf(line) > rows ? line.match(piece)! : line);
  return paginate(short, rows, rowsOf).map((page) => page.join("\n"));
}

/** Null if the form came back empty, which is also what a client does that has nobody to show it to. */
async function askInForms(client: Client, lines: string[], signal: AbortSignal): Promise<boolean | null> {
  const pages = formPages(lines, client.formRows);
  for (const [index, page] of pages.entries()) {
    // "no" comes before "yes", so that neither a held key nor a client's default agrees to anything.
    const onward = index < pages.length - 1 ? `read on (page ${index + 2} of ${pages.length})` : "yes";
    const picked = await client.pick(page, onward === "yes" ? ["no", onward] : [onward, "no"], signal);
    if (picked !== onward) return picked === "no" ? false : null;
  }
  return true;
}

function leaveForConfirm({ repeat }: Asking, lines: string[], inTerminal: string): never {
  waiting.set(gist(lines), repeat);
  if (waiting.size > MAX_WAITING) waiting.delete(waiting.keys().next().value!);
  refuse("OAH_CONFIRM_NEXT", "Nothing is done until the user has seen this and agreed:", {
    details: lines,
    next: `Call confirm now, with exactly those indented lines as \`shown\`.\n` +
      `If no prompt can be shown here: ${inTerminal}`,
  });
}

/** Returns only if the user has seen all of the question, and said yes. */
export async function askUser({ env, signal }: Context, asking: Asking, question: Question): Promise<void> {
  const { client, agreed } = asking;
  const lines = linesOf((question.inFull ?? [question.text]).map(masker(env)).map(plain).join("\n"));
  if (agreed === gist(lines)) return;
  const inTerminal =
    `Ask the user to run this in their own terminal, and do not run it yourself: ${question.command}`;
  const fits = encode(lines.join("\n")).length <= MAX_QUESTION_BYTES;
  if (fits && client.forcesPrompts) leaveForConfirm(asking, lines, inTerminal);
  const said = fits && client.formRows > 0 ? await askInForms(client, lines, signal) : null;
  if (said === false) refuse("OAH_USER_DECLINED", "The user said no, so nothing was done.");
  if (said === null) {
    const cause = fits ? "No answer came from the user" : "The question is too long for a dialog";
    refuse("OAH_USER_NOT_REACHED", `${cause}, so nothing was done.`, { next: inTerminal });
  }
}

/** That this runs at all is the user's yes: the client has shown them `shown`, and they allowed the call. */
export const confirm: ToolHandler<{ shown: string }> = (call, { shown }) => {
  const text = gist(linesOf(shown));
  const repeat = waiting.get(text) ??
    refuse("OAH_QUESTION_CHANGED", "That is not the text of a question that waits, so nothing was done.", {
      next: "Repeat the call that asked, and pass its lines to confirm unchanged.",
    });
  waiting.delete(text);
  return repeat(call, text);
};
