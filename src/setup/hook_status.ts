import { dirname, join, normalize } from "pathe";
import { parse } from "smol-toml";
import { lastFiring } from "../engines/firings.ts";
import { type HookEvent, trustHash, trustKey } from "../engines/hooks.ts";
import { type Advice, advise, oah } from "../platform/advice.ts";
import { readText } from "../platform/files.ts";
import { homeFolder } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { unique } from "../platform/text.ts";
import { planChanges } from "./changes.ts";
import { engineChange, entryIn, fullPath, type HookEntry } from "./engine_hooks.ts";
import { gitHook } from "./git_hooks.ts";
import { chooseHooks, type Hook } from "./hooks.ts";

export interface HookStatus {
  /** `claude-worker` and `codex-worker` are the hooks that workers get with each call. */
  source: string;
  hook: string;
  state: "installed" | "outdated" | "not installed" | "blocked" | "per call";
  file: string | null;
  /** Why it is blocked, and the way on. */
  problem: string | null;
  /** Codex only. It skips a hook in any state but the first without a word. */
  trust: "trusted" | "project untrusted" | "untrusted" | "modified" | "disabled" | null;
  last_fired: string | null;
  error: string | null;
}

interface CodexConfig {
  projects?: Record<string, { trust_level?: string }>;
  hooks?: { state?: Record<string, { trusted_hash?: string; enabled?: boolean }> };
  features?: { hooks?: boolean };
}

/** One that Codex could not read either trusts nothing. */
function codexConfig({ env }: Session): CodexConfig {
  try {
    return parse(readText(join(env.CODEX_HOME || `${homeFolder(env)}/.codex`, "config.toml")) ?? "");
  } catch {
    return {};
  }
}

async function trustIn(
  config: CodexConfig,
  file: string,
  event: HookEvent,
  entry: HookEntry,
): Promise<HookStatus["trust"]> {
  // On Windows Codex writes its paths with backslashes.
  const at = <T>(table: Record<string, T> | undefined, key: string) =>
    Object.entries(table ?? {}).find(([name]) => normalize(name) === key)?.[1];
  if (at(config.projects, dirname(dirname(file)))?.trust_level !== "trusted") return "project untrusted";
  const state = at(config.hooks?.state, trustKey(file, event, entry.group, entry.index));
  if (state?.enabled === false || config.features?.hooks === false) return "disabled";
  if (!state?.trusted_hash) return "untrusted";
  return state.trusted_hash === await trustHash(event, entry.matcher, entry.hook) ? "trusted" : "modified";
}

const STATES = {
  current: "installed",
  outdated: "outdated",
  missing: "not installed",
  edited: "not installed",
  blocked: "blocked",
} as const;

async function stateOf(session: Session, change: SettingsChange) {
  // Only installing needs to know whether git tracks the file.
  const { state, problem } = (await planChanges(session, [{ ...change, local: false }], true))[0]!;
  return { state: STATES[state], problem: problem?.message ?? null };
}

type Installation = Pick<HookStatus, "state" | "file" | "problem" | "trust">;

async function installationOf(
  session: Session,
  { source, hook }: Hook,
  config: CodexConfig,
): Promise<Installation> {
  if (source === "git") {
    const { path, changes, objection } = await gitHook(session, hook);
    const found = changes.length > 0 ? await stateOf(session, changes.at(-1)!) : null;
    if (found && (!objection || found.state !== "not installed")) {
      return { ...found, file: path, trust: null };
    }
    const problem = `${objection!.message} ${
      objection!.next ?? oah`hooks install ${hook} --force`.after("To go ahead:")
    }`;
    return { state: "blocked", problem, file: path, trust: null };
  }
  const change = engineChange(session, source, hook);
  const entry = entryIn(session, change.path, hook);
  const found = entry?.isMixed
    ? { state: "installed", problem: null } as const
    : await stateOf(session, change);
  const trust = source === "codex" && entry
    ? await trustIn(config, fullPath(session, change.path), hook, entry)
    : null;
  return { ...found, file: change.path, trust };
}

export async function hookStatus(session: Session, kinds?: string[]): Promise<HookStatus[]> {
  const fired = (source: string, hook: string) => {
    const last = lastFiring(session.stateDir, source, hook);
    return { last_fired: last?.at.toISOString() ?? null, error: last?.error ?? null };
  };
  const [hooks, config] = [chooseHooks(kinds), codexConfig(session)];
  const installed = await Promise.all(hooks.map(async (each) => (
    { ...each, ...await installationOf(session, each, config), ...fired(each.source, each.hook) }
  )));
  const perCall = hooks.map(({ source, hook }): HookStatus => ({
    source: `${source}-worker`,
    hook,
    state: "per call",
    file: null,
    problem: null,
    trust: null,
    ...fired(`${source}-worker`, hook),
  }));
  return [...installed, ...perCall.filter(({ last_fired }) => last_fired)];
}

/** What keeps installed hooks from working, as steps for the user. */
export function hookProblems(session: Session, hooks: HookStatus[]): string[] {
  const isUntrusted = hooks.some(({ trust }) => trust && trust !== "trusted");
  const needsPath = hooks.some(({ source, file, hook }) =>
    source !== "git" && file && entryIn(session, file, hook as HookEvent)?.hook.command === "oah hook"
  );
  return [
    ...unique(hooks.flatMap(({ problem }) => problem ?? [])),
    ...needsPath && !findProgram("oah", session) ? ["Put oah on PATH: the hooks start it by name."] : [],
    ...isUntrusted
      ? [
        "Codex skips hooks that you have not trusted. Start codex here, trust the project, and review them with /hooks.",
      ]
      : [],
  ];
}

export function hookAdvice(session: Session, hooks: HookStatus[]): Advice | undefined {
  const lacking = hooks.filter(({ state }) => state === "not installed" || state === "outdated");
  const install = lacking.length > 0 && oah`hooks install ${unique(lacking.map(({ source }) => source))}`;
  return advise(install, ...hookProblems(session, hooks));
}
