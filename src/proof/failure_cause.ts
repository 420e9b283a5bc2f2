import type { TestResults } from "./results.ts";

export function causeOfFailure(
  output: string,
  _results: TestResults | null,
): "missing" | "build" | "behaviour" {
  if (/is not a function|Cannot find module|does not provide an export/.test(output)) return "missing";
  return /SyntaxError/.test(output) ? "build" : "behaviour";
}
