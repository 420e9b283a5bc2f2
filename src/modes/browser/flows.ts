// What browser evidence is, and when it is enough. Local landing and CI both judge by `judgeFlows`.
import type { Policy } from "../../policy/policy.ts";

export interface Artifact {
  name: string;
  sha256: string;
  /** Where the tests wrote it. Null for one that the report itself held. */
  source: string | null;
}

/** What a passed run says of one flow. */
export interface Flow<A = Artifact> {
  name: string;
  entrypoint: string;
  /** Null for a visitor who is not signed in. */
  account: string | null;
  assertions: string[];
  artifacts: A[];
}

/** As much of a flow as a receipt carries. */
interface Stated extends Pick<Flow, "name" | "entrypoint" | "account"> {
  assertions: number;
  artifacts: unknown[];
}

export interface FlowVerdict {
  name: string;
  /** Why it does not count, or null if it does. */
  lack: string | null;
}

export const stated = <A>(flow: Flow<A>): Stated => ({ ...flow, assertions: flow.assertions.length });

function expectationOf({ browserEvidence }: Policy, name: string): Policy["browserEvidence"][string] {
  return Object.hasOwn(browserEvidence, name) ? browserEvidence[name]! : {};
}

function lackOf(flow: Stated | undefined, policy: Policy): string | null {
  if (!flow) return "no test of this flow ran";
  const { entrypoint, account } = expectationOf(policy, flow.name);
  if (!flow.entrypoint) return "it names no entry point";
  if (entrypoint !== undefined && flow.entrypoint !== entrypoint) {
    return `it starts at ${flow.entrypoint}, and the policy wants ${entrypoint}`;
  }
  if (account !== undefined && flow.account !== account) {
    return `it ran as ${flow.account ?? "no account"}, and the policy wants ${account ?? "no account"}`;
  }
  if (flow.assertions === 0) return "it asserts nothing, and a screenshot alone is no evidence";
  return flow.artifacts.length === 0 ? "it has no artifact, such as a screenshot or a trace" : null;
}

/** `shown` are the flows that passed on the very content that is judged. */
export function judgeFlows(policy: Policy, wanted: string[], shown: Stated[]): FlowVerdict[] {
  return wanted.map((name) => ({ name, lack: lackOf(shown.find((flow) => flow.name === name), policy) }));
}

export const namesThatHold = (verdicts: FlowVerdict[]): string[] =>
  verdicts.filter(({ lack }) => lack === null).map(({ name }) => name);
