import { advise, oah } from "../platform/advice.ts";
import type { Env } from "../platform/context.ts";
import { insist, type Refusal, refuse } from "../platform/errors.ts";
import { exists, listFolder, writeText } from "../platform/files.ts";
import { type Change, isIgnored } from "../platform/git.ts";
import { cornerAround } from "../platform/layout.ts";
import { CONFIG_FILE, INIT_FILES, packetFile, RULE_PATHS } from "../platform/paths.ts";
import { bothOutputs, captureProgram } from "../platform/process.ts";
import { findShell } from "../platform/programs.ts";
import { shellWord } from "../platform/shell_words.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { widenSparse } from "../platform/sparse.ts";
import { updateSubmodules } from "../platform/submodules.ts";
import { duration, lastLines } from "../platform/text.ts";
import { listWorktrees } from "../platform/worktrees.ts";
import { contentOf } from "../task/content.ts";
import type { Task } from "../task/task.ts";
import { hasBranch, lostTip, restoreBranch } from "./branch.ts";
import { runCheckoutHook, runCheckoutHookIfDue } from "./checkout_hook.ts";
import { beginCommand, endSetup } from "./commands.ts";
import { followCopies, sparingCopies } from "./copies.ts";
import { cornerOf } from "./corner.ts";
import { worktreeEnv } from "./environment.ts";
import { carryInitFiles } from "./init_files.ts";
import { withNet } from "./net/net.ts";
import { keep } from "./origin.ts";
import { takeOriginalWork } from "./original_work.ts";
import { recordMove } from "./places.ts";
import { forSetUp } from "./python_layer.ts";
import { addWorktree, removeWorktree } from "./records.ts";
import { keepFromUnfinished } from "./remove_worktree.ts";
import { fillWorktree } from "./spares.ts";
import { surroundWorktree } from "./surroundings.ts";

const SETUP_TIMEOUT_MS = 30 * 60_000;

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

/** Runs `[worktree] setup` in a folder, up to the first command that fails. Returns the refusal for that. */
export async function runSetup(
  task: Task,
  folder: string,
  usual: Env,
  report = task.session.report,
): Promise<Refusal | null> {
  const { session, state } = task;
  if (task.settings.worktree.setup.length === 0) return null;
  const env = await forSetUp(session, folder, usual);
  for (const command of task.settings.worktree.setup) {
    report({ kind: "doing", text: `setup: ${command}` });
    const argv = [findShell(session), "-c", command];
    const result = await withNet(
      task,
      { kind: "setup", label: "the set-up", folder },
      (traced) =>
        captureProgram(session, { argv, cwd: folder, env: { ...env, ...traced }, totalMs: SETUP_TIMEOUT_MS }),
    );
    report({ kind: "did", ok: result.ok, text: `setup: ${command} (${duration(result.ms)})` });
    if (result.ok) continue;
    const how = result.ended === "timeout" ? "timed out" : `exited with ${result.code}`;
    return {
      code: "OAH_SETUP_FAILED",
      message: `The set-up command \`${command}\` ${how} in ${folder}.`,
      details: lastLines(bothOutputs(result), 12),
      next: advise(
        oah`resume ${task.name}`.after(
          `Correct the cause, or [worktree] setup in ${state.checkout}/${CONFIG_FILE}, then:`,
        ),
        state.started && oah`fix ${task.name} "what broke the set-up"`.noting("to have a worker correct it"),
      ),
    };
  }
  return null;
}

export async function setUpWorktree(task: Task, before: Snapshot): Promise<void> {
  // Before the task has started, its planner may be at work in the folder.
  await surroundWorktree(task, before.tree, !task.state.started);
  beginCommand(task, "setup", before);
  const startedAt = Date.now();
  const copied = await followCopies(task);
  const failure = await sparingCopies(task, () => runSetup(task, task.state.worktree, worktreeEnv(task)));
  if (!failure) await runCheckoutHookIfDue(task);
  await endSetup(task, before, { copied, ms: Date.now() - startedAt, ok: !failure });
  insist(failure);
}
