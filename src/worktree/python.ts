// Where Python environments are, and what they hold.
import { dirname, isAbsolute, resolve } from "pathe";
import type { Env, Platform } from "../platform/context.ts";
import { exists, ifReadable, listFolder, readText } from "../platform/files.ts";
import { listSeparator } from "../platform/paths.ts";
import { gitFolder } from "../platform/snapshot.ts";
import { linesOf, unique } from "../platform/text.ts";

const namesIn = (folder: string): string[] =>
  ifReadable(() => listFolder(folder).map(({ name }) => name).sort()) ?? [];

/** Where a Python under `prefix` installs packages. */
export function sitesUnder(prefix: string): string[] {
  const versions = namesIn(`${prefix}/lib`).filter((name) => /^(python|pypy)/.test(name));
  return ["Lib", ...versions.map((name) => `lib/${name}`)]
    .flatMap((lib) => [`${prefix}/${lib}/site-packages`, `${prefix}/${lib}/dist-packages`]);
}

/** Where Pythons install packages when no environment is active: for the user, beside each program, and under pyenv. */
export function globalSites(env: Env, path: string[]): string[] {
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
export function editableRoots(sites: string[]): string[] {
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

export const isVirtualenv = (prefix: string): boolean =>
  isAbsolute(prefix) && ifReadable(() => exists(`${prefix}/pyvenv.cfg`)) === true;

export const programsIn = (prefix: string, platform: Platform): string =>
  `${prefix}/${platform === "windows" ? "Scripts" : "bin"}`;

/** The virtualenv or conda environment that is active. Some tools activate one through PATH alone. */
export function activePython(env: Env, platform: Platform): string | null {
  const onPath = () =>
    (env.PATH ?? "").split(listSeparator(platform)).map((entry) => dirname(entry)).find(isVirtualenv);
  const active = env.VIRTUAL_ENV || onPath() || env.CONDA_PREFIX;
  return active ? resolve(active) : null;
}

/** Poetry, PDM, Pipenv and uv then choose the project's own environment, as they do on a fresh machine. */
export function withoutActivation(
  { VIRTUAL_ENV: _, CONDA_PREFIX: __, CONDA_DEFAULT_ENV: ___, ...env }: Env,
): Env {
  return env;
}

/** Set-up's layer over the user's environment. In git's folder it is out of every tool's sight, and goes with the worktree. */
export const layerOf = (worktree: string): string => `${gitFolder(worktree)}/oah-python`;

/** The file by which the layer sees the user's packages. */
export const BORROWED = "oah-borrowed.pth";

export const isLayerInUse = (layer: string): boolean =>
  sitesUnder(layer).some((site) => namesIn(site).some((name) => name !== BORROWED));
