import { buildRouteMap } from "@stricli/core";
import { oneOf, text, toggle, usersOnly } from "../../platform/flags.ts";
import { TASK, task } from "./flags.ts";
import { command } from "./spec.ts";

const lessons = () => import("../commands/lessons.ts");
const skills = () => import("../commands/skills.ts");

const LESSON = { id: "As `oah lessons` shows it" };
const where = {
  project: toggle("In this project (default)"),
  global: toggle("In your home folder, for all your projects"),
  target: oneOf(["claude", "codex"], "For one engine only"),
  force: toggle("Also where that loses edits of yours"),
};

export const learningRoutes = {
  lessons: buildRouteMap({
    docs: { brief: "Show repeated mistakes, and rule on what oah does about them" },
    defaultCommand: "list",
    routes: {
      list: command({
        brief: "Show each lesson with its level and evidence; plain `oah lessons` does the same",
        args: { "[id]": "One lesson, with all its evidence" },
        flags: {},
        load: async () => (await lessons()).list,
      }),
      promote: command({
        brief: "Raise a lesson by one level",
        args: LESSON,
        flags: {},
        usersOnly: "promote a lesson",
        load: async () => (await lessons()).promote,
      }),
      demote: command({
        brief: "Lower a lesson by one level",
        args: LESSON,
        flags: {},
        usersOnly: "demote a lesson",
        load: async () => (await lessons()).demote,
      }),
      forget: command({
        brief: "Drop a lesson, so that its count starts again",
        args: LESSON,
        flags: {},
        usersOnly: "forget a lesson",
        load: async () => (await lessons()).forget,
      }),
      share: command({
        brief: "Write a rule into the wiki, so that teammates' tasks get it too",
        args: LESSON,
        flags: {},
        usersOnly: "share a lesson",
        load: async () => (await lessons()).share,
      }),
      approve: command({
        brief: "Add the standing gate that a lesson proposes to .oah/GATES.md",
        args: LESSON,
        flags: {
          check: text("command", "The gate's check, in place of the proposed one"),
          expect: text("text", "What its output must contain"),
          yes: toggle("Write without asking"),
        },
        usersOnly: "approve a lesson",
        load: async () => (await lessons()).approve,
      }),
      export: command({
        brief: "Print every recorded mistake and ruling as JSON Lines",
        flags: {},
        load: async () => (await lessons()).exportAll,
      }),
    },
  }),
  skills: buildRouteMap({
    docs: { brief: "Show, install and update skills, and show the role prompts" },
    defaultCommand: "list",
    routes: {
      list: command({
        brief: "Show the project's skills, yours and oah's; plain `oah skills` does the same",
        flags: {},
        load: async () => (await skills()).list,
      }),
      picks: command({
        brief: "Show which skills each of a task's calls was given, and why",
        args: TASK,
        flags: { task },
        load: async () => (await skills()).picks,
      }),
      roles: command({
        brief: "Show the role prompts, and which of them the project overrides",
        args: { "[role]": "Print this one" },
        flags: {},
        load: async () => (await skills()).roles,
      }),
      install: command({
        brief: "Copy skills to where Claude Code and Codex find them",
        about: "A third party's skill is pinned to the commit that was fetched, and keeps its licence.",
        args: { "[name...]": "A skill of oah's, or one in the repository that --from names" },
        flags: {
          all: toggle("Every skill that there is"),
          from: usersOnly(
            "install skills from another source",
            text("address", "A git repository: an https or ssh address, or a folder"),
          ),
          ref: text("ref", "Its branch, tag or whole commit id (default: its default branch)"),
          ...where,
          dryRun: toggle("Only show what would be installed"),
        },
        load: async () => (await skills()).install,
      }),
      update: command({
        brief: "Refresh oah's installed skills, and show which of the others have a newer commit",
        args: { "[name...]": "Only these. A third party's pin moves only when it is named" },
        flags: { check: toggle("Change nothing"), ...where },
        usersOnly: "install skills from another source",
        load: async () => (await skills()).update,
      }),
      remove: command({
        brief: "Remove skills that oah installed",
        args: { "name...": "The skills" },
        flags: where,
        load: async () => (await skills()).remove,
      }),
    },
  }),
};
