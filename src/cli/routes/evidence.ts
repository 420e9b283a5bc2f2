import { many, text, toggle, usersOnly } from "../../platform/flags.ts";
import { task } from "./flags.ts";
import { command, group, taskName } from "./spec.ts";

const evidence = () => import("../commands/evidence.ts");
// A report, or a command other than the configured one, is taken at its word.
const VOUCHES = "vouch for browser evidence";
const flags = {
  task,
  here: toggle("This checkout's files, although a task is open"),
  base: text("revision", "For a checkout: the branch whose policy applies (default: the default branch)"),
  flow: many("name", "A flow that must hold, besides those that the policy asks for"),
};

export const evidenceRoutes = {
  evidence: group("Record and verify that browser flows work on exactly these files", {
    record: command({
      brief: "Run the browser tests, or read their report, and bind the result to these files",
      about:
        "With no argument it runs [evidence] command. After -- comes a command to run in its place, such as: " +
        "npx playwright test --reporter=json. A report from an earlier run counts only if no file has changed since.",
      args: { "[report...]": "A Playwright JSON report or a manifest; or, after --, a command" },
      flags: {
        ...flags,
        task: taskName("Default: this worktree's task or the only open one; with none open, this checkout"),
        base: usersOnly(VOUCHES, flags.base),
        flow: usersOnly(VOUCHES, flags.flow),
      },
      usersOnlyArgs: VOUCHES,
      load: async () => (await evidence()).record,
    }),
    verify: command({
      brief: "Check the evidence against the files as they are now; runs nothing",
      args: { "[task]": "Default: this worktree's task or the only open one; with none open, this checkout" },
      flags,
      load: async () => (await evidence()).verify,
    }),
  }),
};
