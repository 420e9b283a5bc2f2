// Set-up must not install into the Python environment that the user has activated, yet it may need what is in there.
// So it gets a layer: an empty virtualenv of the same Python that also sees the user's packages and programs.
import { dirname, normalize } from "pathe";
import type { Context, Env } from "../platform/context.ts";
import { exists, ifReadable, listFolder, lstat, removeAnyway, stat, writeText } from "../platform/files.ts";
import { isWithin, listSeparator } from "../platform/paths.ts";
import { captureProgram } from "../platform/process.ts";
import { findProgram } from "../platform/programs.ts";
import { posixWord } from "../platform/shell_words.ts";
import { linesOf } from "../platform/text.ts";
import { activePython, BORROWED, layerOf, programsIn, sitesUnder, withoutActivation } from "./python.ts";

const MAKE_LAYER = `import os, site, sys, venv
venv.create(sys.argv[1], symlinks=os.name != "nt")
print("import site; " + "; ".join("site.addsitedir(%a)" % each for each in site.getsitepackages()))`;

function isPythonScript(file: string): boolean {
  if (!stat(file)?.isFile) return false;
  // On Windows, pip makes each script a program that Python can also run as an archive.
  if (file.endsWith(".exe")) return !/\/pythonw?[\d.]*\.exe$/.test(file);
  using open = Deno.openSync(file);
  const start = new Uint8Array(512);
  open.readSync(start);
  return /^#!(?:.*python|\/bin\/sh\n'''exec' .*python)/.test(new TextDecoder().decode(start));
}

/** The user's pip would install beside itself, and their pytest would not see what set-up installs. */
function lendPrograms(from: string, to: string): void {
  for (const { name } of listFolder(from)) {
    const launcher = `${to}/${name.replace(/\.exe$/, "")}`;
    if (lstat(launcher) || !ifReadable(() => isPythonScript(`${from}/${name}`))) continue;
    writeText(
      launcher,
      `#!/bin/sh\nexec ${posixWord(`${to}/python`)} ${posixWord(`${from}/${name}`)} "$@"\n`,
      0o755,
    );
  }
}

/** The environment of set-up in `folder`. `env` is that of everything else there. */
export async function forSetUp(context: Context, folder: string, env: Env): Promise<Env> {
  const { platform } = context;
  const [layer, separator] = [layerOf(folder), listSeparator(platform)];
  const users = activePython(context.env, platform);
  if (!users) return env;
  removeAnyway(layer);
  const path = (env.PATH ?? "").split(separator).filter((entry) => !isWithin(layer, normalize(entry)));
  const isUsers = (entry: string) => isWithin(users, normalize(entry));
  // The worktree has its own by now.
  if (env.VIRTUAL_ENV && isWithin(folder, env.VIRTUAL_ENV) && exists(env.VIRTUAL_ENV)) return env;
  const bare = { ...withoutActivation(env), PYTHONDONTWRITEBYTECODE: "1" };
  const [from, to] = [programsIn(users, platform), programsIn(layer, platform)];
  const python = findProgram("python", { ...context, env: { ...env, PATH: [from, users].join(separator) } });
  if (!python || !path.some(isUsers)) return { ...bare, PATH: path.join(separator) };
  const argv = [python, "-I", "-B", "-c", MAKE_LAYER, layer];
  const made = await captureProgram(context, { argv, cwd: dirname(layer), env: bare, totalMs: 60_000 });
  const site = made.ok && sitesUnder(layer).find(exists);
  if (!site) return { ...bare, PATH: path.filter((entry) => !isUsers(entry)).join(separator) };
  writeText(`${site}/${BORROWED}`, `${linesOf(made.stdout.trim()).at(-1)}\n`);
  lendPrograms(from, to);
  return { ...bare, PATH: path.toSpliced(path.findIndex(isUsers), 0, to).join(separator) };
}
