import { dirname } from "pathe";
import { UNLAZY_PIN, UNLAZY_URL, unlazyFolder } from "../gates/unlazy.ts";
import type { Context } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { exists, remove, rename, scratchFolder, writeText } from "../platform/files.ts";
import { Git } from "../platform/git.ts";
import { findProgram } from "../platform/programs.ts";
import { envForTools } from "../platform/service_keys.ts";
import { shortSha } from "../platform/text.ts";
import { type Action, type InitOption, setting } from "./step.ts";

const FETCH = { timeoutMs: 300_000, env: { GIT_TERMINAL_PROMPT: "0" } };
const MARK = ".git/installed-by-oah";

const gitOf = (context: Context) => new Git(unlazyFolder(context.env), envForTools(context));
export const isOwnClone = ({ env }: Context): boolean => exists(`${unlazyFolder(env)}/${MARK}`);

export function unlazyCommit(context: Context): Promise<string | null> {
  const git = gitOf(context);
  return exists(`${git.cwd}/.git`) ? git.ask(["rev-parse", "HEAD"]) : Promise.resolve(null);
}

/** A new clone is made beside its place and moved there at the pin, so that a failure leaves nothing. */
export async function pinUnlazy(context: Context, pin = UNLAZY_PIN): Promise<void> {
  const git = gitOf(context);
  const checkOut = ["checkout", "--quiet", "--detach", pin];
  if (exists(`${git.cwd}/.git`)) {
    if (!await git.commitOf(pin)) await git.run(["fetch", "--quiet", UNLAZY_URL], FETCH);
    return void await git.run(checkOut);
  }
  if (exists(git.cwd)) {
    refuse("OAH_UNLAZY_UNPINNED", `${git.cwd} is not a git checkout. Move it aside first.`);
  }
  using draft = scratchFolder(dirname(git.cwd));
  await git.at(draft.path).run(["clone", "--quiet", "--no-checkout", UNLAZY_URL, "unlazy"], FETCH);
  await git.at(`${draft.path}/unlazy`).run(checkOut);
  writeText(`${draft.path}/unlazy/${MARK}`, "");
  rename(`${draft.path}/unlazy`, git.cwd);
}

export const unlazy: InitOption = {
  offer: "[global] run checks through unlazy, which needs Node",
  byDefault: false,
  setting: setting(["gates", "runner"], "unlazy", "checks run through unlazy"),
  actions: async (context) =>
    await unlazyCommit(context) === UNLAZY_PIN ? [] : [{
      about: `Put ${UNLAZY_URL} at ${shortSha(UNLAZY_PIN)} in ${unlazyFolder(context.env)}`,
      run: () => pinUnlazy(context),
    }],
  remarks: (context) => findProgram("node", context) ? [] : ["unlazy needs Node, which is not on PATH."],
};

/** Only a clone that oah made, and that holds nothing of the user's. */
export async function unlazyRemoval(context: Context): Promise<Action[]> {
  if (!isOwnClone(context)) return [];
  const git = gitOf(context);
  const own = await Promise.all([
    git.ask(["status", "--porcelain"]),
    git.ask(["rev-list", "--ignore-missing", "--all", "--not", "--remotes", "--tags", UNLAZY_PIN]),
  ]);
  return own.every((text) => text === "") ? [{ about: `Remove ${git.cwd}`, run: () => remove(git.cwd) }] : [];
}
