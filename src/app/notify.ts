import type { NextAdvice } from "../platform/advice.ts";
import type { Code } from "../platform/codes.ts";
import { captureProgram } from "../platform/process.ts";
import { findProgram, findShell } from "../platform/programs.ts";
import { masker } from "../platform/secrets.ts";
import { withoutServiceKeys } from "../platform/service_keys.ts";
import { duration, lastLines } from "../platform/text.ts";
import type { Task } from "../task/task.ts";

const TIMEOUT_MS = 15_000;

/** Calls `[notify] command`. The text goes in the environment and on stdin, so that it never becomes part of a command. */
export async function notify(
  task: Task,
  news: { code: Code; message: string; next: NextAdvice },
): Promise<void> {
  const { command } = task.settings.notify;
  if (!command) return;
  const { session, state } = task;
  const [name = "", ...args] = typeof command === "string" ? [findShell(session), "-c", command] : command;
  const program = findProgram(name, { ...session, cwd: state.checkout });
  const event = news.code === "OAH_READY" ? "ready" : "needs-you";
  const mask = masker(session.env);
  const [message, next] = [news.message, String(news.next)].map((text) =>
    mask(text).replaceAll("\0", "").slice(0, 4000)
  );
  const result = program && await captureProgram(session, {
    argv: [program, ...args],
    cwd: state.checkout,
    env: {
      ...withoutServiceKeys(session.env, task.settings),
      OAH_TASK: task.name,
      OAH_EVENT: event,
      OAH_CODE: news.code,
      OAH_MESSAGE: message!,
      OAH_NEXT: next!,
    },
    input: `${JSON.stringify({ task: task.name, event, code: news.code, message, next })}\n`,
    totalMs: TIMEOUT_MS,
  });
  if (result && result.ok) return;
  const why = !result
    ? `${name} was not found`
    : result.ended === "timeout"
    ? `it was ended after ${duration(TIMEOUT_MS)}`
    : lastLines(mask(result.stderr), 1)[0] ?? `it ended with ${result.code}`;
  task.notice("OAH_NOTIFY_FAILED", `[notify] command failed: ${why}`);
}
