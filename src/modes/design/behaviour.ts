import type { Behaviour } from "../../loop/mode.ts";
import { assumptionLine, designData, designLines, openQuestions, saidIn } from "./decisions.ts";
import { designedStop, unfinishedDesign, untilClear } from "./next.ts";

const rounds = () => import("./rounds.ts");

export const behaviour: Behaviour = {
  next: { plan: untilClear },
  confirm: designedStop,
  refuses: { accept: unfinishedDesign },
  planning: {
    brief: async (task, tree) => ({ feedback: await (await rounds()).conversationBrief(task, tree) }),
    insteadOfDraft: async (task, tree, plan) => await (await rounds()).roundOf(task, tree, plan),
    afterwards: async (task) => (await rounds()).reportScore(task),
  },
  view: {
    report: () => import("./report.ts"),
    plan: ({ state }) => [{ after: "Questions", label: "Design", lines: designLines(state.design) }],
    status: ({ state }, { inFull }) => [
      { after: "Pull", label: "Design", lines: inFull && state.accepted ? designLines(state.design) : [] },
    ],
    summary: ({ state: { design } }) => [
      { after: "Change", label: "Design", lines: designLines(design) },
      { after: "Change", label: "Assumed", lines: openQuestions(design).map(assumptionLine) },
    ],
    statusData: ({ design }) => ({ design: design && designData(design) }),
    summaryData: ({ state: { design } }) => ({ design: design && designData(design) }),
    log: saidIn,
  },
};
