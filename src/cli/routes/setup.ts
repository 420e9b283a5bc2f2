import { command, oneOf, text, toggle } from "../spec.ts";

const setup = () => import("../commands/setup.ts");

export const setupRoutes = {
  init: command({
    brief: "Write the config, ignore entries and a standing gate for your tests",
    about: "It keeps what exists. The files need no commit: the first task takes them along.",
    flags: { yes: toggle("Write without asking"), dryRun: toggle("Only show what would be written") },
    load: async () => (await setup()).init,
  }),
  demo: command({
    brief: "Watch the whole loop in a scratch repository",
    flags: {
      engines: oneOf(["scripted", "real"], "A script with no model (default), or the installed engines"),
      keep: toggle("Keep the scratch repository"),
    },
    load: async () => (await setup()).demo,
  }),
  clean: command({
    brief: "Remove oah's own clean, landed worktrees and old call logs",
    about: "It never follows a link, and lists what it kept and why.",
    flags: {
      dryRun: toggle("Only show what would be removed"),
      logDays: text("days", "Keep an ended task's call logs for this long (default 14)"),
    },
    load: async () => (await import("../commands/clean.ts")).cleanUp,
  }),
};
