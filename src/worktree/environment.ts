import { dirname, isAbsolute, normalize, resolve } from "pathe";
import { checkoutsOf } from "../platform/checkouts.ts";
import type { Env, Platform } from "../platform/context.ts";
import { exists, listFolder, readText } from "../platform/files.ts";
import { isWithin, listSeparator } from "../platform/paths.ts";
import { ownFolder } from "../platform/programs.ts";
import { withoutServiceKeys } from "../platform/service_keys.ts";
import { linesOf, unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";

interface Checkouts {
  worktree: string;
  others: string[];
}

/** The environment may name anything. What cannot be read there is no reason to stop a task. */
function ifReadable<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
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

const namesIn = (folder: string): string[] =>
  ifReadable(() => listFolder(folder).map(({ name }) => name).sort()) ?? [];

/** Where a Python under `prefix` installs packages. */
function sitesUnder(prefix: string): string[] {
  const versions = namesIn(`${prefix}/lib`).filter((name) => /^(python|pypy)/.test(name));
  return ["Lib", ...versions.map((name) => `lib/${name}`)]
    .flatMap((lib) => [`${prefix}/${lib}/site-packages`, `${prefix}/${lib}/dist-packages`]);
}

/** Where Pythons install packages when no environment is active: for the user, beside each program, and under pyenv. */
function globalSites(env: Env, path: string[]): string[] {
  const home = env.HOME || env.USERPROFILE || "";
  const below = (folder: string) => namesIn(folder).map((name) => `${folder}/${name}`);
  const prefixes = [
    env.PYTHONUSERBASE || `${home}/.local`,
    ...below(`${home}/Library/Python`),
    ...below(`${env.PYENV_ROOT || `${home}/.pyenv`}/versions`),
    ...path.filter(isAbsolute).flatMap((entry) => [entry, dirname(entry)]),
  ];
  const forUser = env.APPDATA ? below(`${env.APPDATA}/Python`).map((each) => `${each}/site-packages`) : [];
  return [...unique(prefixes).flatMap(sitesUnder), ...forUser];
}

/** The folders that editable installs import from. */
function editableRoots(sites: string[]): string[] {
  return sites.flatMap((site) =>
    namesIn(site).filter((name) => /\.pth$|^__editable__.*finder\.py$/.test(name)).flatMap((name) => {
      const text = ifReadable(() => readText(`${site}/${name}`)) ?? "";
      if (name.endsWith(".pth")) {
        return linesOf(text).filter((line) => !/^(#|import\s|\s*$)/.test(line)).map((line) =>
          resolve(site, line.trimEnd())
        );
      }
      const mapping = /^MAPPING\b.*/m.exec(text)?.[0] ?? "";
      return [...mapping.matchAll(/': '([^']+)'/g)].map(([, folder]) => dirname(folder!));
    })
  );
}

/** Variables that tell a tool where code is. */
const CODE_PATHS =
  `PATH PYTHONPATH MYPYPATH NODE_PATH RUBYLIB PERL5LIB CLASSPATH GOPATH GOWORK CPATH LIBRARY_PATH
  LD_LIBRARY_PATH DYLD_LIBRARY_PATH PKG_CONFIG_PATH BUNDLE_GEMFILE VIRTUAL_ENV UV_PROJECT UV_PROJECT_ENVIRONMENT
  INIT_CWD npm_config_local_prefix`.split(/\s+/);

/** Makes programs and imports resolve to this worktree, so that a check cannot pass on another checkout. */
export function redirect(env: Env, platform: Platform, checkouts: Checkouts, withImports = true): Env {
  const separator = listSeparator(platform);
  const entries = (name: string) => (env[name] ?? "").split(separator).filter(Boolean);
  const twin = (entry: string) => twinOf(entry, checkouts);
  // Some tools activate a virtualenv through PATH alone.
  const onPath = entries("PATH").map((entry) => dirname(entry))
    .find((prefix) => isAbsolute(prefix) && ifReadable(() => exists(`${prefix}/pyvenv.cfg`)));
  const active = env.VIRTUAL_ENV || onPath || env.CONDA_PREFIX;
  // A worktree without an environment of its own borrows the installed packages, but not the project's code.
  const own = active && twin(active);
  const borrowed = active && !(own && exists(own)) ? resolve(active) : null;
  const moved = (name: string) =>
    entries(name).flatMap((entry) => {
      const here = twin(entry);
      return !here ? [entry] : borrowed && isWithin(borrowed, normalize(entry)) ? [here, entry] : [here];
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
export const worktreeEnv = (task: Task, folder = task.state.worktree): Env => envFor(task, folder, true);

/** As much of that as tells which program a check starts. It is quicker to make. */
export const lookupEnv = (task: Task): Env => envFor(task, task.state.worktree, false);

function envFor(task: Task, worktree: string, withImports: boolean): Env {
  const { session, state, settings } = task;
  // Checks and git's hooks run code that a worker wrote.
  const inherited = withoutServiceKeys(
    state.fromGitHub?.issue ? withoutGitHubTokens(session.env) : session.env,
    settings,
    settings.gates.input_env,
  );
  const checkouts = { worktree, others: otherCheckouts(task, worktree) };
  const own = withImports && worktree !== state.checkout
    ? withOwnBuildFolder(inherited, worktree)
    : inherited;
  const env = redirect(own, session.platform, checkouts, withImports);
  // Checks may call `oah check` however oah itself was started.
  return { ...env, PATH: (env.PATH ?? "") + listSeparator(session.platform) + ownFolder(), PWD: worktree };
}
