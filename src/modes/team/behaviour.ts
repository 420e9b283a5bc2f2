import type { Behaviour } from "../../loop/mode.ts";
import { isUsers } from "../../task/review_state.ts";
import type { TeamFlags } from "./mode.ts";
import { whileTeamWorks } from "./next.ts";
import { laneLines, plannedLines, teamData } from "./view.ts";

const starting = () => import("./start.ts");
const planning = () => import("./plan.ts");

export const behaviour: Behaviour<TeamFlags> = {
  start: async (session, flags) => ({ events: [(await starting()).teamMode(session, flags)] }),
  resume: async (task, flags) => (await starting()).changeTeam(task, flags),
  next: { build: whileTeamWorks },
  planning: {
    brief: async (task) => ({ steps: (await planning()).askForSteps(task) }),
    steps: async (task, plan) => (await planning()).stepsFrom(task, plan),
  },
  // What goes wrong once the steps have joined most likely lies between them.
  async job(task, { state }, job) {
    const { purpose } = job;
    const isDebugging = state.team!.isDone &&
      (purpose.kind === "repair" || (purpose.kind === "fix" && !purpose.findings.every(isUsers)));
    if (!isDebugging) return job;
    return {
      ...job,
      lead: { role: "debugger", text: await (await import("./briefs.ts")).debuggerPrompt(task) },
    };
  },
  view: {
    report: () => import("./report.ts"),
    plan: (
      { state, settings },
      scope,
    ) => [{ after: "Scope", label: "Steps", lines: plannedLines(state, settings, scope) }],
    status: ({ state }, { inFull, isRunning }) => [
      {
        after: "Lease",
        label: "Steps",
        lines: inFull || !state.implemented ? laneLines(state, isRunning) : [],
      },
    ],
    summary: ({ state }) => [{ after: "Change", label: "Steps", lines: laneLines(state) }],
    statusData: (state, isRunning) => ({ team: teamData(state, isRunning) }),
  },
};
