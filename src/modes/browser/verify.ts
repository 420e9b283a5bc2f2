// The evidence that a clone holds for one content.
import type { Session } from "../../platform/repository.ts";
import type { Recorded } from "../../platform/store.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Outcome } from "../../task/events.ts";
import { alteration } from "./artifacts.ts";
import { type Flow, type FlowVerdict, judgeFlows, stated } from "./flows.ts";

/** How many runs on one content may add up. */
const MAX_RUNS = 50;

/** One run of the browser tests. It belongs to no task, and is stored under the content that it ran on. */
export interface BrowserRun {
  type: "browser-run";
  outcome: Outcome;
  /** Why it did not pass. */
  details: string[];
  /** The end of the command's output. */
  output: string;
  /** The command's digest, since its words may hold a key. Null for a report that the user handed in. */
  command: string | null;
  ms: number;
  flows: Flow[];
  tree: string;
}

export interface Verified extends FlowVerdict {
  flow: Flow | null;
  /** It was recorded as good, and an artifact has changed since. */
  isAltered: boolean;
}

export interface Verification {
  last: Recorded<BrowserRun> | null;
  verdicts: Verified[];
}

/** Runs add up, the newest word on each flow counting. A run that failed voids those before it. */
function standingFlows(runs: BrowserRun[]): Flow[] {
  const failed = runs.findIndex(({ outcome }) => outcome === "failed");
  return runs.slice(0, failed < 0 ? undefined : failed).flatMap(({ flows }) => flows);
}

/** Without `wanted`, every flow that has been recorded for the content. */
export async function verifyFlows(
  { store, stateDir }: Pick<Session, "store" | "stateDir">,
  content: string,
  policy: Policy,
  wanted?: string[],
): Promise<Verification> {
  const runs = store.newest<BrowserRun>("browser-run", content, MAX_RUNS);
  const [last = null] = runs;
  const flows = standingFlows(runs);
  const unshown = !last ? "no evidence for these files" : last.outcome === "passed" ? null : last.details[0];
  const verdicts: Verified[] = [];
  const names = wanted ?? [...new Set(flows.map(({ name }) => name))];
  for (const { name, lack } of judgeFlows(policy, names, flows.map(stated))) {
    const flow = flows.find((each) => each.name === name) ?? null;
    let altered: string | null = null;
    for (const artifact of lack === null ? flow!.artifacts : []) {
      altered ??= await alteration(stateDir, content, artifact);
    }
    verdicts.push({
      name,
      flow,
      isAltered: altered !== null,
      lack: altered ?? (flow ? lack : unshown ?? lack),
    });
  }
  return { last, verdicts };
}
