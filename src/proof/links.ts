// Links by which another checkout's code would answer for the commit in the clean room.
import { dirname, relative } from "pathe";
import { refuse } from "../platform/errors.ts";
import { exists, listFolder, lstat, stat } from "../platform/files.ts";
import { type Change, Git, splitNul } from "../platform/git.ts";
import { CONFIG_FILE, isWithin } from "../platform/paths.ts";
import { realPath } from "../platform/site.ts";
import { twinOf } from "../worktree/environment.ts";

const PACKAGES = /(^|\/)node_modules$/;
/** A link to data, such as a folder of models, is no code. */
const BUILT = /(^|\/)(dist|_?build|out|lib|target)$/;

/** The same place in `room`, for a link that leads into another checkout. */
function twinOfLink(link: string, room: string, others: string[]): string | null {
  return lstat(link)?.isSymlink ? twinOf(realPath(link), { worktree: room, others }) : null;
}

/** Every machine has these. */
const SYSTEM = /^\/(usr|etc|dev|bin|sbin|lib\w*|opt|proc|sys|System|private\/etc)\//;

/** Why the commit cannot be checked by itself, or null. */
export function committedLinkOut(room: string, changes: Change[], others: string[]): string | null {
  const leadsOut = (link: string) =>
    lstat(link)?.isSymlink && stat(link) && !isWithin(room, realPath(link)) && !SYSTEM.test(realPath(link));
  const link = changes.find(({ path }) =>
    twinOfLink(`${room}/${path}`, room, others) || leadsOut(`${room}/${path}`)
  );
  return link ? `${link.path} is a link out of the checkout, to something that a clone will not have` : null;
}

function packagesIn(folder: string): string[] {
  return listFolder(folder).flatMap(({ name }) =>
    name.startsWith("@") ? packagesIn(`${folder}/${name}`) : `${folder}/${name}`
  );
}

/** Set-up may link a package to the user's checkout, as `npm link` does. It is pointed at the room's own. */
export async function turnLinksInward(git: Git, others: string[]): Promise<void> {
  const room = git.cwd;
  const made = splitNul(await git.run(["ls-files", "-z", "--others", "--directory"]))
    .map((path) => `${room}/${path.replace(/\/$/, "")}`);
  for (const link of made.flatMap((path) => PACKAGES.test(path) ? packagesIn(path) : path)) {
    const twin = twinOfLink(link, room, others);
    if (!twin || twin.includes("/node_modules/") || (twin === link ? !BUILT.test(link) : !exists(twin))) {
      continue;
    }
    if (twin === link || !isWithin(room, realPath(dirname(link)))) {
      refuse("OAH_SETUP_FAILED", `Set-up links ${relative(room, link)} to ${realPath(link)}.`, {
        details: ["The checks would test that checkout's code, and not the commit's."],
        next: `Have [worktree] setup in ${CONFIG_FILE} install or build it in place of that link.`,
      });
    }
    Deno.removeSync(link);
    Deno.symlinkSync(twin, link, { type: stat(twin)?.isDirectory ? "junction" : "file" });
  }
}
