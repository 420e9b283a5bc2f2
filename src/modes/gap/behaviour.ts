import planTemplate from "../../../templates/briefs/gap-plan.md" with { type: "text" };
import workTemplate from "../../../templates/briefs/gap-work.md" with { type: "text" };
import type { Behaviour } from "../../loop/mode.ts";
import { fill } from "../../platform/text.ts";
import { beforeTheDraft, duringGapSync, gapRule, greenGapStop, untilStanding } from "./next.ts";
import { GAP_GATE, standingIdOf } from "./state.ts";

export const behaviour: Behaviour = {
  next: {
    "sync": duringGapSync,
    "draft": beforeTheDraft,
    "baseline": greenGapStop,
    "build": untilStanding,
  },
  refuses: { gates: gapRule },
  planning: {
    brief({ state }) {
      const { wanted } = state.gap!;
      const given = wanted ? `\n\nThe user has given the first gate's check: ${wanted.check}` : "";
      return { request: fill(planTemplate, { given }).trimEnd() };
    },
  },
  job: (_task, _facts, job) => job.purpose.kind === "build" ? { ...job, text: job.text + workTemplate } : job,
  view: {
    gate(state, { ref }, when) {
      if (ref !== GAP_GATE) return null;
      return when === "planned"
        ? "it must fail without the fix, and stays as a standing gate"
        : `it stays as the standing gate ${standingIdOf(state.name)}`;
    },
  },
};
