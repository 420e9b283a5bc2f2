import { checkJev, tierAgents } from "../app/models.ts";
import { BUILT_IN_ENGINES, type Config, parseConfig, readConfig } from "../platform/config.ts";
import { checked } from "../platform/errors.ts";
import { isPrivateProject } from "../platform/git.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { serverChanges, skillChanges } from "./agents.ts";
import { aside, orca } from "./companions.ts";
import type { DoctorFinding } from "./finding.ts";
import { hookProblems, hookStatus } from "./hook_status.ts";
import { hookChanges, uninstallHooks } from "./hooks.ts";
import { keptFromGit } from "./private.ts";
import { laidOut } from "./prose.ts";
import { rulesChanges, rulesWarnings } from "./rules.ts";
import { ownSkillChanges } from "./skills.ts";
import { type InitOption, type Manner, setting } from "./step.ts";
import { unlazy } from "./unlazy.ts";

/** `init --force` replaces a config that does not parse, and `uninstall` must get past one. */
const configOf = async ({ git }: Session): Promise<Config> =>
  (await checked(() => readConfig(git))).value ?? parseConfig(null);

const rules: InitOption = {
  offer: "teach Claude Code and Codex to use oah",
  byDefault: true,
  changes: (session, manner) => [...rulesChanges(session, manner), ...laidOut(session.root, skillChanges())],
  remarks: rulesWarnings,
};

const mcp: InitOption = {
  offer: "give them oah's tools",
  byDefault: true,
  changes: async (session) => serverChanges(session, await configOf(session)),
  insteadOf: {
    ".mcp.json": "claude mcp add --scope local oah -- oah mcp",
  },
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
  offer: "hold agents to a task's paths, and check each push for secrets",
  byDefault: true,
  changes: (session) => hookChanges(session, hookKinds(session)),
  undo: (session, dryRun) => uninstallHooks(session, { dryRun }),
  findings: hookFindings,
};

const agents: InitOption = {
  offer: "a Claude Code subagent for each tier of difficulty",
  byDefault: false,
  unavailable: (context) =>
    findProgram("claude", context) ? null : "Subagents need claude, which is not on PATH.",
  changes: async (session, manner) =>
    laidOut(session.root, await tierAgents(session, await configOf(session), manner?.fresh ? "due" : "kept")),
};

const skills: InitOption = {
  offer: "oah's skills for your own sessions; workers have them anyway",
  byDefault: false,
  changes: (session) => ownSkillChanges(session),
};

const jev: InitOption = {
  offer: "TypeSafe Jev judges each task's difficulty. It is sent the intent, the scope's paths and the " +
    "skills' descriptions, never a file, and needs TYPESAFE_API_KEY",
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
  offer: "[global] update engines and skills once a day, when no task is at work",
  byDefault: false,
  setting: setting(["updates", "after_finish"], true, "tools are updated after the last lease ends"),
};

/** In the order in which they are offered. */
export const STEPS = { rules, mcp, hooks, agents, skills, jev, unlazy, updates, orca, aside };

export type Option = keyof typeof STEPS;
export const OPTIONS = Object.keys(STEPS) as Option[];

/** An option's parts in this project. A private one goes without those in the files that are `leftOut`. */
export async function partsOf(
  session: Session,
  step: InitOption,
  manner: Manner = {},
): Promise<{ changes: SettingsChange[]; leftOut: string[] }> {
  if (!step.changes) return { changes: [], leftOut: [] };
  const isPrivate = manner.isPrivate ?? await isPrivateProject(session.git);
  const changes = await step.changes(session, { ...manner, isPrivate });
  return isPrivate ? await keptFromGit(session, changes) : { changes, leftOut: [] };
}
