import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { exists, listFolder, writeText } from "../platform/files.ts";
import { type Change, isIgnored } from "../platform/git.ts";
import { cornerAround } from "../platform/layout.ts";
import { INIT_FILES, packetFile, RULE_PATHS } from "../platform/paths.ts";
import { shellWord } from "../platform/shell_words.ts";
import { widenSparse } from "../platform/sparse.ts";
import { updateSubmodules } from "../platform/submodules.ts";
import { listWorktrees } from "../platform/worktrees.ts";
import { contentOf } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import { hasBranch, lostTip, restoreBranch } from "./branch.ts";
import { runCheckoutHook } from "./checkout_hook.ts";
import { cornerOf } from "./corner.ts";
import { carryInitFiles } from "./init_files.ts";
import { keep } from "./origin.ts";
import { takeOriginalWork } from "./original_work.ts";
import { recordMove } from "./places.ts";
import { addWorktree, removeWorktree } from "./records.ts";
import { keepFromUnfinished } from "./remove_worktree.ts";
import { fillWorktree } from "./spares.ts";
import { surroundWorktree } from "./surroundings.ts";

export { filesToCopy } from "./copies.ts";

/** Brings the checkout's `init` files into the task, as the user's own content. */
export async function carryRules(task: Task): Promise<void> {
  const { git, session } = task;
  const { rules, checkout, worktree, base, own, touched } = task.state;
  const before = rules.fromCheckout ? await git.changes(base, (await task.snapshot()).tree) : [];
  if (rules.fromCheckout && own) carryInitFiles(rules, checkout, worktree, session.env);
  const [snapshot, ignoresTasks] = await Promise.all([
    task.snapshot(),
    own && isIgnored(git, packetFile(task.name)),
  ]);
  const changes = rules.fromCheckout ? await git.changes(base, snapshot.tree) : [];
  const carried = own ? rules.carried?.filter((path) => !touched.includes(path)) ?? [] : [];
  const inits = changes.filter(({ path }) => [...INIT_FILES, ...carried].includes(path));
  // One that the work had changed is not `init`'s alone, unless it was just written whole.
  const isFresh = ({ path, blob }: Change) =>
    before.every((each) => each.path !== path || (RULE_PATHS.includes(path) && each.blob !== blob)) ||
    task.state.commit.initFiles[path]?.blob === blob;
  task.record({
    type: "prepared",
    content: await contentOf(git, snapshot),
    kept: keep(inits, snapshot.tree),
    initFiles: keep(inits.filter(isFresh), snapshot.tree),
    ignoresTasks: ignoresTasks || task.state.ignoresTasks,
  });
}

/** In a sparse checkout, oah's own worktree also gets the task's files and whatever it may change. */
export async function bringScopeIn(task: Task, git = task.git): Promise<void> {
  const { state, settings } = task;
  if (state.own) await widenSparse(git, [".oah", settings.wiki.dir, ...state.scope]);
}

/** Clears the way for a worktree that has to be made again. */
async function giveUpWorktree(task: Task): Promise<void> {
  const { session, name, state: { worktree, branch, corner, copiedFrom } } = task;
  const next = (first: string) => oah`resume ${name}`.after(`${first}, then:`);
  if (listFolder(worktree).length > 0) {
    refuse("OAH_WORKTREE_MISSING", `${worktree} holds files, but is no longer a git worktree.`, {
      next: next("Move that folder away"),
    });
  }
  const user = (await listWorktrees(session.git)).find((each) =>
    each.branch === branch && exists(`${each.path}/.git`)
  );
  if (user) {
    refuse("OAH_WORKTREE_MISSING", `${worktree} is gone, and ${branch} is checked out in ${user.path}.`, {
      next: next(`Leave that branch (git -C ${shellWord(user.path)} switch --detach)`),
    });
  }
  if (!await hasBranch(task)) await restoreBranch(task, await lostTip(task));
  task.record({ type: "worktree-lost" });
  task.notice(
    "OAH_WORKTREE_REMADE",
    copiedFrom
      ? "This repository is a copy, so the task has got a worktree of its own."
      : `The worktree was deleted or moved away, and was made again from ${branch}.`,
  );
  if (exists(corner) && cornerAround(worktree) === corner) return;
  await removeWorktree(session, worktree);
  const usual = await cornerOf(session);
  recordMove(task, { corner: usual, worktree: `${usual}/worktrees/${name}` });
}

/** Makes the task's worktree, or makes it again from its branch if the folder is gone. */
export async function prepareWorktree(task: Task): Promise<void> {
  const { git } = task.session;
  const { copiedFrom, content, implemented } = task.state;
  if (task.state.prepared) await giveUpWorktree(task);
  const { worktree, branch, start, accepted, ledger, draft } = task.state;
  const tip = await git.commitOf(`refs/heads/${branch}`);
  await keepFromUnfinished(task, tip ?? start);
  // A crash may have left half a checkout, and half of git's record of it, which git then cannot read.
  await removeWorktree(task.session, worktree);
  await addWorktree(task.session, git, worktree, tip ? [branch!] : ["--no-track", "-b", branch!, start]);
  await fillWorktree(task);
  await bringScopeIn(task);
  await updateSubmodules(task.git, task.state.checkout);
  await surroundWorktree(task, tip ?? start);
  await runCheckoutHook(task);
  const texts = { "PACKET.md": accepted?.packet ?? draft?.packet, "GATES.md": ledger?.text ?? draft?.ledger };
  for (const [file, text] of Object.entries(texts)) {
    if (text) writeText(`${task.state.worktree}/.oah/tasks/${task.name}/${file}`, text);
  }
  await carryRules(task);
  if (copiedFrom) await takeOriginalWork(task, copiedFrom, { content, implemented });
}
