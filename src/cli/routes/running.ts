import { LAUNCHERS } from "../../modes/team/state.ts";
import { amount, command, many, oneOf, text, toggle, whole } from "../spec.ts";
import { tier } from "./difficulty.ts";
import { running, TASK, task, timeoutSeconds } from "./flags.ts";

const asking = () => import("../commands/asking.ts");
const steering = () => import("../commands/steering.ts");

const tries = whole("n", "With --optimize: how many attempts in all (default 20)");

const launcher = oneOf([...LAUNCHERS], "With --team: where each worker is shown (default process)");
const evolving = {
  evolve: toggle("Grow the spec and build again, until it stops changing"),
  maxGenerations: whole("n", "With --evolve: how many generations at most (default 5)"),
  approveNewChecks: toggle("With --evolve: let the checks that it adds run unasked"),
};

export const runningRoutes = {
  run: command({
    brief: "Turn a request into a proven, reviewed commit",
    about:
      "Plans, asks you once, then builds, checks, reviews and corrects in a worktree of its own. It never lands.",
    args: { "[request]": "What you want, in your own words" },
    flags: {
      file: text("path", "Read the request from a file"),
      task: text("name", "Name the task (default: from the request)"),
      yes: toggle("Accept the drafted intent and approve its checks"),
      base: text("revision", "Start from here; REMOTE/BRANCH also lands there"),
      here: toggle("Work on this checkout's current branch"),
      firstCommit: toggle("In an empty repository, make an empty first commit"),
      ...evolving,
      team: whole("n", "Plan the work as steps, and run up to this many workers at a time"),
      launcher,
      optimize: text("command", "Run experiments on the number that this command prints last"),
      minimize: toggle("With --optimize: lower is better"),
      maximize: toggle("With --optimize: higher is better"),
      direction: text("path", "With --optimize: a file of directions, read anew for each attempt"),
      protect: many("path", "With --optimize: one more file or folder that no worker may change"),
      repeats: whole("n", "With --optimize: runs of each side of a comparison (default 5)"),
      tries,
      ...running,
    },
    load: async () => (await asking()).run,
  }),
  land: command({
    brief: "Check everything again, and land the reviewed commit",
    args: TASK,
    flags: {
      task,
      check: toggle("Only show the checks"),
      merge: toggle("Check, confirm and land (the default)"),
      confirm: text("sha", "The full id of the commit, in place of typing y"),
      push: toggle("Push the task's branch, with a pull request where one is needed, and wait for CI"),
      wait: toggle("Wait for CI on a commit that is pushed"),
      method: oneOf(
        ["merge", "squash", "rebase"],
        "Merge the pull request this way (default: the first that is allowed)",
      ),
      timeoutSeconds: amount("seconds", "How long to wait for CI (default 3600)"),
      acceptUnverifiedCi: text("why", "Land this commit although CI could not be verified"),
      offline: toggle("With --check: ask neither the remote nor GitHub"),
    },
    load: async () => (await import("../commands/land.ts")).landTask,
  }),
  status: command({
    brief: "Show open tasks, their leases and their next steps",
    args: { "[task]": "Default: every open task" },
    flags: {
      task,
      fetch: toggle("First ask the remote for teammates' leases"),
      offline: toggle("Do not ask GitHub whether a pull request was merged"),
    },
    load: async () => (await import("../commands/status.ts")).status,
  }),
  resume: command({
    brief: "Go on with a task, taking up any edits made by hand",
    args: TASK,
    flags: {
      task,
      yes: toggle("Accept the drafted intent and approve its checks"),
      ...evolving,
      tries,
      team: whole("n", "For a team: how many workers at a time from now on"),
      launcher,
      ...running,
    },
    load: async () => (await asking()).resume,
  }),
  answer: command({
    brief: "Answer the question that a task stopped at, and go on",
    about: "The stop, and `oah status TASK`, list the choices.",
    args: {
      ...TASK,
      "[choice]": "Such as yes, retry, waive, widen or undo",
      "[text]": "The reason or instruction, where one is needed",
    },
    flags: {
      task,
      check: text("command", "With amend: the new check"),
      expect: text("text", "With amend: what its output must contain; empty for exit 0 alone"),
      timeout: text("time", "With amend: its time limit, such as 45m"),
      ...running,
    },
    load: async () => (await asking()).answer,
  }),
  watch: command({
    brief: "Follow a task live, until it is ready or needs you",
    args: TASK,
    flags: { task, step: text("id", "For a team: follow what this step's worker says and does") },
    load: async () => (await steering()).watch,
  }),
  report: command({
    brief: "Write one HTML page with a task's proof, cost and diff, and print its path",
    args: { "[task]": "Default: this worktree's task, the only open one, or the last to land" },
    flags: {
      task,
      out: text("path", "Write it here, in place of oah's state folder"),
      offline: toggle("Ask neither the remote nor GitHub"),
    },
    load: async () => (await import("../commands/report.ts")).report,
  }),
  wait: command({
    brief: "Wait for a run or call, and exit as it did",
    args: TASK,
    flags: { task, timeoutSeconds: amount("seconds", "Exit 75 after this long (default 540)") },
    load: async () => (await steering()).wait,
  }),
  cancel: command({
    brief: "Stop a run and everything that it started; the work is kept",
    args: TASK,
    flags: { task },
    load: async () => (await steering()).cancelTask,
  }),
  log: command({
    brief: "Show what a task has done, or leave a message for its engines",
    args: TASK,
    flags: { task, message: text("text", "Goes into the next brief, and each one after it") },
    load: async () => (await steering()).log,
  }),
  fix: command({
    brief: "Correct the open findings, or something that you name",
    about:
      "Without text it makes one correction and commits it. With text it reopens the task, then checks and reviews again.",
    args: { ...TASK, "[text]": "What should change" },
    flags: {
      task,
      fromPr: toggle("Correct the pull request's failed checks and open threads, and push after a yes"),
      yes: toggle("With --from-pr: push without asking"),
      wait: toggle("With --from-pr: wait for CI, then resolve the bots' threads that were addressed"),
      finding: many("id", "Correct only this finding"),
      engine: text("name", "Give this correction to another engine; this is recorded"),
      tier,
      timeoutSeconds,
      ...running,
    },
    load: async () => (await asking()).fix,
  }),
  sync: command({
    brief: "Rebase onto the moved target branch, then check and review again",
    args: TASK,
    flags: { task, ...running },
    load: async () => (await asking()).sync,
  }),
};
