import { messageOf } from "../platform/errors.ts";

const MAX_PATTERN_LENGTH = 1000;
export const MATCH_TIMEOUT_MS = 1000;

/** `/source/flags` is a regular expression; anything else is plain text. */
export function patternOf(expect: string): RegExp | null {
  const [, source, flags] = /^\/(.+)\/([dgimsuvy]*)$/.exec(expect) ?? [];
  return source ? new RegExp(source, flags) : null;
}

export function expectationProblem(expect: string): string | null {
  try {
    return patternOf(expect) && expect.length > MAX_PATTERN_LENGTH
      ? `is longer than ${MAX_PATTERN_LENGTH} characters`
      : null;
  } catch (error) {
    return `is not a regular expression (${messageOf(error)})`;
  }
}

/** Null when the pattern backtracks for too long to give an answer. */
export async function testPattern(pattern: RegExp, text: string): Promise<boolean | null> {
  const { runInNewContext } = await import("node:vm");
  try {
    return runInNewContext("pattern.test(text)", { pattern, text }, { timeout: MATCH_TIMEOUT_MS });
  } catch {
    return null;
  }
}

export async function meetsExpectation(expect: string, output: string): Promise<boolean | null> {
  const pattern = patternOf(expect);
  return pattern ? await testPattern(pattern, output) : output.includes(expect);
}
