import { text, toggle, usersOnly } from "../../platform/flags.ts";
import { starting } from "./flags.ts";
import { command } from "./spec.ts";

export const adoptRoutes = {
  adopt: command({
    brief: "Prove and review the work that is already on your branch",
    about: "Copies the current branch's commits and edits into a task, and plans its checks from the diff. " +
      "Your branch and files stay as they are.",
    args: { "[request]": "What the work is meant to do. Default: the planner reads that from the diff" },
    flags: {
      task: text("name", "Name the task (default: from the request, or the branch)"),
      yes: usersOnly(
        "accept a plan and approve its checks unseen",
        toggle("Accept the drafted intent and approve its checks"),
      ),
      ...starting,
    },
    load: async () => (await import("../commands/adopt.ts")).adopt,
  }),
};
