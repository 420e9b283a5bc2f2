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
function twinOf(entry: string, { worktree, others }: Checkouts): string | null {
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

/** The folders that a Python environment's editable installs import from. */
function editableRoots(prefix: string): string[] {
  const names = (folder: string) => ifReadable(() => listFolder(folder).map(({ name }) => name).sort()) ?? [];
  const versions = names(`${prefix}/lib`).filter((name) => /^(python|pypy)/.test(name));
  const sites = ["Lib", ...versions.map((name) => `lib/${name}`)].map((lib) =>
    `${prefix}/${lib}/site-packages`
  );
  return sites.flatMap((site) =>
    names(site).filter((name) => /\.pth$|^__editable__.*finder\.py$/.test(name)).flatMap((name) => {
      const text = ifReadable(() => readText(`${site}/${name}`)) ?? "";
      if (name.endsWith(".pth")) {
        return linesOf(text).filter((line) => !/^(#|import\s|\s*$)/.test(line)).map((line) =>
          resolve(site, line.trimEnd())
        );
      }
      const mapping = /^MAPPING\b.*/m.exec(text)?.[0] ?? "";
      return [...mapping.matchAll(/': '([^']+)'/g)].map(([, folder]) => dirname(folder!));
    })
  ).filter((root) => !isWithin(prefix, root));
}

/** Makes programs and imports resolve to this worktree, so that a check cannot pass on another checkout. */
export function redirect(env: Env, platform: Platform, checkouts: Checkouts): Env {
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
  const imports = [
    ...moved("PYTHONPATH"),
    ...(borrowed ? editableRoots(borrowed).flatMap((root) => twin(root) ?? []) : []),
  ];
  return {
    ...env,
    PATH: moved("PATH").join(separator),
    ...(env.VIRTUAL_ENV ? { VIRTUAL_ENV: twin(env.VIRTUAL_ENV) ?? env.VIRTUAL_ENV } : {}),
    ...(imports.length > 0 ? { PYTHONPATH: unique(imports).join(separator) } : {}),
  };
}

/** Nobody watches a factory's tasks, and the token that it pushes and comments with is not theirs. */
function withoutGitHubTokens(env: Env): Env {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^(GH|GITHUB|ACTIONS)_(\w+_)?TOKEN$/i.test(name)),
  );
}

/** The environment of everything that runs in a task's worktree. */
export function worktreeEnv({ session, state, settings }: Task): Env {
  const { worktree, checkout } = state;
  const others = unique([checkout, session.root, ...checkoutsOf(session.commonDir)]);
  // Checks and git's hooks run code that a worker wrote.
  const inherited = withoutServiceKeys(
    state.fromGitHub?.issue ? withoutGitHubTokens(session.env) : session.env,
    settings,
    settings.gates.input_env,
  );
  const env = redirect(inherited, session.platform, { worktree, others });
  // Checks may call `oah check` however oah itself was started.
  return { ...env, PATH: env.PATH + listSeparator(session.platform) + ownFolder(), PWD: worktree };
}
