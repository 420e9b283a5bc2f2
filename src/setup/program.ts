// Removes oah as the install scripts lay it out.
import { basename, dirname, join, normalize } from "pathe";
import removeOnWindows from "../../templates/remove-program.ps1" with { type: "text" };
import type { Context } from "../platform/context.ts";
import { exists, listFolder, remove, removeAndPrune } from "../platform/files.ts";
import { homeFolder } from "../platform/paths.ts";
import { ownExecutable } from "../platform/programs.ts";
import { readExactly, writeExactly } from "../platform/settings_edit/user_file.ts";
import { realPath } from "../platform/site.ts";
import type { Action } from "./step.ts";
import { shellCommand } from "./tools.ts";

const PATH_MARK = "# added by the oah installer";
const FISH_FILE = ".config/fish/conf.d/oah.fish";

interface Installation {
  prefix: string;
  /** Relative to the prefix. */
  paths: string[];
}

/** Null for a program that the scripts did not place, such as a build in a clone or a package manager's. */
export function installationOf(executable: string): Installation | null {
  const path = normalize(executable);
  const prefix = /^(.*)\/(?:bin\/oah|lib\/oah\/lib\/[^/]+?)(?:\.exe)?$/.exec(path)?.[1];
  if (prefix === undefined || !exists(`${prefix}/lib/oah/LICENSE`)) return null;
  const commands = listFolder(`${prefix}/bin`).filter(({ name }) =>
    /^oah(\.cmd|\.exe(\.\w+\.old)?)?$/.test(name)
  );
  return { prefix, paths: [...commands.map(({ name }) => `bin/${name}`).sort(), "lib/oah"] };
}

/** Other programs in the same folder, the engines among them, may need that line by now. */
const isAlone = ({ prefix, paths }: Installation) =>
  listFolder(`${prefix}/bin`).every(({ name }) => paths.includes(`bin/${name}`));

/** Each start-up file that has the installer's line for this prefix, and its text without that line. */
function startupEdits({ env }: Context, installation: Installation): [string, string][] {
  if (!isAlone(installation)) return [];
  const home = homeFolder(env);
  const bin = realPath(`${installation.prefix}/bin`);
  const isOurs = (line: string) => {
    const folder = line.trimEnd().endsWith(PATH_MARK) && /'(.*)'/.exec(line)?.[1]?.replaceAll(`'\\''`, "'");
    return folder && realPath(folder) === bin;
  };
  const names = [".bashrc", ".bash_profile", ".bash_login", ".profile", FISH_FILE];
  return [join(env.ZDOTDIR || home, ".zshrc"), ...names.map((name) => join(home, name))].flatMap((path) => {
    const hasMark = exists(path) && Deno.readTextFileSync(path).includes(PATH_MARK);
    const lines = hasMark ? readExactly(path)!.split(/(?<=\n)/) : [];
    return lines.some(isOurs) ? [[path, lines.filter((line) => !isOurs(line)).join("")]] : [];
  });
}

/** Windows cannot delete a program while it runs, so PowerShell does that once this process has ended. */
function removeAfterExit({ env }: Context, installation: Installation): void {
  const [program, ...args] = shellCommand(removeOnWindows, "windows");
  const job = JSON.stringify({ ...installation, pid: Deno.pid, isAlone: isAlone(installation) });
  new Deno.Command(program!, {
    args,
    cwd: dirname(installation.prefix),
    clearEnv: true,
    env: { ...env, OAH_REMOVAL: job },
    detached: true,
    stdin: "null",
    stdout: "null",
    stderr: "null",
  }).spawn().unref();
}

export function programRemoval(context: Context, executable = ownExecutable()): Action[] {
  const installation = installationOf(executable);
  if (!installation) return [];
  const { prefix, paths } = installation;
  const what = `Remove the program: ${paths.join(", ")} in ${prefix}`;
  if (context.platform === "windows") {
    const about = `${what}${
      isAlone(installation) ? ", and its entry in your Path" : ""
    }, once oah has exited`;
    return [{ about, explicit: true, run: () => removeAfterExit(context, installation) }];
  }
  const edits = startupEdits(context, installation);
  return [{
    about: what + edits.map(([path]) => `, and its line in ${path}`).join(""),
    explicit: true,
    run() {
      for (const [path, text] of edits) {
        if (text === "" && basename(path) === basename(FISH_FILE)) remove(path);
        else writeExactly(realPath(path), text);
      }
      for (const path of paths) removeAndPrune(prefix, path);
    },
  }];
}
