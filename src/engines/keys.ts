// Each engine gets its own keys and folders, and no other's.
import { basename, join } from "pathe";
import { BUILT_IN_ENGINES, type Config } from "../platform/config.ts";
import type { Context, Env } from "../platform/context.ts";
import { homeFolder } from "../platform/paths.ts";
import { adapterFor, enginesOf } from "./engine.ts";

/** These say nothing of an AI CLI, and folders of such names hold other things. */
const NO_ENGINE =
  /^(config|local|cache|oah|git|gh|ssh|gnupg|env|sh|bash|zsh|fish|node|npm|deno|bun|python[\d.]*)$/;

/** The CLIs that an engine may be: by its name, its program, or a built-in one that its command mentions. */
function namesOf(config: Config, engine: string): string[] {
  if (BUILT_IN_ENGINES.includes(engine)) return [engine];
  const command = config.engines[engine]?.command ?? [];
  const words = [engine, ...command].flatMap((arg) => basename(arg).toLowerCase().split(/[^a-z\d]+/));
  const program = basename(command[0] ?? engine).replace(/\.\w+$/, "");
  return [engine, program, ...BUILT_IN_ENGINES.filter((name) => words.includes(name))]
    .filter((name) => /^\w[\w-]+$/.test(name) && !NO_ENGINE.test(name));
}

function keysOf(config: Config, engine: string, env: Env): string[] {
  return namesOf(config, engine).flatMap((name) =>
    adapterFor(name).keys?.(env) ?? [`${name.toUpperCase().replaceAll("-", "_")}_API_KEY`]
  );
}

/**
 * Claude Code and Codex never get each other's. A command engine may be any AI CLI, so it keeps those of an engine
 * that the project does not use. `[gates] input_env` names what the project's own tests need.
 */
export function withoutOthersKeys(env: Env, config: Config, engine: string): Env {
  const all = [...enginesOf(config), ...BUILT_IN_ENGINES.includes(engine) ? BUILT_IN_ENGINES : []];
  return withoutKeysOf(all, env, config, keysOf(config, engine, env));
}

export const withoutEnginesKeys = (env: Env, config: Config): Env =>
  withoutKeysOf([...enginesOf(config), ...BUILT_IN_ENGINES], env, config, []);

function withoutKeysOf(engines: string[], env: Env, config: Config, own: string[]): Env {
  const foreign = new Set(engines.flatMap((name) => keysOf(config, name, env)))
    .difference(new Set([...own, ...config.gates.input_env]));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !foreign.has(name)));
}

/** Where an engine keeps its sessions and sign-in. A command engine's are found by the usual names. */
export function foldersOf(host: Pick<Context, "env" | "platform">, config: Config, engine: string): string[] {
  const { env } = host;
  const home = homeFolder(env);
  const shelves = [
    env.XDG_CONFIG_HOME || join(home, ".config"),
    env.XDG_DATA_HOME || join(home, ".local/share"),
    env.XDG_STATE_HOME || join(home, ".local/state"),
  ];
  return namesOf(config, engine).flatMap((name) =>
    adapterFor(name).folders?.(host) ?? [join(home, `.${name}`), ...shelves.map((shelf) => join(shelf, name))]
  );
}
