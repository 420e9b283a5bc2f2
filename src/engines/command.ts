import { ByteTail } from "../platform/byte_tail.ts";
import { type Adapter, crash, exitedWell } from "./adapter.ts";

const MAX_ANSWER = 4 << 20;

/** Any program: the brief on stdin, the answer on stdout, and a non-zero exit for failure. */
export const command: Adapter = {
  idleMinutes: null,

  args: () => [],

  reader({ schema }) {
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
        usd: null,
        tokens: null,
      }),
    };
  },
};
