// What the base's policy asks of a task in a browser, and what has been shown.
import { failureSignature } from "../../gates/signature.ts";
import { sha256 } from "../../platform/text.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Task } from "../../task/task.ts";
import { type Verification, verifyFlows } from "./verify.ts";

export interface Browser extends Verification {
  /** What gets the evidence, if anything is configured. */
  command: string | null;
  /** The last run on this content was of that command. */
  hasRun: boolean;
  /** Why the flows do not hold, one line each. Empty if they do. */
  lacks: string[];
  /** Tells whether two failures are the same one. */
  signature: string;
  expected: Policy["browserEvidence"];
}

/** The base's comes first, as with everything that judges a change. */
export const commandOf = ({ baseSettings, settings }: Task): string | null =>
  baseSettings.evidence.command ?? settings.evidence.command ?? null;

export function lacksOf({ last, verdicts }: Verification): string[] {
  const lacking = verdicts.filter(({ lack }) => lack !== null);
  const isRunAtFault = last && last.outcome !== "passed" && lacking.some(({ flow }) => !flow);
  return isRunAtFault ? last.details : lacking.map(({ name, lack }) => `${name}: ${lack}`);
}

export async function browserFacts(
  task: Task,
  content: string,
  policy: Policy,
  browserFlows: string[],
): Promise<Browser> {
  const verification = await verifyFlows(task.session, content, policy, browserFlows);
  const lacks = lacksOf(verification);
  const signature = await failureSignature("", lacks.join("\n"));
  const command = commandOf(task);
  const hasRun = command !== null && verification.last?.command === await sha256(command);
  return { ...verification, command, hasRun, lacks, signature, expected: policy.browserEvidence };
}
