import { evolve } from "../../modes/evolve/mode.ts";
import { MODES } from "../../modes/index.ts";
import { team } from "../../modes/team/mode.ts";
import { amount, type Flag, many, oneOf, text, toggle, usersOnly } from "../../platform/flags.ts";
import { running, starting, TASK, task, tier, timeoutSeconds } from "./flags.ts";
import { command, taskName } from "./spec.ts";

export const pullRoutes = {
  pr: command({
    brief: "Push the task's branch, and open or update its pull request",
    about: "It scans for secrets and asks first. In the description it writes only between its own markers.",
    args: TASK,
    flags: {
      task,
      yes: toggle("Push without asking"),
      draft: toggle("Open it as a draft"),
    },
    usersOnly: "push a task and open its pull request",
    load: async () => (await import("../commands/pr.ts")).pr,
  }),
};

const { maxCalls, maxMinutes, maxUsd, floor } = running;

const flagsOfModes = (command: "run" | "resume", modes = MODES): Record<never, Flag> =>
  Object.assign({}, ...modes.map(({ flags }) => flags?.[command]));

export const designRoutes = {
  design: command({
    brief: "Work out a big or vague request, one question at a time",
    about:
      "Ends with a packet and a decision record, and writes no code. Enter takes the recommended answer.",
    args: { "[request]": "What you want. Default: go on with the design that is under way" },
    flags: {
      file: text("path", "Read the request from a file"),
      task: taskName("Name the task (default: from the request)"),
      yes: usersOnly(
        "accept a plan and approve its checks unseen",
        toggle("Take each recommended answer, and list it as an assumption"),
      ),
      base: text("revision", "Start from here; REMOTE/BRANCH also lands there"),
      here: toggle("Work on this checkout's current branch"),
      firstCommit: toggle("In an empty repository, make an empty first commit"),
      ...flagsOfModes("run", [team]),
      // The design may be under way already, so these change a task as those of `resume` do.
      ...flagsOfModes("resume", [evolve]),
      maxCalls,
      maxMinutes,
      maxUsd,
      floor,
    },
    load: async () => (await import("../commands/design.ts")).design,
  }),
};

const TASK_TO_SHOW = { "[task]": `${TASK["[task]"]}, or the last to land` };

export const runningRoutes = {
  run: command({
    brief: "Turn a request into a proven, reviewed commit",
    about:
      "Plans, asks you once, then builds, checks, reviews and corrects in a worktree of its own. It never lands.",
    args: { "[request]": "What you want, in your own words" },
    flags: {
      file: text("path", "Read the request from a file"),
      task: text("name", "Name the task (default: from the request)"),
      yes: usersOnly(
        "accept a plan and approve its checks unseen",
        toggle("Accept the drafted intent and approve its checks"),
      ),
      base: text("revision", "Start from here; REMOTE/BRANCH also lands there"),
      here: toggle("Work on this checkout's current branch"),
      firstCommit: toggle("In an empty repository, make an empty first commit"),
      ...flagsOfModes("run"),
      ...starting,
    },
    load: async () => (await import("../commands/run.ts")).run,
  }),
  land: command({
    brief: "Check everything again, and land the reviewed commit",
    args: TASK,
    flags: {
      task,
      check: toggle("Only show the checks"),
      merge: toggle("Check, confirm and land (the default)"),
      confirm: usersOnly("land a task", text("sha", "The full id of the commit, in place of typing y")),
      push: usersOnly(
        "land a task",
        toggle("Push the task's branch, with a pull request where one is needed, and wait for CI"),
      ),
      wait: toggle("Wait for CI on a commit that is pushed"),
      method: oneOf(
        ["merge", "squash", "rebase"],
        "Merge the pull request this way (default: the first that is allowed)",
      ),
      timeoutSeconds: amount("seconds", "How long to wait for CI (default 3600)"),
      acceptUnverifiedCi: usersOnly(
        "land a task",
        text("why", "Land this commit although CI could not be verified"),
      ),
      offline: toggle("With --check: ask neither the remote nor GitHub"),
    },
    usersOnly: "land a task",
    unless: "check",
    load: async () => (await import("../commands/land.ts")).land,
  }),
  diff: command({
    brief: "Show a task's change, committed or not, through git's pager",
    args: TASK_TO_SHOW,
    flags: { task },
    load: async () => (await import("../commands/diff.ts")).diff,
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
      yes: usersOnly(
        "accept a plan and approve its checks unseen",
        toggle("Accept the drafted intent and approve its checks"),
      ),
      ...flagsOfModes("resume"),
      ...running,
    },
    load: async () => (await import("../commands/resume.ts")).resume,
  }),
  answer: command({
    brief: "Answer the question that a task stopped at, and go on",
    about: "The stop, and `oah status TASK`, list the choices.",
    args: {
      ...TASK,
      "[choice]": "Such as yes, revise, retry, waive, widen or undo",
      "[text]": "The reason or instruction, where one is needed",
    },
    flags: {
      task,
      check: text("command", "With amend: the new check"),
      expect: text("text", "With amend: what its output must contain; empty for exit 0 alone"),
      timeout: text("time", "With amend: its time limit, such as 45m"),
      ...running,
    },
    usersOnly: "answer a question that oah has for you",
    load: async () => (await import("../commands/answer.ts")).answer,
  }),
  watch: command({
    brief: "Follow a task live, until it is ready or needs you",
    args: TASK,
    flags: { task, step: text("id", "For a team: follow what this step's worker says and does") },
    load: async () => (await import("../commands/watch.ts")).watch,
  }),
  report: command({
    brief: "Write one HTML page with a task's proof, cost and diff, and print its path",
    args: TASK_TO_SHOW,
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
    load: async () => (await import("../commands/wait.ts")).wait,
  }),
  cancel: command({
    brief: "Stop a run and everything that it started; the work is kept",
    args: TASK,
    flags: { task },
    load: async () => (await import("../commands/cancel.ts")).cancel,
  }),
  log: command({
    brief: "Show what a task has done, or leave a message for its engines",
    args: TASK,
    flags: { task, message: text("text", "Goes into the next brief, and each one after it") },
    load: async () => (await import("../commands/log.ts")).log,
  }),
  fix: command({
    brief: "Correct the open findings, or something that you name",
    about:
      "Without text it makes one correction and commits it. With text it reopens the task, then checks and reviews again.",
    args: { ...TASK, "[text]": "What should change" },
    flags: {
      task,
      fromPr: usersOnly(
        "correct a pull request, push to it and resolve its bots' threads",
        toggle("Correct the pull request's failed checks and open threads, and push after a yes"),
      ),
      yes: toggle("With --from-pr: push without asking"),
      wait: toggle("With --from-pr: wait for CI, then resolve the bots' threads that were addressed"),
      finding: many("id", "Correct only this finding"),
      engine: text("name", "Give this correction to another engine; this is recorded"),
      tier,
      timeoutSeconds,
      ...running,
    },
    load: async () => (await import("../commands/fix.ts")).fix,
  }),
  sync: command({
    brief: "Rebase onto the moved target branch, then check and review again",
    args: TASK,
    flags: { task, ...running },
    load: async () => (await import("../commands/sync.ts")).sync,
  }),
};
