import { normalize } from "pathe";
import type { Context, Env, Platform } from "../../platform/context.ts";
import { listSeparator } from "../../platform/paths.ts";

/** The user's environment, as oah's children are to get it. */
export function environmentFrom(variables: Env, platform: Platform): Env {
  // Windows spells it `Path`, and does not care; the rest of oah reads `PATH`.
  const spelled = (name: string) => platform === "windows" ? name.toUpperCase() : name;
  const entries = Object.entries(variables).map(([name, value]) => [spelled(name), value]);
  const { DENO_NODE_SHIM_ACTIVE: hasShim, ...env }: Env = Object.fromEntries(entries);
  if (!hasShim) return env;
  // Where Node is missing, Deno puts itself on PATH under that name. A project's checks must not run on it.
  const separator = listSeparator(platform);
  return {
    ...env,
    PATH: (env.PATH ?? "").split(separator).filter((entry) => !entry.endsWith("node_compat_bin")).join(
      separator,
    ),
  };
}

/** What a context takes from this process. */
export function surroundings(): Omit<Context, "signal" | "report"> {
  const platform = Deno.build.os;
  return { env: environmentFrom(Deno.env.toObject(), platform), cwd: normalize(Deno.cwd()), platform };
}

/** The signals that stop a command. Deno throws for one that the platform lacks. */
export const interruptSignals = (platform: Platform): Deno.Signal[] =>
  platform === "windows" ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP"];

/** While a pager has the keyboard, a Ctrl-C is meant for that. */
export const keyboard = { isLent: false };
