import { emptyRun, record, type Run } from "./run.ts";

const LINE =
  /^ *--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$|^(ok|FAIL|\?) *\t(\S+)[\t ](\d+\.\d+s.*|\(cached\).*|\[.+\])$/gm;
const OUTCOMES = { PASS: "passed", FAIL: "failed", SKIP: "skipped" } as const;

/** A package's line follows its tests, and a subtest follows its parent. */
export function readGo(text: string): Run[] {
  const run = emptyRun("Go");
  let tests: { word: keyof typeof OUTCOMES; name: string }[] = [];
  let isGo = false;
  const recordTests = (start: string) => {
    const parents = new Set<string>();
    for (const { word, name } of tests) {
      // A name may hold slashes of its own, so each of them may end a parent's name.
      const parts = name.split("/", 8);
      for (let length = 1; length < parts.length; length++) {
        const parent = parts.slice(0, length).join("/");
        parents.add(`PASS ${parent}`).add(`${word} ${parent}`);
      }
    }
    for (const { word, name } of tests) {
      if (!parents.has(`${word} ${name}`)) record(run, OUTCOMES[word], start + name);
    }
    tests = [];
  };
  for (const [, word, name, verdict, pkg = "", rest = ""] of text.matchAll(LINE)) {
    isGo = true;
    if (name) {
      tests.push({ word: word as keyof typeof OUTCOMES, name });
      continue;
    }
    if (verdict === "ok" && tests.length === 0 && !rest.includes("[no tests to run]")) {
      run.passed++;
      run.isUncounted = true;
    }
    if (verdict === "FAIL" && !tests.some((test) => test.word === "FAIL")) {
      record(run, "failed", pkg);
      run.isEnded = false;
    }
    recordTests(`${pkg} > `);
  }
  if (tests.length > 0) run.isEnded = false;
  recordTests("");
  return isGo ? [run] : [];
}
