import { dirname, isAbsolute, join, resolve } from "pathe";
import { refuse } from "../platform/errors.ts";
import {
  DRAFT_SUFFIX,
  exists,
  listFolder,
  lstat,
  makeFolder,
  readText,
  remove,
  rename,
  writeText,
} from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import { CONFIG_FILE, INIT_FILES } from "../platform/paths.ts";
import { bothOutputs, captureProgram } from "../platform/process.ts";
import { findShell } from "../platform/programs.ts";
import { settleIndex, type Snapshot } from "../platform/snapshot.ts";
import { widenSparse } from "../platform/sparse.ts";
import { updateSubmodules } from "../platform/submodules.ts";
import { duration, lastLines } from "../platform/text.ts";
import { beginCommand, endSetup } from "./commands.ts";
import { contentOf } from "./content.ts";
import { worktreeEnv } from "./environment.ts";
import { carryInitFiles } from "./init_files.ts";
import { keep } from "./origin.ts";
import type { Task } from "./task.ts";

const SETUP_TIMEOUT_MS = 30 * 60_000;
/** These hold absolute paths and links into the checkout that made them. */
const NEVER_COPIED = ["node_modules", ".venv", "venv"];

function isInVirtualenv(root: string, path: string): boolean {
  const folder = dirname(path);
  return folder !== "." && (exists(`${root}/${folder}/pyvenv.cfg`) || isInVirtualenv(root, folder));
}

/** The untracked files in `root` that `[worktree] copy` names. */
export async function filesToCopy(task: Task, root: string): Promise<string[]> {
  const patterns = task.settings.worktree.copy;
  if (patterns.length === 0) return [];
  const outside = patterns.find((pattern) => isAbsolute(pattern) || join(pattern).startsWith(".."));
  if (outside) {
    refuse("OAH_CONFIG_INVALID", `${CONFIG_FILE}: worktree.copy: "${outside}" is outside the checkout.`);
  }
  const listing = await task.session.git.at(root).run([
    ...["ls-files", "-z", "--others", "--"],
    ...patterns.map((pattern) => `:(glob)${pattern.replaceAll("\\", "/")}`),
    ...NEVER_COPIED.map((name) => `:(glob,exclude)**/${name}/**`),
  ]);
  return splitNul(listing).filter((path) => !path.endsWith("/") && !isInVirtualenv(root, path));
}

async function copyIgnored(task: Task): Promise<string[]> {
  const { checkout, worktree } = task.state;
  const paths = await filesToCopy(task, checkout);
  for (const path of paths.filter((each) => !lstat(`${worktree}/${each}`))) {
    makeFolder(dirname(`${worktree}/${path}`));
    // Through a rename, since half a copy would never be replaced.
    Deno.copyFileSync(`${checkout}/${path}`, `${worktree}/${path}${DRAFT_SUFFIX}`);
    rename(`${worktree}/${path}${DRAFT_SUFFIX}`, `${worktree}/${path}`);
  }
  return paths;
}

/** Brings the checkout's `init` files into the task, as the user's own content. */
export async function carryRules(task: Task): Promise<void> {
  const { rules, checkout, worktree, base, own, touched } = task.state;
  if (rules.fromCheckout && own) carryInitFiles(rules, checkout, worktree, task.session.env);
  const snapshot = await task.snapshot();
  const changes = rules.fromCheckout ? await task.git.changes(base, snapshot.tree) : [];
  const carried = own ? rules.carried?.filter((path) => !touched.includes(path)) ?? [] : [];
  const kept = keep(changes.filter(({ path }) => [...INIT_FILES, ...carried].includes(path)), snapshot.tree);
  task.record({ type: "prepared", content: await contentOf(task.git, snapshot), kept });
}

/** In a sparse checkout, oah's own worktree also gets the task's files and whatever it may change. */
export async function bringScopeIn(task: Task, git = task.git): Promise<void> {
  const { state, settings } = task;
  if (state.own) await widenSparse(git, [".oah", settings.wiki.dir, ...state.scope]);
}

/** A crash may have left half a checkout, and half of git's record of it, which git then cannot read. */
export function removeUnfinished({ session, state: { worktree } }: Task): void {
  const records = `${session.commonDir}/worktrees`;
  for (const { name } of listFolder(records)) {
    const dotGit = readText(`${records}/${name}/gitdir`)?.trim();
    if (dotGit && resolve(records, name, dotGit) === `${worktree}/.git`) remove(`${records}/${name}`);
  }
  remove(worktree);
}

/** Makes the task's worktree, or makes it again from its branch if the folder is gone. */
export async function prepareWorktree(task: Task): Promise<void> {
  const { git } = task.session;
  const { worktree, branch, start, accepted, ledger, draft } = task.state;
  // A folder that still holds files is left as it is, and git refuses it.
  if (task.state.prepared && listFolder(worktree).length === 0) {
    task.record({ type: "worktree-lost" });
    task.notice("OAH_WORKTREE_REMADE", `The worktree was gone, and was made again from ${branch}.`);
  }
  // Until it is recorded as prepared, nobody has worked in it.
  if (!task.state.prepared) removeUnfinished(task);
  makeFolder(dirname(worktree));
  const from = await git.commitOf(`refs/heads/${branch}`)
    ? [worktree, branch!]
    : ["--no-track", "-b", branch!, worktree, start];
  // Forced, so that git reuses the registration of a folder that is gone, also one that a crash left locked.
  await git.run(["worktree", "add", "--quiet", "--force", "--force", ...from]);
  await bringScopeIn(task);
  await settleIndex(task.git, task.session.signal);
  await updateSubmodules(task.git, task.state.checkout);
  const texts = { "PACKET.md": accepted?.packet ?? draft?.packet, "GATES.md": ledger?.text ?? draft?.ledger };
  for (const [file, text] of Object.entries(texts)) {
    if (text) writeText(`${worktree}/.oah/tasks/${task.name}/${file}`, text);
  }
  await carryRules(task);
}

export async function setUpWorktree(task: Task, before: Snapshot): Promise<void> {
  const { session } = task;
  const { worktree, checkout } = task.state;
  beginCommand(task, "setup", before);
  const startedAt = Date.now();
  const copied = await copyIgnored(task);
  let failure: { command: string; how: string; output: string } | null = null;
  for (const command of task.settings.worktree.setup) {
    session.report({ kind: "doing", text: `setup: ${command}` });
    const argv = [findShell(session), "-c", command];
    const result = await captureProgram(session, {
      argv,
      cwd: worktree,
      env: worktreeEnv(task),
      totalMs: SETUP_TIMEOUT_MS,
    });
    session.report({ kind: "did", ok: result.ok, text: `setup: ${command} (${duration(result.ms)})` });
    if (result.ok) continue;
    const how = result.ended === "timeout" ? "timed out" : `exited with ${result.code}`;
    failure = { command, how, output: bothOutputs(result) };
    break;
  }
  await endSetup(task, before, { copied, ms: Date.now() - startedAt, ok: !failure });
  if (failure) {
    refuse("OAH_SETUP_FAILED", `The set-up command \`${failure.command}\` ${failure.how} in ${worktree}.`, {
      details: lastLines(failure.output, 12),
      next:
        `Correct the cause, or [worktree] setup in ${checkout}/${CONFIG_FILE}, then: oah resume ${task.name}` +
        (task.state.started
          ? `\noah fix ${task.name} "what broke the set-up"  # to have a worker correct it`
          : ""),
    });
  }
}
