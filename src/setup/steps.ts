import { checkJev, tierAgents } from "../app/models.ts";
import { BUILT_IN_ENGINES, type Config, parseConfig, readConfig } from "../platform/config.ts";
import { checked } from "../platform/errors.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import { serverChanges, skillChanges } from "./agents.ts";
import { aside, orca } from "./companions.ts";
import type { DoctorFinding } from "./finding.ts";
import { hookProblems, hookStatus } from "./hook_status.ts";
import { hookChanges, uninstallHooks } from "./hooks.ts";
import { rulesChanges, rulesWarnings } from "./rules.ts";
import { ownSkillChanges } from "./skills.ts";
import { type InitOption, setting } from "./step.ts";
import { unlazy } from "./unlazy.ts";

/** `init --force` replaces a config that does not parse, and `uninstall` must get past one. */
const configOf = async ({ git }: Session): Promise<Config> =>
  (await checked(() => readConfig(git))).value ?? parseConfig(null);

const rules: InitOption = {
  question: "Teach Claude Code and Codex to use oah, with a block in AGENTS.md and a skill?",
  byDefault: true,
  changes: (session, manner) => [...rulesChanges(session, manner?.language), ...skillChanges()],
  remarks: rulesWarnings,
};

const mcp: InitOption = {
  question: "Give them oah's tools over MCP?",
  byDefault: true,
  changes: async (session) => serverChanges(session, await configOf(session)),
};

const hookKinds = (
  session: Session,
) => [...BUILT_IN_ENGINES.filter((name) => findProgram(name, session)), "git"];

async function hookFindings(session: Session): Promise<DoctorFinding[]> {
  const rows = await hookStatus(session, hookKinds(session));
  const need = "recommended";
  const fired = [...Map.groupBy(rows, ({ source }) => source)].map(([source, own]): DoctorFinding => {
    const last = own.flatMap(({ last_fired }) => last_fired ?? []).sort().at(-1);
    const error = own.find(({ error }) => error)?.error;
    const detail = error ? `last failed: ${error}` : last ? `last fired ${last}` : "have not fired yet";
    return { name: `${source} hooks`, need, ok: !error, detail, ...error ? { fix: "oah hooks status" } : {} };
  });
  // What is not installed is on the option's own line.
  const advice = hookProblems(session, rows);
  return [...fired, ...advice.map((detail): DoctorFinding => ({ name: "hooks", need, ok: false, detail }))];
}

const hooks: InitOption = {
  question: "Add hooks that hold agents to a task's paths, and check each push for secrets?",
  byDefault: true,
  changes: (session) => hookChanges(session, hookKinds(session)),
  undo: (session, dryRun) => uninstallHooks(session, { dryRun }),
  findings: hookFindings,
};

const agents: InitOption = {
  question: "Give Claude Code a subagent for each tier of difficulty?",
  byDefault: false,
  unavailable: (context) =>
    findProgram("claude", context) ? null : "Subagents need claude, which is not on PATH.",
  changes: async (session, manner) =>
    tierAgents(session, await configOf(session), manner?.fresh ? "due" : "kept"),
};

const skills: InitOption = {
  question: "Copy oah's skills into the project, for your own sessions? Workers have them anyway.",
  byDefault: false,
  changes: (session) => ownSkillChanges(session),
};

const jev: InitOption = {
  question:
    "Let TypeSafe Jev judge how hard each task is, and order its skills? It is sent the intent, the " +
    "scope's paths and the skills' descriptions, never a file. It needs TYPESAFE_API_KEY.",
  byDefault: false,
  setting: setting(["rerank", "enabled"], true, "TypeSafe Jev judges difficulty"),
  async findings(session) {
    const config = await configOf(session);
    return config.rerank.enabled
      ? [{ ...await checkJev(session, config), name: "jev", need: "optional" }]
      : [];
  },
};

const updates: InitOption = {
  question: "[global] Update the engines and skills in the background, once a day, when no task is at work?",
  byDefault: false,
  setting: setting(["updates", "after_finish"], true, "tools are updated after the last lease ends"),
};

/** In the order in which they are asked. */
export const STEPS = { rules, mcp, hooks, agents, skills, jev, unlazy, updates, orca, aside };

export type Option = keyof typeof STEPS;
export const OPTIONS = Object.keys(STEPS) as Option[];
