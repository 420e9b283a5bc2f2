import { normalize } from "pathe";
import type { Context, Env } from "../platform/context.ts";
import { listSeparator } from "../platform/paths.ts";

/** The user's environment, as oah's children are to get it. */
function readEnvironment(): Env {
  const isWindows = Deno.build.os === "windows";
  // Windows spells it `Path`, and does not care; the rest of oah reads `PATH`.
  const entries = Object.entries(Deno.env.toObject()).map((
    [name, value],
  ) => [isWindows ? name.toUpperCase() : name, value]);
  const { DENO_NODE_SHIM_ACTIVE: hasShim, ...env }: Env = Object.fromEntries(entries);
  if (!hasShim) return env;
  // Where Node is missing, Deno puts itself on PATH under that name. A project's checks must not run on it.
  const separator = listSeparator(Deno.build.os);
  return {
    ...env,
    PATH: (env.PATH ?? "").split(separator).filter((entry) => !entry.endsWith("node_compat_bin")).join(
      separator,
    ),
  };
}

/** What a context takes from this process. */
export function surroundings(): Omit<Context, "signal" | "report"> {
  return { env: readEnvironment(), cwd: normalize(Deno.cwd()), platform: Deno.build.os };
}
