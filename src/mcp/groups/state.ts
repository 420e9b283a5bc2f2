import * as v from "valibot";
import { described, tool } from "../calls/tool.ts";

const words = (meaning: string) => v.optional(described(v.string(), meaning));
const task = words("Default: the only one that fits");
const status = () => import("../handlers/status.ts");
const steer = () => import("../handlers/steer.ts");

const pageNumber = (meaning: string) =>
  v.optional(described(v.pipe(v.number(), v.integer(), v.minValue(1)), meaning));

export const stateTools = [
  tool({
    name: "status",
    description: "Where oah's tasks stand: state, gates, review rounds, findings, spend and the next step.",
    input: {
      task: words("Default: every open task"),
      diff: pageNumber("Show this page of the task's diff, from 1"),
    },
    effect: "reads",
    load: async () => (await status()).status,
  }),
  tool({
    name: "run",
    description: "Have oah plan, build, prove and review a change in a worktree of its own. " +
      "Returns at once: call wait next. It stops for the user's yes to the plan, and never lands.",
    input: {
      request: described(v.string(), "What the user wants, with all that a newcomer needs to know"),
      task: words("A name for it"),
      base: words("The revision to start from. Default: the default branch"),
      adopt: v.optional(described(v.boolean(), "Build nothing: take the current branch's commits and edits")),
      yes: v.optional(described(v.boolean(), "Only if the user wants to skip the plan. oah asks them")),
    },
    effect: "starts",
    leads: true,
    load: async () => (await steer()).run,
  }),
  tool({
    name: "answer",
    description: "Pass on the user's word about a task: `oah answer|land|pr|fix|sync|resume|cancel`. " +
      "oah itself shows the user each answer and landing, and acts only on their yes.",
    input: {
      task,
      choice: described(
        v.string(),
        "A choice that the stop lists (yes, revise, waive...), or land, pr, fix, sync, resume, cancel, discard",
      ),
      text: words("For fix: what to change. Else the user's words, where some are needed"),
      check: words("For amend: the new command"),
      expect: words("For amend: what it must print"),
      timeout: words("For amend, such as 45m"),
    },
    effect: "reaches",
    leads: true,
    load: async () => (await steer()).answer,
  }),
  tool({
    name: "confirm",
    description: "Put oah's question to the user. Only after OAH_CONFIRM_NEXT.",
    input: { shown: described(v.string(), "The lines that oah gave, exactly") },
    effect: "reaches",
    leads: true,
    prompts: true,
    load: async () => (await import("../calls/user.ts")).confirm,
  }),
  tool({
    name: "wait",
    description: "Wait up to 45 seconds for a task to be ready or to need the user. " +
      "After OAH_STILL_RUNNING, call it again.",
    input: { task },
    effect: "reads",
    leads: true,
    load: async () => (await status()).wait,
  }),
  tool({
    name: "gates",
    description: "A task's checks, and whether each is met by its files as they are now. Runs nothing.",
    input: { task },
    effect: "reads",
    load: async () => (await status()).gates,
  }),
];

export const traceTools = [
  tool({
    name: "trace",
    description: "A task's spend by stage and engine, and the timeline of what it did.",
    input: { task, page: pageNumber("Of a long timeline") },
    effect: "reads",
    load: async () => (await import("../handlers/trace.ts")).trace,
  }),
];
