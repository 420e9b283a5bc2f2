import type { BareFacts, Facts } from "../../loop/facts.ts";
import type { Behaviour } from "../../loop/mode.ts";
import type { Section } from "../../loop/screen.ts";
import { demandsOf, parsePolicy } from "../../policy/policy.ts";
import { flowsRule, untilFlowsPass } from "./next.ts";
import { flowData, flowLine } from "./view.ts";

const shown = (facts: Facts | BareFacts): Section[] => [
  {
    after: "Gates",
    label: "Browser",
    lines: (facts.snapshot && facts.browser?.verdicts.map(flowLine)) || [],
  },
];

export const behaviour: Behaviour = {
  async observe(task, { content, changes }) {
    const policy = parsePolicy(task.state.rules.policy);
    const { browserFlows } = demandsOf(policy, changes.map(({ path }) => path));
    return browserFlows.length === 0
      ? {}
      : { browser: await (await import("./facts.ts")).browserFacts(task, content, policy, browserFlows) };
  },
  next: { verify: untilFlowsPass, finish: flowsRule },
  view: {
    report: () => import("./report.ts"),
    status: (facts, { inFull }) => inFull ? shown(facts) : [],
    summary: shown,
    summaryData: ({ browser }) => ({ browser_flows: browser?.verdicts.map(flowData) }),
  },
};
