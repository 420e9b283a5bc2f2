import type { Config } from "./config.ts";
import type { Context, Env } from "./context.ts";
import { CONFIG_FILE } from "./paths.ts";
import { checkoutsAround, readRuleFile, realPath } from "./site.ts";

/** oah never reads the second. Users set it for their own download, and no engine has a use for it. */
const SERVICE_KEYS = ["TYPESAFE_API_KEY", "ARTIFICIAL_ANALYSIS_API_KEY"];

/** Loading the config's parser would slow every command, and a config that is invalid elsewhere still names its key. */
const KEY_NAME = /^[^#\r\n]{0,200}\bkey_name["']?\s*=\s*["']+(\w+)/gm;

const without = (env: Env, names: (string | undefined)[]): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));

export function withoutServiceKeys(env: Env, config?: Config, wanted: string[] = []): Env {
  return without(
    env,
    [...SERVICE_KEYS, config?.rerank.typesafe.key_name].filter((name) => !wanted.includes(name!)),
  );
}

function configIn(env: Env, root: string): string | null {
  try {
    return readRuleFile({ cwd: root, env: withoutServiceKeys(env) }, CONFIG_FILE);
  } catch {
    // The command that needs the config says what is wrong with it.
    return null;
  }
}

/** The environment of git, which runs the repository's hooks. `recorded` is a task's copy of the config. */
export function envForGit(env: Env, root: string, recorded: string | null = null): Env {
  const named = [configIn(env, root), recorded].flatMap((text) => [...text?.matchAll(KEY_NAME) ?? []]);
  return without(env, [...SERVICE_KEYS, ...named.map(([, name]) => name)]);
}

/** The same, for a program that a command starts without a session. */
export function envForTools({ cwd, env }: Pick<Context, "cwd" | "env">): Env {
  return envForGit(env, checkoutsAround(realPath(cwd)).next().value?.root ?? cwd);
}
