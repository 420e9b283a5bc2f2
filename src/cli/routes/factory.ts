import { amount, text, toggle, whole } from "../../platform/flags.ts";
import { command } from "./spec.ts";

export const factoryRoutes = {
  factory: command({
    brief: "Turn labelled GitHub issues into pull requests",
    about:
      "It takes open issues that have the label and were written by someone with write access. Starting it is your\n" +
      "standing consent to accept their plans, run their checks and push their branches. It never lands.",
    flags: {
      label: text("name", "The label that marks an issue (default oah)"),
      once: toggle("Go through the issues once, as for cron"),
      issue: whole("number", "Only this issue"),
      list: toggle("Only say what it would do with each issue"),
      pollSeconds: amount("seconds", "The pause between two looks (default 120)"),
      maxCorrections: whole("n", "How often a pull request is corrected before it asks (default 3)"),
      maxCalls: whole("n", "Each issue's limit on engine calls (default 60)"),
      maxMinutes: amount("n", "Its limit on working time (default 720)"),
      maxUsd: amount("n", "Its limit on the cost that engines report (default 50)"),
    },
    usersOnly: "accept plans and push branches for the repository's issues, unseen",
    unless: "list",
    load: async () => (await import("../commands/factory.ts")).factory,
  }),
};
