import * as v from "valibot";
import { ByteTail } from "../platform/byte_tail.ts";
import { readText } from "../platform/files.ts";
import type { CallEnd } from "../task/events.ts";
import { type Adapter, amount, crash, eventIn, exitedWell } from "./adapter.ts";

const MAX_ANSWER = 4 << 20;

const usageSchema = v.object({ usd: amount, input_tokens: amount, output_tokens: amount });

/** What a command engine has written to `OAH_COST_FILE`. A figure that cannot be read is unknown. */
export function usageIn(text: string): Pick<CallEnd, "usd" | "tokens"> {
  const { usd = null, input_tokens: input, output_tokens: output } = eventIn(usageSchema, text.trim()) ?? {};
  return { usd, tokens: input === undefined || output === undefined ? null : { input, output } };
}

export function reportedUsage(file: string): Pick<CallEnd, "usd" | "tokens"> {
  try {
    return usageIn(readText(file) ?? "");
  } catch {
    return usageIn("");
  }
}

/** Any program: the brief on stdin, the answer on stdout, and a non-zero exit for failure. */
export const command: Adapter = {
  idleMinutes: null,

  args: () => [],

  reader({ schema, usageFile }) {
    const answer = new ByteTail(MAX_ANSWER);
    return {
      line(text) {
        answer.push(`${text}\n`);
        return false;
      },
      isBusy: () => false,
      reply: (exit, stderr) => ({
        failure: !exitedWell(exit)
          ? crash(exit, stderr)
          : schema && answer.size > MAX_ANSWER
          ? { kind: "answer", message: "its answer is larger than 4 MiB" }
          : null,
        reply: answer.text.trim(),
        model: null,
        ...reportedUsage(usageFile),
      }),
    };
  },
};
