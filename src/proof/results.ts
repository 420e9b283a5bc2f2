export interface TestResults {
  runner: string;
  passed: number;
  failed: number;
  skipped: number;
  failures: string[];
  skips: string[];
  isComplete: boolean;
}

export function readResults(output: string, _root: string, _reports: string[] = []): TestResults | null {
  const count = (word: string) => Number(output.match(RegExp(`^[#ℹ] ${word} +(\\d+)$`, "m"))?.[1] ?? 0);
  if (!/^[#ℹ] tests \d+$/m.test(output)) return null;
  const [passed, failed, skipped] = [count("pass"), count("fail"), count("skipped") + count("todo")];
  const failures = Array.from(output.matchAll(/^not ok \d+ (?:- )?(.*)/gm), (match) => match[1]!);
  return {
    runner: "TAP",
    passed,
    failed,
    skipped,
    failures,
    skips: [],
    isComplete: failures.length === failed,
  };
}
