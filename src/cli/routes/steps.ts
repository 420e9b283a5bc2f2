import { buildRouteMap } from "@stricli/core";
import { amount, many, oneOf, text, toggle, usersOnly } from "../../platform/flags.ts";
import {
  agent,
  axes,
  background,
  floor,
  offline,
  scope,
  TASK,
  task,
  tier,
  timeoutSeconds,
  ttlHours,
} from "./flags.ts";
import { command, group } from "./spec.ts";

const gates = () => import("../commands/gates.ts");
const checks = () => import("../commands/check.ts");
const regex = toggle("The text is a regular expression");

export const stepRoutes = {
  packet: group("Write and check a task's packet by hand", {
    new: command({
      brief: "Open a task in this checkout, and write its packet",
      args: { "[task]": "The new task's name" },
      flags: {
        task,
        from: text("plan.json", "Fill in the packet and its gates from a plan"),
        scope,
        ...axes,
        floor,
      },
      load: async () => (await import("../commands/packet.ts")).create,
    }),
    check: command({
      brief: "Check that the packet is well formed and accepted",
      args: TASK,
      flags: { task, allowDraft: toggle("A draft passes too") },
      load: async () => (await import("../commands/packet.ts")).check,
    }),
  }),
  intent: group("Show or accept what a task is for", {
    show: command({
      brief: "Print the intent, with its revision and digest",
      args: TASK,
      flags: { task },
      load: async () => (await import("../commands/intent.ts")).show,
    }),
    check: command({
      brief: "Check that the intent is the one that was accepted",
      args: TASK,
      flags: { task },
      load: async () => (await import("../commands/intent.ts")).check,
    }),
    accept: command({
      brief: "Accept the intent and scope as they now stand",
      args: TASK,
      flags: { task },
      usersOnly: "accept a task's intent",
      load: async () => (await import("../commands/intent.ts")).accept,
    }),
  }),
  preflight: command({
    brief: "See whether it is safe to start",
    args: { "[task]": "Whose scope to look at" },
    flags: { task, touch: many("path", "A path that you mean to change"), offline: toggle("Do not fetch") },
    load: async () => (await import("../commands/preflight.ts")).check,
  }),
  start: command({
    brief: "Take a lease on the task's paths",
    args: TASK,
    flags: { task, scope, agent, note: text("text", "Shown with the lease"), ttlHours, offline },
    load: async () => (await import("../commands/start.ts")).start,
  }),
  renew: command({
    brief: "Extend a lease",
    args: TASK,
    flags: { task, scope, agent, ttlHours, offline },
    load: async () => (await import("../commands/renew.ts")).renew,
  }),
  release: command({
    brief: "Give up a lease",
    args: TASK,
    flags: {
      task,
      agent,
      reason: text("text", "Recorded with the release"),
      force: toggle("Also where another agent or worktree holds it"),
      teammate: usersOnly(
        "end a teammate's lease",
        toggle("End the shared claim of this name that another clone holds"),
      ),
      abandon: toggle("Close the task for good, in any state; any work is kept"),
    },
    load: async () => (await import("../commands/release.ts")).release,
  }),
  call: command({
    brief: "Make one engine call at one stage",
    args: { engine: "claude, codex or a command engine", ...TASK },
    flags: {
      task,
      stage: oneOf(["plan", "initial", "review", "correction"], "Default: initial"),
      message: text("text", "Added to the brief"),
      promptFile: text("path", "A file to add to the brief"),
      briefFile: text("path", "The same as --prompt-file"),
      overrideStage: toggle("Use this engine although the stage belongs to another; this is recorded"),
      tier,
      ...axes,
      timeoutSeconds,
      background,
    },
    load: async () => (await import("../commands/call.ts")).call,
  }),
  gates: group("Define, run and settle a task's checks", {
    new: command({
      brief: "Write a ledger with one gate for each success condition",
      args: TASK,
      flags: { task },
      load: async () => (await gates()).create,
    }),
    lint: command({
      brief: "Check the ledger, and warn of gates that prove little",
      args: TASK,
      flags: { task, strict: toggle("Refuse on a warning") },
      load: async () => (await gates()).lint,
    }),
    status: command({
      brief: "Show each gate against the files as they are now; runs nothing",
      args: TASK,
      flags: { task },
      load: async () => (await import("../commands/status.ts")).gatesStatus,
    }),
    check: command({
      brief: "Run the gates whose inputs have changed",
      args: TASK,
      flags: {
        task,
        approve: usersOnly("approve a task's checks", toggle("Approve the checks as they are written")),
        rerun: toggle("Ignore stored evidence"),
        timeout: amount("seconds", "Time limit for each check, this once"),
      },
      load: async () => (await gates()).check,
    }),
    attest: command({
      brief: "Vouch for a gate that has no check",
      args: { ...TASK, "[gate]": "Such as G2", "[text]": "What you saw" },
      flags: { task, evidence: text("text", "What you saw, in place of the argument") },
      usersOnly: "attest a gate",
      load: async () => (await gates()).attest,
    }),
    waive: command({
      brief: "Go on without a gate, for this task only",
      args: { ...TASK, "[gate]": "Such as G2 or S1", "[text]": "Why" },
      flags: { task, reason: text("text", "Why, in place of the argument") },
      usersOnly: "waive a gate",
      load: async () => (await gates()).waive,
    }),
    keep: command({
      brief: "Make the test command that a task proved a standing gate",
      args: TASK,
      flags: { task },
      usersOnly: "add a standing gate",
      load: async () => (await gates()).keep,
    }),
  }),
  check: group("Assertions for gates that work the same on every platform", {
    exists: command({
      brief: "Every path exists",
      args: { "path...": "Files or folders" },
      flags: {},
      load: async () => (await checks()).exists,
    }),
    contains: command({
      brief: "A file contains the text",
      args: { path: "The file", text: "What it must contain" },
      flags: { regex },
      load: async () => (await checks()).contains,
    }),
    absent: command({
      brief: "A path does not exist, or a file lacks the text",
      args: { path: "The file", "[text]": "What it must not contain" },
      flags: { regex },
      load: async () => (await checks()).absent,
    }),
    json: command({
      brief: "A file is JSON, and has a key or a value",
      args: { path: "The file" },
      flags: {
        key: text("a.b.0", "A key that must be there"),
        equals: text("value", "Its value, as JSON or a bare string"),
      },
      load: async () => (await checks()).json,
    }),
  }),
  review: buildRouteMap({
    docs: { brief: "Have the commit reviewed, or show the reviews so far" },
    defaultCommand: "round",
    routes: {
      round: command({
        brief: "Run one round of review; plain `oah review` does the same",
        args: TASK,
        flags: {
          task,
          decision: usersOnly(
            "decide on a review's findings",
            text("text", "Your ruling on the findings that stopped the review"),
          ),
          extraRound: usersOnly(
            "allow more reviews than the limit",
            toggle("Allow one round more than [review] max_rounds"),
          ),
          extraAttempt: usersOnly(
            "allow more reviews than the limit",
            toggle("Allow one more attempt after failed calls"),
          ),
          tier,
          timeoutSeconds,
        },
        load: async () => (await import("../commands/review.ts")).review,
      }),
      summary: command({
        brief: "Show the gates, rounds and follow-ups; runs nothing",
        args: TASK,
        flags: { task },
        load: async () => (await import("../commands/review.ts")).summary,
      }),
    },
  }),
  finish: command({
    brief: "Hold the diff to the scope and the gates, and release the lease",
    args: TASK,
    flags: { task, agent, summary: text("text", "Recorded with the finish"), offline },
    load: async () => (await import("../commands/finish.ts")).finish,
  }),
};
