import { many, text, toggle, usersOnly } from "../../platform/flags.ts";
import { starting, task } from "./flags.ts";
import { command, group } from "./spec.ts";

const ciCheckRoutes = {
  check: command({
    brief: "Judge a change by its base's policy, gates and receipts",
    about:
      "On GitHub Actions the commits come from the job's event; elsewhere they are the default branch and HEAD. " +
      "It names the required checks, and waits for none.",
    flags: {
      base: text("sha", "The commit whose rules judge the change"),
      head: text("sha", "The commit to judge"),
      gates: usersOnly(
        "run a branch's checks unapproved",
        toggle("Also run the base's standing gates and the branch's own checks, unasked"),
      ),
    },
    load: async () => (await import("../commands/ci_check.ts")).check,
  }),
};

const gap = () => import("../commands/gap.ts");
const policy = () => import("../commands/policy.ts");

export const policyRoutes = {
  policy: group("Check the repository's policy, and see what it asks of a change", {
    check: command({
      brief: "Validate .oah/policy.json as it is in this checkout",
      args: { "[file]": "Another file in its place" },
      flags: {},
      load: async () => (await policy()).check,
    }),
    explain: command({
      brief: "Say what a change needs before it may land, and why",
      about: "The policy is the base commit's. Neither the remote nor GitHub is asked.",
      args: {
        "[task]": "Default: this worktree's task, else this checkout's changes, else the only open task",
      },
      flags: { task, base: text("revision", "Judge this checkout as a pull request to here") },
      load: async () => (await policy()).explain,
    }),
    "no-ci": command({
      brief: "State in the policy that the project has no CI that oah can read",
      about:
        "Each landing then records the reason, and does not ask for one. It excuses no CI that oah can read.",
      args: { "<why>": "The reason, in your own words" },
      flags: {},
      usersOnly: "state that the project has no CI",
      load: async () => (await policy()).noCi,
    }),
    schema: command({
      brief: "Print the policy's JSON Schema, for an editor",
      flags: {},
      load: async () => (await policy()).schema,
    }),
  }),
  gap: group("Turn a regression into a standing gate", {
    add: command({
      brief: "Record a regression, and run a task that fixes it",
      about:
        "The task's first check must fail without the fix and pass with it. It lands as a standing gate.",
      args: { "[regression]": "What went wrong, in your own words" },
      flags: {
        file: text("path", "Read it from a file"),
        check: usersOnly(
          "approve a gap's checks",
          text("command", "A command that fails because of it, in place of the planner's"),
        ),
        expect: text("text", "What that command prints when all is well"),
        task: text("name", "Name the task (default: from your words)"),
        yes: usersOnly("approve a gap's checks", toggle("Accept the drafted intent and approve its checks")),
        base: text("revision", "Start from here; REMOTE/BRANCH also lands there"),
        here: toggle("Work on this checkout's current branch"),
        ...starting,
      },
      load: async () => (await gap()).add,
    }),
    list: command({
      brief: "Show the open gaps, and how long the others took to close",
      flags: {},
      load: async () => (await gap()).list,
    }),
  }),
  ci: group("Hold every change to the policy on GitHub", {
    init: command({
      brief: "Write a GitHub workflow that checks the policy, scans for secrets and runs the tests",
      about:
        "It shows the workflow and asks first. It changes no setting on GitHub, and prints the ruleset to add.",
      flags: {
        os: many("system", "Test on linux (the default), macos or windows"),
        test: text("command", "The test command, in place of the detected one"),
        releaseUrl: text("url", "The folder of oah's release files, or its repository on GitHub"),
        factory: toggle("Also write a workflow that runs `oah factory`, with a runner for each issue"),
        yes: toggle("Write without asking"),
        dryRun: toggle("Only show the workflow and the ruleset"),
        force: toggle("Replace a workflow that you wrote or edited"),
      },
      usersOnly: "write a workflow for GitHub",
      unless: "dryRun",
      load: async () => (await import("../commands/ci_init.ts")).init,
    }),
    ...ciCheckRoutes,
  }),
};
