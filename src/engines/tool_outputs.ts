import * as v from "valibot";
import { encode } from "../platform/text.ts";
import { eventIn, field, wording } from "./adapter.ts";

/** Codex logs a command's whole output, but gives its model no more than about this of it. */
const CODEX_SHOWN_BYTES = 40_000;

const text = v.object({ text: wording });
const block = v.object({ type: wording, content: field(v.union([v.string(), v.array(text)])) });
const eventSchema = v.object({
  type: wording,
  /** Claude Code's. */
  message: field(v.object({ content: v.array(field(block)) })),
  /** Codex's. */
  item: field(v.object({ aggregated_output: wording })),
});

/** What its tools showed a model uncut, from the events of Claude Code or Codex. */
export function toolOutputsIn(log: string): string[] {
  return log.split("\n").flatMap((line) => {
    const event = eventIn(eventSchema, line);
    const printed = event?.item?.aggregated_output;
    if (printed) return encode(printed).length <= CODEX_SHOWN_BYTES ? [printed] : [];
    return (event?.message?.content ?? []).flatMap((each) => {
      const content = each?.type === "tool_result" ? each.content ?? [] : [];
      return typeof content === "string" ? content : content.map(({ text = "" }) => text);
    });
  });
}
