import { basename, dirname, isAbsolute, normalize, resolve } from "pathe";
import { checkoutsOf } from "../platform/checkouts.ts";
import type { Env, Platform } from "../platform/context.ts";
import { exists, ifReadable, readText } from "../platform/files.ts";
import { memo } from "../platform/memo.ts";
import { nestOf } from "../platform/layout.ts";
import { isWithin, listSeparator } from "../platform/paths.ts";
import { ownFolder } from "../platform/programs.ts";
import { withoutServiceKeys } from "../platform/service_keys.ts";
import { gitFolder } from "../platform/snapshot.ts";
import { unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import {
  activePython,
  editableRoots,
  globalSites,
  isLayerInUse,
  isVirtualenv,
  layerOf,
  programsIn,
  sitesUnder,
  withoutActivation,
} from "./python.ts";
import { asForEveryone } from "./shell_variables.ts";
import { withToolVersions } from "./tool_versions.ts";

interface Checkouts {
  worktree: string;
  others: string[];
}

/** The same place in this worktree, for a path that points into another checkout. */
export function twinOf(entry: string, { worktree, others }: Checkouts): string | null {
  if (!isAbsolute(entry)) return null;
  // The longest first, since one checkout may sit inside another.
  const checkouts = [worktree, ...others].sort((a, b) => b.length - a.length);
  const holderOf = (path: string) => checkouts.find((checkout) => isWithin(checkout, path));
  // git names a checkout by its real path, but the user's shell may have reached it through a link.
  const path = normalize(
    holderOf(normalize(entry)) ? entry : ifReadable(() => Deno.realPathSync(entry)) ?? entry,
  );
  const holder = holderOf(path);
  return holder === undefined || holder === worktree ? null : worktree + path.slice(holder.length);
}

/** Variables that name the folder which packages are installed into. */
const INSTALL_PATHS =
  `UV_PROJECT_ENVIRONMENT BUNDLE_PATH BUNDLE_BIN COMPOSER_VENDOR_DIR COMPOSER_BIN_DIR MIX_DEPS_PATH MIX_BUILD_PATH
  MIX_BUILD_ROOT`.split(/\s+/);
/** Variables that tell a tool where code is: one place, or a list of them. */
const SINGLE_PATHS =
  `GOWORK BUNDLE_GEMFILE VIRTUAL_ENV UV_PROJECT UV_PROJECT_ENVIRONMENT PIPENV_PIPFILE PDM_PROJECT PIXI_PROJECT_MANIFEST
  MISE_PROJECT_ROOT INIT_CWD npm_config_local_prefix`.split(/\s+/);
const CODE_PATHS = [
  ...`PATH PYTHONPATH MYPYPATH NODE_PATH RUBYLIB PERL5LIB CLASSPATH GOPATH CPATH LIBRARY_PATH LD_LIBRARY_PATH
  DYLD_LIBRARY_PATH PKG_CONFIG_PATH`.split(/\s+/),
  ...SINGLE_PATHS,
];

/** Where direnv and its like keep tools in a checkout. Any other folder may hold a build of the checkout's own code. */
const holdsTools = (path: string): boolean =>
  /\/(?:\.[^/]+|tools?|toolchains?|sdks?)(?:\/|$)/.test(path) &&
  !/^\/(?:[^.][^/]*\/)*(?:node_modules|dist|target|\.?build|\.?out(?:put)?|\.stack-work)(?:\/|$)/.test(path);

/** fnm turns this link whenever the user's shell enters another project, also while a task runs. */
const pinned = memo((entry) =>
  entry.includes("fnm_multishells") ? ifReadable(() => Deno.realPathSync(entry)) ?? entry : entry
);

/** Makes programs and imports resolve to this worktree, so that a check cannot pass on another checkout. */
export function redirect(env: Env, platform: Platform, checkouts: Checkouts, withImports = true): Env {
  const separator = listSeparator(platform);
  const entries = (name: string) => (env[name] ?? "").split(separator).filter(Boolean);
  const twin = (entry: string) => twinOf(entry, checkouts);
  const active = activePython(env, platform);
  // A worktree without an environment of its own borrows the installed packages, but not the project's code.
  const own = active && twin(active);
  const borrowed = active && !(own && exists(own)) ? active : null;
  const moved = (name: string) =>
    entries(name).flatMap((entry) => {
      const here = twin(entry);
      if (!here) return [name === "PATH" ? pinned(entry) : entry];
      const isLent = (borrowed && isWithin(borrowed, normalize(entry))) ||
        (name === "PATH" && holdsTools(here.slice(checkouts.worktree.length)) && !exists(here) &&
          exists(entry));
      return isLent && !SINGLE_PATHS.includes(name) ? [here, entry] : [here];
    });
  const sites = !withImports
    ? []
    : borrowed
    ? sitesUnder(borrowed)
    : active
    ? []
    : globalSites(env, entries("PATH"));
  const editable = editableRoots(sites).filter((root) => !borrowed || !isWithin(borrowed, root));
  const lists: Record<string, string[]> = {
    ...Object.fromEntries(CODE_PATHS.map((name) => [name, moved(name)])),
    PYTHONPATH: unique([...moved("PYTHONPATH"), ...editable.flatMap((root) => twin(root) ?? [])]),
    VIRTUAL_ENV: env.VIRTUAL_ENV ? [twin(env.VIRTUAL_ENV) ?? env.VIRTUAL_ENV] : [],
  };
  const changed = Object.entries(lists).filter(([name, list]) => `${list}` !== `${entries(name)}`);
  return { ...env, ...Object.fromEntries(changed.map(([name, list]) => [name, list.join(separator)])) };
}

/** Cargo may be told to build every checkout in one folder, where it then takes one's output for another's. */
function withOwnBuildFolder(env: Env, worktree: string): Env {
  const names = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];
  const home = env.CARGO_HOME || `${env.HOME || env.USERPROFILE}/.cargo`;
  const config = ifReadable(() => readText(`${home}/config.toml`)) ?? "";
  const isShared = names.some((name) => env[name]) || /^[^#\n]*\b(target|build)-dir\b/m.test(config);
  return isShared
    ? { ...env, ...Object.fromEntries(names.map((name) => [name, `${worktree}/target`])) }
    : env;
}

/** Set-up installs for this worktree alone, wherever the user's shell has its packages go. */
function withOwnInstalls(env: Env, platform: Platform, checkouts: Checkouts, hasSetUp: boolean): Env {
  const { worktree } = checkouts;
  const own: Record<string, string> = { ...env };
  // Without set-up, the user's packages are all that a check has. But `uv run` installs as it goes.
  for (const name of hasSetUp ? INSTALL_PATHS : ["UV_PROJECT_ENVIRONMENT"]) {
    const path = env[name];
    if (!path || isWithin(worktree, resolve(worktree, path))) continue;
    const twin = twinOf(path, checkouts);
    if (twin) own[name] = twin;
    // Without this one, Bundler would install beside Ruby itself.
    else if (name === "BUNDLE_PATH") own[name] = `${gitFolder(worktree)}/oah-gems`;
    else delete own[name];
  }
  if (env.UV_PYTHON && [env.UV_PYTHON, dirname(dirname(env.UV_PYTHON))].some(isVirtualenv)) {
    delete own.UV_PYTHON;
  }
  const active = activePython(env, platform);
  // uv's environment is the project's, wherever the user keeps it. Here it is in `.venv`.
  const isUvs = active && env.UV_PROJECT_ENVIRONMENT && !own.UV_PROJECT_ENVIRONMENT &&
    resolve(env.UV_PROJECT_ENVIRONMENT) === active;
  if (!isUvs) return own;
  const [here, isMade] = [`${worktree}/.venv`, isVirtualenv(`${worktree}/.venv`)];
  const others = (env.PATH ?? "").split(listSeparator(platform))
    .filter((entry) => !isMade || !isWithin(active, normalize(entry)));
  const PATH = [programsIn(here, platform), ...others].join(listSeparator(platform));
  return { ...own, PATH, ...isMade && { VIRTUAL_ENV: here } };
}

/** Checks must find packages where set-up, which had no environment activated, has put them. */
function withInstalledPython(env: Env, { session, settings }: Task, worktree: string): Env {
  const users = activePython(session.env, session.platform);
  const hasOwn = env.VIRTUAL_ENV && isWithin(worktree, env.VIRTUAL_ENV) && exists(env.VIRTUAL_ENV);
  if (!users || hasOwn) return env;
  const [layer, separator] = [layerOf(worktree), listSeparator(session.platform)];
  if (isLayerInUse(layer)) {
    const path = (env.PATH ?? "").split(separator);
    const at = Math.max(0, path.findIndex((entry) => isWithin(users, normalize(entry))));
    return {
      ...withoutActivation(env),
      PATH: path.toSpliced(at, 0, programsIn(layer, session.platform)).join(separator),
    };
  }
  const isManaged = isVirtualenv(`${worktree}/.venv`) ||
    settings.worktree.setup.some((command) => /\b(?:poetry|pdm|pipenv|hatch)\b/.test(command));
  return isManaged ? withoutActivation(env) : env;
}

/** Nobody watches a factory's tasks, and the token that it pushes and comments with is not theirs. */
function withoutGitHubTokens(env: Env): Env {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^(GH|GITHUB|ACTIONS)_(\w+_)?TOKEN$/i.test(name)),
  );
}

/** The repository's checkouts, other than `folder`. */
export const otherCheckouts = ({ session, state }: Task, folder: string): string[] =>
  unique([state.checkout, state.worktree, session.root, ...checkoutsOf(session.commonDir)])
    .filter((each) => each !== folder);

/** The environment of everything that runs in a task's worktree, or for the task in another. */
export function worktreeEnv(task: Task, worktree = task.state.worktree): Env {
  const { session, state: { checkout } } = task;
  const env = envFor(task, worktree, true);
  return worktree === checkout ? env : withToolVersions(env, session, { checkout, worktree });
}

/** As much of that as tells which program a check starts. It is quicker to make. */
export const lookupEnv = (task: Task): Env => envFor(task, task.state.worktree, false);

const composeName = (worktree: string): string =>
  `oah-${basename(nestOf(worktree))}-${basename(worktree)}`.toLowerCase().replace(/[^\w-]+/g, "-");

function envFor(task: Task, worktree: string, withImports: boolean): Env {
  const { session, session: { platform }, state, settings } = task;
  const kept = settings.gates.input_env;
  // Checks and git's hooks run code that a worker wrote.
  const inherited = withoutServiceKeys(
    state.fromGitHub?.issue ? withoutGitHubTokens(session.env) : session.env,
    settings,
    kept,
  );
  const checkouts = { worktree, others: otherCheckouts(task, worktree) };
  const [isOwn, hasSetUp] = [worktree !== state.checkout, settings.worktree.setup.length > 0];
  let env = asForEveryone(inherited, platform, kept);
  if (isOwn) {
    const named = Object.entries(env).filter(([name]) => kept.includes(name));
    env = { ...withOwnInstalls(env, platform, checkouts, hasSetUp), ...Object.fromEntries(named) };
    if (withImports) env = withOwnBuildFolder(env, worktree);
    // Compose names a project after its folder, and would take the user's containers and volumes for this one's.
    if (basename(worktree) === basename(state.checkout)) {
      env = { COMPOSE_PROJECT_NAME: composeName(worktree), ...env };
    }
  }
  env = redirect(env, platform, checkouts, withImports);
  if (isOwn && hasSetUp) env = withInstalledPython(env, task, worktree);
  // Checks may call `oah check` however oah itself was started.
  return { ...env, PATH: (env.PATH ?? "") + listSeparator(platform) + ownFolder(), PWD: worktree };
}
