import { command, toggle } from "../spec.ts";
import { TASK, task } from "./flags.ts";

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
    load: async () => (await import("../commands/pull.ts")).pullRequest,
  }),
};
