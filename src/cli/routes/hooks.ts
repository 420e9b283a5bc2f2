import { toggle } from "../../platform/flags.ts";
import { command, group } from "./spec.ts";

const hooks = () => import("../commands/hooks.ts");
const KINDS = { "[kind...]": "claude, codex, git, or one hook such as stop or pre-push (default: all)" };
const dryRun = toggle("Only show what would change");

export const hookRoutes = {
  hooks: group("Install, remove and inspect the hooks for Claude Code, Codex and git", {
    install: command({
      brief: "Add oah's hooks beside whatever hooks you have",
      about: "Workers need none of this: they get their hooks with each call.",
      args: KINDS,
      flags: {
        shared: toggle("Write the engines' project files, to be committed"),
        force: toggle(
          "Also wrap a git hook that is no shell script, or change one outside the repository",
        ),
        dryRun,
      },
      load: async () => (await hooks()).install,
    }),
    uninstall: command({
      brief: "Take oah's hooks out, and leave your files as they were",
      args: KINDS,
      flags: { dryRun },
      load: async () => (await hooks()).uninstall,
    }),
    status: command({
      brief: "Show whether each hook is installed, is trusted by Codex, and has fired",
      args: KINDS,
      flags: {},
      load: async () => (await hooks()).status,
    }),
  }),
  hook: command({
    brief: "Answer one event on standard input; the engines and git call this",
    args: {
      "[name]": "pre-push or pre-commit for git; worker for the hooks that a worker is given",
      "[remote]": "From git",
      "[url]": "From git",
    },
    flags: {},
    load: async () => (await import("../commands/hook.ts")).hook,
  }),
};
