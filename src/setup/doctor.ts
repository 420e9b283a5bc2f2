import project from "../../deno.json" with { type: "json" };
import { parseLedger } from "../gates/ledger.ts";
import { pinnedUnlazy } from "../gates/unlazy.ts";
import { lookAtBoard } from "../leases/shared/team_board.ts";
import { type Config, parseConfig } from "../platform/config.ts";
import type { Context } from "../platform/context.ts";
import { checked } from "../platform/errors.ts";
import { isPrivateProject } from "../platform/git.ts";
import { CONFIG_FILE, POLICY_FILE, STANDING_FILE } from "../platform/paths.ts";
import { findProgram, findShell, ownFolder } from "../platform/programs.ts";
import { openSession, type Session } from "../platform/repository.ts";
import { readRuleFile } from "../platform/site.ts";
import { count, unique } from "../platform/text.ts";
import { VERSION } from "../platform/version.ts";
import { parsePolicy, type Policy } from "../policy/policy.ts";
import { planChanges } from "./changes.ts";
import { companionFindings } from "./companions.ts";
import { type DoctorFinding, examine, refusedAs } from "./finding.ts";
import { type Option, OPTIONS, partsOf, STEPS } from "./steps.ts";
import { engineFindings, toolFinding } from "./tool_findings.ts";
import { workOnMachine } from "./work.ts";

function evidenceFinding({ evidence: { command } }: Config, { mergePolicy }: Policy): DoctorFinding[] {
  const flows = unique(Object.values(mergePolicy).flatMap(({ browserFlows }) => browserFlows)).join(", ");
  if (!flows) return [];
  const about = { name: "evidence", need: "recommended" } as const;
  return [
    command ? { ...about, ok: true, detail: `${flows}, by: ${command}` } : {
      ...about,
      ok: false,
      detail: `the policy asks for ${flows}, and a run will stop to ask for that`,
      fix: "Set [evidence] command in .oah/config.toml.",
    },
  ];
}

/** Shared leases and browser flows, where the project uses them. */
async function teamFindings(
  session: Session,
  config: Config,
  policy: Policy,
): Promise<DoctorFinding[]> {
  const leases = async () => `shared, ${count((await lookAtBoard(session)).length, "claim")} on the remote`;
  return [
    ...config.leases.shared ? [await examine("leases", "required", leases)] : [],
    ...evidenceFinding(config, policy),
  ];
}

export interface Diagnosis {
  machine: DoctorFinding[];
  /** Null outside a repository. */
  project: DoctorFinding[] | null;
}

function ownFinding(context: Context): DoctorFinding {
  const finding = { name: "oah", need: "recommended", version: VERSION } as const;
  return findProgram("oah", context) ? { ...finding, ok: true, detail: VERSION } : {
    ...finding,
    ok: false,
    detail: `${VERSION}, not on PATH, where hooks and engines look for it`,
    fix: `Add ${ownFolder()} to PATH.`,
  };
}

/** It asks the runtime what it would allow, and connects to nothing. */
function networkFinding(): DoctorFinding {
  const hosts = project.permissions.oah.net;
  const mayReach = (host: string) => Deno.permissions.querySync({ name: "net", host }).state === "granted";
  const isWider = mayReach("any-other-host.invalid");
  const ok = !isWider && hosts.every(mayReach);
  const allowed = isWider ? "any host" : `only ${hosts.filter(mayReach).join(" and ") || "no host"}`;
  return {
    name: "network",
    need: "recommended",
    ok,
    detail: `oah itself may reach ${allowed}`,
    ...(ok ? {} : { fix: "Start oah by its installed command, which sets its permissions." }),
  };
}

async function leaseFindings(place: Context | Session): Promise<DoctorFinding[]> {
  const { value } = await checked(() => workOnMachine(place));
  const fix = "Upgrade no engine until it has finished. It outlasts one upgrade of oah, but not two.";
  return (value ?? []).map((detail) => ({ name: "at work", need: "recommended", ok: false, detail, fix }));
}

/** An option counts as in use once any of its parts is there, also in a clone where `init` never ran. */
async function optionFindings(
  session: Session,
  option: Option,
  isPrivate: boolean,
): Promise<DoctorFinding[]> {
  const step = STEPS[option];
  const { value: planned, problem } = await checked(async () =>
    planChanges(session, (await partsOf(session, step, { isPrivate })).changes)
  );
  const bad = { name: option, need: "recommended", ok: false, fix: `oah init --with-${option}` } as const;
  if (problem) return [refusedAs(option, "recommended", problem)];
  if (planned.length === 0) return step.changes ? [] : await step.findings?.(session) ?? [];
  if (planned.every(({ state }) => state === "missing")) {
    return [{ ...bad, need: "optional", detail: "not set up" }];
  }
  const drift = planned.filter(({ state }) => state !== "current" && state !== "edited")
    .map(({ change, state, problem }) => problem?.message ?? `oah's part of ${change.path} is ${state}`);
  const edited = planned.filter(({ state }) => state === "edited").map(({ change }) => change.path);
  const detail = edited.length > 0 ? `in place, with your own ${edited.join(", ")}` : "in place";
  return [
    drift.length > 0
      ? { ...bad, detail: unique(drift).join("; ") }
      : { name: option, need: bad.need, ok: true, detail },
    ...(await step.remarks?.(session, { isPrivate }) ?? []).map((detail) => ({
      ...bad,
      detail,
      fix: undefined,
    })),
    ...await step.findings?.(session) ?? [],
  ];
}

async function projectFindings(session: Session, config: Config | null): Promise<DoctorFinding[]> {
  const read = (path: string) => readRuleFile(session.git, path);
  const store = await examine("store", "required", () => `intact, ${count(session.store.verify(), "event")}`);
  const isPrivate = await isPrivateProject(session.git);
  const settings = await examine("config", "required", async () => {
    parseConfig(read(CONFIG_FILE));
    parsePolicy(read(POLICY_FILE));
    const gates = await parseLedger(read(STANDING_FILE) ?? "", STANDING_FILE, true);
    return `valid${isPrivate ? " and private" : ""}, with ${count(gates.length, "standing gate")}`;
  });
  if (!settings.ok) return [store, settings];
  if (!config) {
    return [store, { name: "config", need: "recommended", ok: false, detail: "none yet", fix: "oah init" }];
  }
  return [
    store,
    settings,
    ...(config.gates.runner === "unlazy"
      ? [await examine("unlazy", "required", () => pinnedUnlazy(session).then(() => "at its pinned commit"))]
      : []),
    ...await teamFindings(session, config, parsePolicy(read(POLICY_FILE))),
    ...(await Promise.all(OPTIONS.map((option) => optionFindings(session, option, isPrivate)))).flat(),
  ];
}

/** Looks at everything and changes nothing. It works outside a repository, and with a damaged one. */
export async function diagnose(context: Context): Promise<Diagnosis> {
  const { value: session, problem } = await checked(() => openSession(context, { recording: false }));
  const { value: config } = await checked(() => {
    const text = session && readRuleFile(session.git, CONFIG_FILE);
    return text === null ? null : parseConfig(text);
  });
  const here = session ? { ...session, cwd: session.root } : context;
  const machine = await Promise.all([
    ownFinding(context),
    toolFinding(here, "git", "required"),
    context.platform === "windows" ? examine("sh", "required", () => findShell(context)) : [],
    engineFindings(here, config),
    toolFinding(here, "gh", "recommended"),
    networkFinding(),
    leaseFindings(here),
    toolFinding(here, "node", config?.gates.runner === "unlazy" ? "required" : "optional"),
    toolFinding(here, "gitleaks", "optional"),
    companionFindings(here),
  ]);
  const isOutside = problem?.code === "OAH_NOT_A_REPO" || problem?.code === "OAH_GIT_MISSING";
  return {
    machine: machine.flat(),
    project: session
      ? await projectFindings(session, config)
      : isOutside
      ? null
      : [refusedAs("store", "required", problem!)],
  };
}
