// Chooses the gates: CI's checks first, and for each package that CI leaves out, its task runner's or its manifest's.
import { type Job, WHY } from "./base/step.ts";
import { isAside, type Tree } from "./base/tree.ts";
import { type Candidate, candidatesIn } from "./candidates.ts";
import { githubJobs } from "./ci/github.ts";
import { gitlabJobs } from "./ci/gitlab.ts";
import type { Coverage } from "./coverage.ts";
import { checkNamesAmong, type Package } from "./packages/package.ts";
import { readerOf } from "./follow.ts";
import { bookIn } from "./runners/recipes.ts";

/** Jobs that run the checks in a special way. They count only for what no ordinary job checks. */
const SPECIAL =
  /cover|codecov|sonar|msrv|minim|nightly|sanitiz|[atm]san|wasm|cross|compat|legacy|smoke|release|publish|deploy/i;
/** Jobs that are not about the change's code, or take far too long for every task. */
const BESIDE =
  /(?<!and[-_ ])(?<![a-z])(bench(marks?)?|perf(ormance)?|fuzz(ing)?|miri|valgrind|mutation|codeql|downstream|ecosystem|e2e|docs|pages|website|examples?)(?![a-z]|[-_ ]and)/i;
/** The same tests would lack these if they came from another source. */
const LACKS: (string | undefined)[] = [WHY.services, WHY.secret];
const MAX_GATES = 24;
const MAX_PASSED_OVER = 100;

function ciJobs(tree: Tree): Job[] {
  const seen = new Set<string>();
  const jobs = [...githubJobs(tree), ...gitlabJobs(tree)].map(({ name, steps }) => ({
    name,
    steps: BESIDE.test(name) ? steps.map((step) => ({ ...step, barred: step.barred ?? WHY.beside })) : steps,
  }));
  return jobs.filter(({ steps }) => {
    const key = JSON.stringify(steps);
    return !seen.has(key) && seen.add(key);
  });
}

/** What each folder offers by itself, in the order in which it counts. */
function ownJobs(tree: Tree, packages: Package[]): Job[] {
  const byFolder = Map.groupBy(packages, ({ folder }) => folder);
  return [...new Set([".", ...byFolder.keys()])].flatMap((folder) => {
    const jobs = (source: string, lines: string[]) =>
      lines.map((script): Job => ({ name: "", steps: [{ script, source, folder, env: {} }] }));
    const here = byFolder.get(folder) ?? [];
    return [
      ...here.flatMap(({ manifest, scripts }) => jobs(manifest, scripts)),
      ...(["make", "just"] as const).flatMap((program) => {
        const book = isAside(folder) ? null : bookIn(tree, program, folder);
        const names = checkNamesAmong([...book?.recipes.keys() ?? []]);
        return jobs(book?.source ?? "", names.map((name) => `${program} ${name}`));
      }),
      ...here.flatMap(({ manifest, checks }) => jobs(manifest, checks)),
    ];
  });
}

export function choose(
  tree: Tree,
  packages: Package[],
  coverage: Coverage,
): Record<"gates" | "passedOver", Candidate[]> {
  let gates: Candidate[] = [];
  const passedOver: Candidate[] = [];
  /** Each kind of check that a gate gives, with its place. */
  const covered = new Set<string>();

  const isAmong = (some: Candidate[], { programs }: Candidate) =>
    programs.length > 0 &&
    programs.every((program) =>
      some.some((other) => other.programs.some((each) => coverage.repeats(each, program)))
    );
  /** Whether a package of the candidate's lacks its kind of check. */
  const isNew = ({ programs, kind }: Candidate, among: Set<string>, wanted = kind) =>
    programs.some((program) =>
      program.role === kind && !coverage.placesOver(program).some((place) => among.has(`${wanted} ${place}`))
    );

  function offer(candidate: Candidate): void {
    if (!candidate.why && isAmong(gates, candidate)) return;
    const why = candidate.why ?? (gates.length >= MAX_GATES ? WHY.tooMany : undefined);
    if (why) {
      if (candidate.kind !== "build" && passedOver.length < MAX_PASSED_OVER) {
        passedOver.push({ ...candidate, why });
      }
      return;
    }
    gates = [...gates.filter((gate) => !isAmong([candidate], gate)), candidate];
    for (const program of candidate.programs) covered.add(`${program.role} ${coverage.placeOf(program)}`);
  }

  const [jobs, readCi, readOwn] = [ciJobs(tree), readerOf(tree), readerOf(tree)];
  const [ordinary = [], special = []] = [false, true].map((isSpecial) =>
    jobs.filter(({ name }) => SPECIAL.test(name) === isSpecial).flatMap((job) =>
      candidatesIn(job, readCi, tree)
    )
  );
  for (const each of ordinary) if (each.kind !== "build") offer(each);
  for (const each of special) if (each.kind !== "build" && isNew(each, covered)) offer(each);

  const byCi = new Set(covered);
  const hasOtherLint = passedOver.some(({ reading }) =>
    /^(pre-commit|prek|nox|hatch)$/.test(reading.words[0]!)
  );
  const refused = passedOver.filter(({ kind, why }) =>
    LACKS.includes(why) || (kind !== "test" && (why === WHY.unheeded || why === WHY.toolchain))
  );
  for (const job of ownJobs(tree, packages)) {
    const found = candidatesIn(job, readOwn, tree).filter((each) =>
      each.kind !== "build" && !isAmong(refused, each) && (each.programs.length === 0 || isNew(each, covered))
    );
    for (const each of found) {
      const isEmpty = each.programs.every(({ words }) => words[0] === "true");
      // Where CI tests a package, a check that it leaves out may well be red.
      const isLeftOut = !hasOtherLint && !isNew(each, byCi, "test");
      offer({ ...each, why: each.why ?? (isEmpty ? WHY.nothing : isLeftOut ? WHY.notInCi : undefined) });
    }
  }
  // Where nothing tests a package, that it builds is the best that CI knows.
  const building = ordinary.filter(({ kind }) => kind === "build");
  const runFirst = new Set([...gates, ...building.filter(({ why }) => !why)].flatMap(({ builds }) => builds));
  for (const each of building.filter(({ reading }) => !runFirst.has(reading))) {
    if (isNew(each, covered) && isNew(each, covered, "test")) offer(each);
  }
  const isMissed = (each: Candidate) =>
    !isAmong(gates, each) && !(each.reading.isGuess && each.reading.command.isInner);
  return { gates, passedOver: passedOver.filter(isMissed) };
}
