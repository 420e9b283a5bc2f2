// Browser evidence on its way to CI and to teammates.
import type { Facts } from "../../loop/facts.ts";
import type { Session } from "../../platform/repository.ts";
import { unique } from "../../platform/text.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Receipt } from "../../receipts/receipt.ts";
import { judgeFlows, namesThatHold } from "./flows.ts";
import { verifyFlows } from "./verify.ts";

/** The flows that hold for the task's content. What the policy itself spells out needs no cleaning. */
export function flowsForReceipt(
  { browser, content }: Facts,
  clean: (text: string) => string,
): Receipt["flows"] {
  return (browser?.verdicts ?? []).flatMap(({ name, lack, flow }) => {
    if (lack !== null || !flow) return [];
    const expected = Object.hasOwn(browser!.expected, name) ? browser!.expected[name]! : {};
    return {
      name,
      content,
      entrypoint: expected.entrypoint ?? clean(flow.entrypoint),
      account: expected.account ?? (flow.account && clean(flow.account)),
      assertions: flow.assertions.length,
      artifacts: flow.artifacts.map(({ name, sha256 }) => ({ name: clean(name), sha256 })),
    };
  });
}

/**
 * Those of `wanted` that hold for a commit's content. Evidence that this clone has recorded, as a CI job can, outranks
 * the author's word in the receipt.
 */
export async function flowsOfCommit(
  session: Session,
  { content, policy, wanted }: { content: string; policy: Policy; wanted: string[] },
  receipt: Pick<Receipt, "flows"> | null,
): Promise<string[]> {
  const { last, verdicts } = await verifyFlows(session, content, policy, wanted);
  const stated = last?.outcome === "failed"
    ? []
    : receipt?.flows.filter((flow) => flow.content === content) ?? [];
  const unseen = verdicts.filter(({ flow }) => !flow).map(({ name }) => name);
  return unique(namesThatHold([...verdicts, ...judgeFlows(policy, unseen, stated)]));
}
