import { command, group, many, text, toggle } from "../spec.ts";
import { ciCheckRoutes } from "./ci_check.ts";
import { task } from "./flags.ts";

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
    schema: command({
      brief: "Print the policy's JSON Schema, for an editor",
      flags: {},
      load: async () => (await policy()).schema,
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
        yes: toggle("Write without asking"),
        dryRun: toggle("Only show the workflow and the ruleset"),
        force: toggle("Replace a workflow that you wrote or edited"),
      },
      load: async () => (await import("../commands/ci_init.ts")).init,
    }),
    ...ciCheckRoutes,
  }),
};
