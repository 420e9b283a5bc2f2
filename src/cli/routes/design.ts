import { text, toggle, usersOnly } from "../../platform/flags.ts";
import { command, taskName } from "../spec.ts";
import { running } from "./flags.ts";

const { maxCalls, maxMinutes, maxUsd, floor } = running;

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
      ...{ maxCalls, maxMinutes, maxUsd, floor },
    },
    load: async () => (await import("../commands/design.ts")).design,
  }),
};
