import { dirname, normalize } from "pathe";
import type { Env, Platform } from "../platform/context.ts";
import { exists, listFolder, readText } from "../platform/files.ts";
import { isWithin, listSeparator } from "../platform/paths.ts";
import { ownFolder } from "../platform/programs.ts";
import { unique } from "../platform/text.ts";
import type { Task } from "./task.ts";

export interface Checkouts {
  worktree: string;
  others: string[];
}

/** The same place in this worktree, for a path that points into another checkout. */
function twinOf(entry: string, { worktree, others }: Checkouts): string | null {
  const path = normalize(entry);
  if (isWithin(worktree, path)) return null;
  const checkout = others.find((other) => isWithin(other, path));
  return checkout === undefined ? null : worktree + path.slice(checkout.length);
}

/** The folders that a virtualenv's editable installs import from. */
function editableRoots(virtualenv: string): string[] {
  const sites = [
    `${virtualenv}/Lib/site-packages`,
    ...listFolder(`${virtualenv}/lib`).map(({ name }) => `${virtualenv}/lib/${name}/site-packages`),
  ];
  return sites.flatMap((site) =>
    listFolder(site).flatMap(({ name }) => {
      const text = /\.pth$|^__editable__.*finder\.py$/.test(name) ? readText(`${site}/${name}`) ?? "" : "";
      if (name.endsWith(".pth")) return text.split(/\r?\n/);
      const mapping = /^MAPPING\b.*/m.exec(text)?.[0] ?? "";
      return [...mapping.matchAll(/': '([^']+)'/g)].map(([, folder]) => dirname(folder!));
    })
  );
}

/** Makes programs and imports resolve to this worktree, so that a check cannot pass on another checkout. */
export function redirect(env: Env, platform: Platform, checkouts: Checkouts): Env {
  const separator = listSeparator(platform);
  const entries = (name: string) => (env[name] ?? "").split(separator).filter(Boolean);
  const twin = (entry: string) => twinOf(entry, checkouts);
  const virtualenv = env.VIRTUAL_ENV ? normalize(env.VIRTUAL_ENV) : null;
  // A worktree without a virtualenv of its own borrows the installed packages, but not the project's code.
  const borrowed = virtualenv && !exists(twin(virtualenv) ?? "") ? virtualenv : null;
  const path = entries("PATH").flatMap((entry) => {
    const moved = twin(entry);
    return !moved ? [entry] : borrowed && isWithin(borrowed, normalize(entry)) ? [moved, entry] : [moved];
  });
  const imports = [
    ...entries("PYTHONPATH").map((entry) => twin(entry) ?? entry),
    ...(borrowed ? editableRoots(borrowed).flatMap((root) => twin(root) ?? []) : []),
  ];
  return {
    ...env,
    PATH: path.join(separator),
    ...(virtualenv ? { VIRTUAL_ENV: twin(virtualenv) ?? env.VIRTUAL_ENV! } : {}),
    ...(imports.length > 0 ? { PYTHONPATH: unique(imports).join(separator) } : {}),
  };
}

/** The environment of everything that runs in a task's worktree. */
export function worktreeEnv({ session, state }: Task): Env {
  const { worktree, checkout } = state;
  const main = session.commonDir.endsWith("/.git") ? [dirname(session.commonDir)] : [];
  // The longest first, since one checkout may sit inside another.
  const others = unique([checkout, session.root, ...main]).sort((a, b) => b.length - a.length);
  const env = redirect(session.env, session.platform, { worktree, others });
  // Checks may call `oah check` however oah itself was started.
  return { ...env, PATH: env.PATH + listSeparator(session.platform) + ownFolder(), PWD: worktree };
}
