import { oneOf, text, toggle, usersOnly } from "../../platform/flags.ts";
import { command } from "./spec.ts";

export const shellRoutes = {
  completions: command({
    brief: "Print the script that completes oah's commands in your shell",
    about: "Its first line says how to load it.",
    args: { shell: "bash, zsh, fish or powershell" },
    flags: {},
    load: async () => (await import("../commands/completions.ts")).completions,
  }),
};

const OPTIONS = {
  Rules: "the rules block in AGENTS.md and the oah skill",
  Mcp: "oah's MCP server for both engines",
  Hooks: "the engines' hooks and git's pre-push hook",
  Agents: "a Claude Code subagent for each tier",
  Skills: "oah's skills for your own sessions",
  Jev: "TypeSafe Jev as the judge of difficulty",
  Unlazy: "unlazy, at its pinned commit, as the runner of checks",
  Updates: "updates of the tools after the last lease ends",
  Orca: "Orca, a desktop app for worktrees",
  Aside: "Aside, a browser for the engines",
};

const optionFlags = Object.fromEntries(
  Object.entries(OPTIONS).flatMap(([name, what]) => [
    [`with${name}`, toggle(`Set up ${what}`)],
    [`without${name}`, toggle("Leave that out, or take it out again")],
  ]),
) as Record<`with${"" | "out"}${keyof typeof OPTIONS}`, ReturnType<typeof toggle>>;

export const setupRoutes = {
  init: command({
    brief: "Set this project up: learns its set-up and checks, and shows the plan first",
    about:
      "It asks at most three questions, and writes only what is missing. The files need no commit: the first task takes them along.",
    flags: {
      yes: toggle("Take the default answers, and write without asking. It runs none of the project's code."),
      try: usersOnly(
        "approve the project's standing gates",
        toggle("Run the set-up and the checks once in a scratch worktree, which also approves them"),
      ),
      private: toggle("Commit nothing of oah's, for a repository that is not your own"),
      dryRun: toggle("Only show the plan"),
      force: toggle("Replace oah's files, also the config and those that you edited; never the wiki's"),
      commit: toggle("Commit the files that hold nothing but oah's changes"),
      lang: oneOf(["en", "ko"], "The language of the rules block"),
      ...optionFlags,
    },
    load: async () => (await import("../commands/init.ts")).init,
  }),
  doctor: command({
    brief: "Check the tools, the sign-ins and this project, and give the fix for each",
    about: "It fails only for what is required. It works outside a repository too.",
    flags: {
      install: toggle("Offer each missing required or recommended tool, with its maker's command"),
      yes: toggle("With --install: run those commands without asking"),
    },
    load: async () => (await import("../commands/doctor.ts")).doctor,
  }),
  update: command({
    brief: "Update the engines, skills and pinned tools, while no task is at work",
    args: { "[status]": "Show the last update's results instead" },
    flags: {
      dryRun: toggle("Only show what would be updated"),
      unattended: toggle("Leave the project's files alone, as the update after a lease does"),
    },
    load: async () => (await import("../commands/update.ts")).update,
  }),
  uninstall: command({
    brief: "Remove what oah added to this project, or to this machine",
    about: "It shows the plan first. Tasks, the wiki and unlanded work stay.",
    flags: {
      global: toggle("Remove what oah added outside any project instead"),
      program: toggle("With --global: remove the program too, without asking"),
      yes: toggle("Remove without asking"),
      dryRun: toggle("Only show the plan"),
    },
    load: async () => (await import("../commands/uninstall.ts")).uninstall,
  }),
  demo: command({
    brief: "Watch the whole loop in a scratch repository",
    flags: {
      engines: oneOf(["scripted", "real"], "A script with no model (default), or the installed engines"),
      keep: toggle("Keep the scratch repository"),
    },
    load: async () => (await import("../commands/demo.ts")).demo,
  }),
  clean: command({
    brief: "Remove oah's own clean, landed worktrees and old call logs",
    about: "It never follows a link, and lists what it kept and why.",
    flags: {
      dryRun: toggle("Only show what would be removed"),
      logDays: text("days", "Keep an ended task's call logs for this long (default 14)"),
      setAside: toggle(
        "Also delete, for good, the files, undone changes and vanished work kept from ended tasks",
      ),
      remains: { ...toggle("Only delete what oah has already taken out of use"), hidden: true },
    },
    load: async () => (await import("../commands/clean.ts")).cleanUp,
  }),
};
