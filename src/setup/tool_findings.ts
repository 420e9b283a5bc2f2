import { barrierOf } from "../engines/barrier.ts";
import { BILLING_VARIABLES } from "../engines/billing.ts";
import { SIGN_IN } from "../engines/call_refusal.ts";
import { codexConfig } from "../engines/codex_settings.ts";
import { enginesOf, findEngine } from "../engines/engine.ts";
import { BUILT_IN_ENGINES, type Config, parseConfig } from "../platform/config.ts";
import type { Context } from "../platform/context.ts";
import { checked } from "../platform/errors.ts";
import type { Captured } from "../platform/process.ts";
import { findProgram } from "../platform/programs.ts";
import { lastLines } from "../platform/text.ts";
import { type DoctorFinding, examine, type Need } from "./finding.ts";
import { installLine, type Prerequisite, probe, TOOLS, versionIn } from "./tools.ts";

type ToolName = keyof typeof TOOLS;
const OLDEST: Partial<Record<ToolName, string>> = { git: "2.31", node: "16" };

export function whyFailed({ ended, code, stderr }: Captured): string {
  const said = lastLines(stderr, 1)[0];
  return (ended === "timeout" ? "no answer in time" : `exit ${code}`) + (said ? `: ${said}` : "");
}

export async function toolFinding(
  context: Context,
  name: ToolName,
  need: Need,
  argv = [findProgram(name, context)].filter((path) => path !== null),
): Promise<DoctorFinding> {
  const { purpose, page, ways }: Prerequisite = TOOLS[name];
  const install = installLine(ways, context) ?? undefined;
  const bad = { name, need, ok: false, fix: install ?? `Install it from ${page}` };
  if (argv.length === 0) return { ...bad, detail: `not found; ${purpose}`, install };
  const result = await probe(context, [...argv, "--version"]);
  if (!result.ok) return { ...bad, detail: `${argv[0]} does not start (${whyFailed(result)})` };
  const [version, oldest] = [versionIn(result) ?? undefined, OLDEST[name]];
  return version && oldest && version.localeCompare(oldest, "en", { numeric: true }) < 0
    ? { ...bad, version, detail: `${version} is too old; oah needs ${oldest} or later` }
    : { name, need, ok: true, version, detail: version ?? "version unknown" };
}

/** Codex says "Not logged in" although it works with a key in a variable, or with a provider of the user's. */
function codexBypass({ env }: Context): string | null {
  if (env.CODEX_API_KEY) return "CODEX_API_KEY";
  // Below a table's header, the key belongs to a profile that may not be in use.
  const top = codexConfig(env).split(/^[ \t]*\[/m)[0]!;
  return /^[ \t]*model_provider\s*=\s*["'](?!openai["'])/m.test(top) ? "its model_provider" : null;
}

/** Only the exit code is read. The output may name an account or part of a key. */
async function signInFinding(
  context: Context,
  name: string,
  need: Need,
  argv: string[],
): Promise<DoctorFinding> {
  const words = name === "claude" ? ["auth", "status"] : ["login", "status"];
  const { ok, ended, code } = await probe(context, [...argv, ...words]);
  const finding = { name: `${name} sign-in`, need, ok };
  if (ok) {
    const billed = BILLING_VARIABLES[name]!.filter((variable) => context.env[variable]);
    const warning = billed.length > 0 ? `; ${billed.join(" and ")} may decide who is billed` : "";
    return { ...finding, detail: `signed in${warning}` };
  }
  if (ended !== "exited" || code !== 1) {
    const command = [name, ...words].join(" ");
    return { ...finding, need: "recommended", detail: `unknown: ${command} gave no answer`, fix: command };
  }
  const bypass = name === "codex" && codexBypass(context);
  return bypass
    ? { ...finding, ok: true, detail: `none, but it uses ${bypass}, which was not tried` }
    : { ...finding, detail: "not signed in", fix: SIGN_IN[name] };
}

async function engineFinding(
  context: Context,
  config: Config,
  name: string,
  need: Need,
): Promise<DoctorFinding[]> {
  const { value: engine, problem } = await checked(() => findEngine(config, name, context));
  const isOwn = name === "claude" || name === "codex";
  // A command engine is not started, since any start of it may be a call that costs money.
  if (!isOwn || (problem && config.engines[name]?.command)) {
    return [await examine(name, need, () => `${findEngine(config, name, context).argv[0]}, not started`)];
  }
  const started = await toolFinding(context, name, need, engine?.argv ?? []);
  return started.ok ? [started, await signInFinding(context, name, need, engine!.argv)] : [started];
}

/** One finding for each barrier in use, or for each lack of one, with the engines that it concerns. */
async function barrierFindings(
  context: Context,
  config: Config,
  names: readonly string[],
): Promise<DoctorFinding[]> {
  const found = await Promise.all(names.map(async (name) => {
    const { value: engine } = await checked(() => findEngine(config, name, context));
    return engine ? [{ ...await barrierOf(context, engine), engine: name }] : [];
  }));
  return [...Map.groupBy(found.flat(), ({ name, gap }) => name ?? gap!.why).values()].map((group) => {
    const { name, gap, doubt } = group[0]!;
    const engines = group.map(({ engine }) => engine).join(", ");
    const finding = { name: "write barrier", need: "recommended", ok: false } as const;
    if (config.worktree.writable.includes("/")) {
      return {
        ...finding,
        need: "optional",
        detail: `none for ${engines}, since [worktree] writable opens /`,
      };
    }
    if (gap) return { ...finding, detail: `none for ${engines}: ${gap.why}`, fix: gap.fix };
    if (doubt) {
      return { ...finding, detail: `unknown for ${engines}: ${doubt}`, fix: "codex sandbox -- true" };
    }
    return { ...finding, ok: true, detail: `${engines} in ${name}` };
  });
}

/** With a config, the engines of its stages are required. Without one, those that `init` would choose. */
export async function engineFindings(context: Context, config: Config | null): Promise<DoctorFinding[]> {
  const names = config ? enginesOf(config) : BUILT_IN_ENGINES;
  const settings = config ?? parseConfig(null);
  const engines = await Promise.all([
    ...names.map((name) => engineFinding(context, settings, name, "required")),
    barrierFindings(context, settings, names),
  ]);
  const isMissing = (name: string) => !findProgram(name, context);
  const spare = config || names.every(isMissing) ? [] : names.filter(isMissing);
  return engines.flat().map((each) => spare.includes(each.name) ? { ...each, need: "recommended" } : each);
}
