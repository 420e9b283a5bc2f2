import type { Behaviour } from "../../loop/mode.ts";
import type { EvolveFlags } from "./mode.ts";
import { evolving, WRITE_SPEC } from "./next.ts";
import { evolvingFor, evolvingFrom } from "./start.ts";
import { evolutionData, evolutionLines, mayEvolve } from "./view.ts";

export const behaviour: Behaviour<EvolveFlags> = {
  start: (_, flags) => ({ events: evolvingFrom(flags) }),
  resume: (task, flags) => task.record(...evolvingFor(task.state, flags)),
  next: { draft: ({ state }) => state.evolution!.unwritten && WRITE_SPEC },
  insteadOf: evolving,
  job: async (_, facts, job) =>
    job.purpose.kind === "build" ? (await import("./perform.ts")).generationJob(facts) ?? job : job,
  view: {
    report: () => import("./report.ts"),
    plan: ({ state }) => [{ after: "Checks", label: "Evolves", lines: mayEvolve(state) }],
    status({ state }, { inFull, stop }) {
      // The mode's own stops list the generations themselves.
      const isListed = stop?.code.startsWith("OAH_EVOLVE_");
      return [{
        after: "Pull",
        label: "Evolution",
        lines: evolutionLines(state).slice(0, inFull && !isListed ? undefined : 1),
      }];
    },
    summary: ({ state }) => [{ after: "Change", label: "Evolution", lines: evolutionLines(state) }],
    summaryData: ({ state }) => evolutionData(state),
  },
};
