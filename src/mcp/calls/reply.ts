import { Advice, advise } from "../../platform/advice.ts";
import type { Env } from "../../platform/context.ts";
import { plain, type Result, resultLines } from "../../platform/result.ts";
import { masker } from "../../platform/secrets.ts";
import { decode, encode } from "../../platform/text.ts";
import { MAX_REPLY_BYTES } from "./tool.ts";

const CUT_NOTE_BYTES = 80;

/** Cuts at a line's end where there is one, and says how much is missing. */
function bounded(text: string, maxBytes: number): string {
  const bytes = encode(text);
  if (bytes.length <= maxBytes) return text;
  const room = bytes.subarray(0, maxBytes - CUT_NOTE_BYTES);
  const lineEnd = room.lastIndexOf(0x0a);
  const kept = lineEnd > 0 ? room.subarray(0, lineEnd) : room;
  return `${decode(kept)}\n[cut: ${bytes.length - kept.length} more bytes. Ask for less.]`;
}

/** `oah watch` draws in a terminal, and has no tool. After a start there is only one thing to do. */
function forTools({ next, refusal, success }: Result): Advice | undefined {
  const lines = advise(next ?? refusal?.next)?.lines.map((line) =>
    line.command?.[0] === "watch" ? { ...line, command: line.command.with(0, "wait") } : line
  );
  return lines && new Advice(success?.code === "OAH_BACKGROUND" ? lines.slice(0, 1) : lines);
}

/** What the model reads. However long the rest is, the code and the next step are there at the end. */
export function replyText(result: Result, env: Env): string {
  const mask = masker(env);
  const safe = (lines: string[]) => lines.map((line) => plain(mask(line))).join("\n");
  const step = forTools(result);
  const { shown, refused } = resultLines({ ...result, lines: [], next: step });
  const ending = [...shown, ...refused];
  const isNext = ending.findIndex((line) => line.startsWith("Next:"));
  const split = isNext < 0 ? ending.length : isNext;
  const next = bounded(safe(ending.slice(split)), MAX_REPLY_BYTES / 8);
  const verdict = bounded(safe(ending.slice(0, split)), MAX_REPLY_BYTES / 2);
  const tail = [verdict, next].filter(Boolean).join("\n");
  const body = result.verbatim
    ? (result.lines ?? []).join("\n")
    : safe(resultLines({ lines: result.lines }).shown);
  const room = MAX_REPLY_BYTES - encode(tail).length - Number(tail !== "");
  return [bounded(body, room), tail].filter(Boolean).join("\n");
}
