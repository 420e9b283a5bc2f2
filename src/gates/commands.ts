// What can be told of a check from its words alone.
import { join } from "pathe";
import type { Gate } from "./ledger.ts";

export const commandWords = (command: string): string[] => command.split(/[\s;&|<>()"'=]+/).filter(Boolean);

/** Each word of a gate's command, as a path. */
export const pathsNamedBy = ({ check }: Gate): string[] =>
  commandWords(check?.command ?? "").map((word) => join(check?.cwd ?? ".", word.replace(/::.*/, "")));

const READER =
  /^[\s!(]*(?:cat|cmp|diff|[ef]?grep|git grep|rg|head|tail|jq|yq|awk|sed|wc|ls|cd|test|\[|\w*sum|oah check)(?:\s|$)/;
const TESTS =
  /(?<![a-z])(?:tests?|specs?|e2e|pytest|unittest|doctest|nextest|ctest|jest|vitest|mocha|tape|ava|bats|rspec|phpunit|tox|nox|make check|(?:mvnw?|gradlew?) (?:verify|check))(?![a-z])/i;

const partsOf = (command: string): string[] =>
  command.replace(/'[^']*'|"[^"]*"/g, (quoted) => quoted.replace(/[;&|]/g, " ")).split(/[;|]+|&&/)
    .filter((part) => part.trim());

/** It looks at files, and runs none. */
export const onlyReads = ({ check }: Gate): boolean =>
  check !== null && partsOf(check.command).every((part) => READER.test(part));

/** Whether something is left out when the command's tests fail. */
export const goesOnAfterTests = (command: string): boolean =>
  command.split("&&").slice(0, -1).some((part) => !READER.test(part) && TESTS.test(part));

export const runsTests = (
  { gate, evidence }: { gate: Gate; evidence: { tests?: unknown } | null },
): boolean =>
  evidence?.tests !== undefined ||
  partsOf(gate.check?.command ?? "").some((part) => !READER.test(part) && TESTS.test(part));

const NOT_THERE =
  /[Nn]o such file|[Cc]an(?:no|')t open|No module named|Cannot find module|Could not find|Missing script|not found/;

/** Whether the output says that the script, module or test file which the command runs does not exist. */
export function lacksScript(command: string, output: string): boolean {
  const complaints = output.split("\n").filter((line) => NOT_THERE.test(line)).map(commandWords);
  return partsOf(command).some((part) => {
    const script = commandWords(part).slice(1).find((word) => !/^-|^run$/.test(word));
    return script !== undefined && !READER.test(part) &&
      complaints.flat().some((word) => `/${word.replace(/[:.]$/, "")}`.endsWith(`/${join(script)}`));
  });
}

export const cannotStart = (
  { check }: Gate,
  run: { isUnstarted?: boolean; output: string; tests?: { passed: number } } | null,
): boolean =>
  Boolean(run?.isUnstarted || (run && !run.tests?.passed && lacksScript(check?.command ?? "", run.output)));
