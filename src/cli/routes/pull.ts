import { toggle } from "../../platform/flags.ts";
import { command } from "../spec.ts";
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
    usersOnly: "push a task and open its pull request",
    load: async () => (await import("../commands/pr.ts")).pr,
  }),
};
