import plannerNote from "../../../templates/briefs/plan-experiments.md" with { type: "text" };
import type { Behaviour } from "../../loop/mode.ts";
import { fill } from "../../platform/text.ts";
import type { OptimizeFlags } from "./mode.ts";
import { measureRule, untilJudged, untilMeasured, whileExperimenting } from "./next.ts";
import { aimLines, measuredLines } from "./view.ts";

export const behaviour: Behaviour<OptimizeFlags> = {
  async start({ cwd }, flags) {
    const { aimFrom, requestFor } = await import("./start.ts");
    const aim = aimFrom(flags, cwd);
    return { events: [{ type: "aimed", aim }], request: requestFor(aim), commands: [aim.command] };
  },
  resume: async (task, { tries }) => (await import("./start.ts")).setTries(task, tries!),
  next: { unsettled: untilJudged, build: whileExperimenting, verify: untilMeasured },
  refuses: { finish: measureRule },
  planning: {
    brief({ state }) {
      const { command, better } = state.experiments!.aim;
      const kinds = "`kind` is `keeps` for every gate: each must pass today, and keep passing.";
      return { request: fill(plannerNote, { command, better }), kinds };
    },
  },
  view: {
    report: () => import("./report.ts"),
    plan: ({ state }, scope) => [{ after: "Scope", label: "Measure", lines: aimLines(state, scope) }],
    summary: ({ state }) => [{ after: "Written by", label: "Measured", lines: measuredLines(state) }],
    summaryData: ({ state: { experiments } }) => (
      { experiments: { attempts: experiments!.attempts, result: experiments!.result } }
    ),
  },
};
