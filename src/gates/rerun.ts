// Runs gates on a commit with the code that runs a task's, in a worktree and a store that last for this command only.
import { oah } from "../platform/advice.ts";
import type { Config } from "../platform/config.ts";
import type { Progress } from "../platform/context.ts";
import { checked, refuse } from "../platform/errors.ts";
import { scratchFolder } from "../platform/files.ts";
import type { Session } from "../platform/repository.ts";
import { masker } from "../platform/secrets.ts";
import { Store } from "../platform/store.ts";
import { updateSubmodules } from "../platform/submodules.ts";
import { contentOf } from "../task/content.ts";
import type { Rules } from "../task/events.ts";
import { Task } from "../task/task.ts";
import { worktreeEnv } from "../worktree/environment.ts";
import { dataFolderOf } from "../worktree/origin.ts";
import { needsSetup } from "../worktree/pending.ts";
import { removeWorktreeIn, worktreeIn } from "../worktree/scratch_worktree.ts";
import { setUpWorktree } from "../worktree/worktree.ts";
import { checkGates } from "./check.ts";
import type { Gate } from "./ledger.ts";
import { type Evidence, statusOf } from "./status.ts";

/** Through these files a step talks to the runner. A check is the branch's code, and gets no say there. */
const RUNNER_FILES = /^GITHUB_(OUTPUT|STEP_SUMMARY|ENV|PATH|STATE)$/;

interface Subject {
  base: string;
  head: string;
  rules: Rules;
  content: string;
}

class CommitTask extends Task {
  /** Both runners read a ledger alike, and a CI machine has only the built-in one. */
  override get baseSettings(): Config {
    const config = super.baseSettings;
    return { ...config, gates: { ...config.gates, runner: "builtin" } };
  }

  /** Its store ends with this run. */
  protected override hold(): void {}
}

function openScratchTask(
  session: Session,
  { base, head, rules, content }: Subject,
  folder: string,
): Task {
  const env = Object.fromEntries(Object.entries(session.env).filter(([name]) => !RUNNER_FILES.test(name)));
  // A task's other notices name commands and folders that do not outlast this run.
  const report = (progress: Progress) =>
    (progress.kind === "notice" && progress.code !== "OAH_WORK_VANISHED") || session.report(progress);
  const task = new CommitTask({
    ...session,
    env,
    report,
    stateDir: folder,
    store: new Store(null, masker(env)),
  }, "ci");
  task.record({
    type: "opened",
    origin: {
      name: "ci",
      request: null,
      own: true,
      checkout: session.root,
      worktree: worktreeIn(folder),
      branch: null,
      target: { remote: null, branch: "" },
      base,
      start: head,
      rules,
      settings: rules.config,
      kept: {},
      content,
      remarks: [],
    },
  }, { type: "adopted", author: null, content, commits: [] });
  return task;
}

async function runIn(task: Task, gates: Gate[]): Promise<Map<Gate, Evidence | null>> {
  const before = await task.snapshot();
  const { problem } = await checked(async () =>
    await needsSetup(task, before) && setUpWorktree(task, before)
  );
  if (problem) {
    refuse(problem.code, problem.message, {
      details: problem.details,
      next: oah`ci check --gates`.after(
        "Correct the cause, or install what [worktree] setup needs in a step before:",
      ),
    });
  }
  // Asking for the gates to be run is the consent, and it ends with this store. So would any lesson.
  for (const { checkDigest } of gates) task.session.store.append({ type: "approval" }, { key: checkDigest });
  task.record({ type: "red-adopted", gates: gates.map(({ digest }) => digest) });
  const shown = new Map<Gate, Evidence | null>();
  for (const gate of gates) {
    const snapshot = await task.snapshot();
    const gateInputs = { snapshot, env: worktreeEnv(task), content: await contentOf(task.git, snapshot) };
    const { key } = await statusOf(task, gate, gateInputs);
    await checkGates(task, [gate], gateInputs);
    shown.set(gate, task.session.store.latest<Evidence>("evidence", key));
  }
  return shown;
}

/** What each of `gates` shows on exactly the head, after the base's set-up. The caller's checkout is not touched. */
export async function rerunGates(
  session: Session,
  subject: Subject,
  gates: Gate[],
): Promise<Map<Gate, Evidence | null>> {
  if (gates.length === 0) return new Map();
  using scratch = scratchFolder(`${await dataFolderOf(session)}/reviews`);
  const task = openScratchTask(session, subject, Deno.realPathSync(scratch.path).replaceAll("\\", "/"));
  const { worktree } = task.state;
  try {
    await session.git.run(["worktree", "add", "--quiet", "--detach", worktree, subject.head]);
    await updateSubmodules(task.git, session.root);
    return await runIn(task, gates);
  } finally {
    await removeWorktreeIn(session.git, scratch.path);
  }
}
