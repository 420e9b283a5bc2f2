// Tests that fail on the base, and that the user has accepted as known for this repository.
import { Store } from "../platform/store.ts";
import type { Outcome } from "../task/events.ts";
import type { TestResults } from "./results.ts";

interface KnownFailures {
  type: "known-failures";
  tests: string[];
}

type Run = { outcome: Outcome; tests?: TestResults };

const KEY = "tests";

const knownIn = (store: Store): string[] => store.latest<KnownFailures>("known-failures", KEY)?.tests ?? [];

/** The tests by which a check failed, or null where it may have failed by anything else. */
export const failuresOf = ({ outcome, tests }: Run): string[] | null =>
  outcome === "failed" && tests?.isComplete && tests.failures.length > 0 ? tests.failures : null;

/** Tests may share a name, so each of `others` takes away only one. */
export function without(names: string[], others: string[]): string[] {
  const left = Map.groupBy(others, (name) => name);
  return names.filter((name) => left.get(name)?.pop() === undefined);
}

/** Whether the run would show any other failure beside its own. */
export const canBeKnown = (run: Run): boolean => failuresOf(run) !== null && !run.tests!.mayHideMore;

export const failsAsKnown = (store: Store, run: Run): boolean =>
  canBeKnown(run) && without(failuresOf(run)!, knownIn(store)).length === 0;

function keepAsKnown(store: Store, tests: string[]): void {
  store.append({ type: "known-failures", tests } satisfies KnownFailures, { key: KEY });
}

export function addKnown(store: Store, run: Run): void {
  const known = knownIn(store);
  keepAsKnown(store, [...known, ...without(failuresOf(run) ?? [], known)]);
}

/** A known test that passes on a base has been mended, and from then on must pass. `runs` are of all standing gates. */
export function forgetMended(store: Store, runs: Run[]): void {
  if (runs.some((run) => run.outcome !== "passed" && !failuresOf(run))) return;
  const known = knownIn(store);
  const mended = without(known, runs.flatMap((run) => failuresOf(run) ?? []));
  if (mended.length > 0) keepAsKnown(store, without(known, mended));
}
