import { normalize } from "pathe";
import type { Context } from "./context.ts";
import { watchCopies } from "./copied_secrets.ts";
import { refuse } from "./errors.ts";
import { listFolder } from "./files.ts";
import { Git } from "./git.ts";
import { netFolder, stateFolder } from "./paths.ts";
import { masker } from "./secrets.ts";
import { envForGit, withoutServiceKeys } from "./service_keys.ts";
import { checkoutsAround, realPath, refuseIfCutOff } from "./site.ts";
import { hasStore, Store } from "./store.ts";
import { lastLines, linesOf } from "./text.ts";

/** What a door passes to have each session looked at before it is used. */
export interface Opening extends Context {
  onOpen?(session: Session): Promise<void>;
}

/** A context inside a repository. */
export interface Session extends Opening {
  /** The top of the checkout that holds `cwd`. */
  root: string;
  /** The git folder that all worktrees share. */
  commonDir: string;
  stateDir: string;
  git: Git;
  store: Store;
}

type Place = Pick<Session, "root" | "commonDir">;

/** git sets these for its hooks. Inherited, they would aim every command at the caller's checkout. */
const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|\w+_PATHSPECS)$/;

/**
 * A `git init` in a commit hook marks the repository as bare, and git then finds no checkout. If that was under a step
 * of oah's, it is undone here: the net could put it back only once the task has been found.
 */
async function mendBare(git: Git): Promise<boolean> {
  const checkout = checkoutsAround(realPath(git.cwd)).next().value;
  if (!checkout || await git.ask(["config", "--local", "--type=bool", "core.bare"]) !== "true") return false;
  if (listFolder(netFolder(stateFolder(git.env, checkout.commonDir))).length === 0) {
    refuse("OAH_NOT_A_REPO", `git's config says that ${checkout.root} has no checkout (core.bare).`, {
      next: "Unless you meant that: git config core.bare false",
    });
  }
  await git.run(["config", "core.bare", "false"]);
  return true;
}

async function askGit(git: Git): Promise<Place> {
  const found = await git.attempt([
    "rev-parse",
    "--path-format=absolute",
    "--show-toplevel",
    "--git-common-dir",
  ]);
  if (!found.ok) {
    refuseIfCutOff(git.cwd);
    if (await mendBare(git)) return askGit(git);
    refuse("OAH_NOT_A_REPO", `${git.cwd} is not inside a git checkout.`, {
      details: lastLines(found.stderr, 4),
    });
  }
  const [root = "", commonDir = "", ...more] = linesOf(found.stdout).slice(0, -1).map((path) =>
    normalize(path)
  );
  if (root.startsWith("--")) refuse("OAH_GIT_MISSING", "oah needs git 2.31 or later.");
  if (more.length > 0) {
    refuse(
      "OAH_NOT_A_REPO",
      "The path of this repository holds a line break, which git's listings cannot carry.",
      {
        next: "Rename that folder.",
      },
    );
  }
  return { root, commonDir };
}

/**
 * With `recording: false`, a repository that has no store yet is left without one. A caller that knows the `place`
 * spares a git process.
 */
export async function openSession(
  context: Opening,
  { recording = true, place }: { recording?: boolean; place?: Place } = {},
): Promise<Session> {
  const env = Object.fromEntries(Object.entries(context.env).filter(([name]) => !GIT_LOCATION.test(name)));
  const { root, commonDir } = place ?? await askGit(new Git(context.cwd, withoutServiceKeys(env)));
  refuseIfCutOff(root);
  const stateDir = stateFolder(env, commonDir);
  watchCopies({ root, commonDir, stateDir, env }, !place);
  const session = {
    ...context,
    env,
    root,
    commonDir,
    stateDir,
    git: new Git(root, envForGit(env, root)),
    store: new Store(recording || hasStore(stateDir) ? stateDir : null, masker(env)),
  };
  await context.onOpen?.(session);
  return session;
}
