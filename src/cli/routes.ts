import { buildRouteMap, type Command } from "@stricli/core";
import { amount, command, many, oneOf, type Parsing, text, toggle } from "./spec.ts";

// Only help text lives here. Each command's code is loaded when it runs, which keeps start-up short.

const asking = () => import("./commands/asking.ts");
const packets = () => import("./commands/packets.ts");
const leases = () => import("./commands/leases.ts");
const gates = () => import("./commands/gates.ts");
const checks = () => import("./commands/check.ts");
const steps = () => import("./commands/steps.ts");
const looking = () => import("./commands/looking.ts");
const steering = () => import("./commands/steering.ts");
const setup = () => import("./commands/setup.ts");

const TASK = { "[task]": "Default: this worktree's task, or the only open one" };
const task = text("name", "The task, in place of the argument");
const agent = text("name", "Who holds the lease, where several agents share a worktree");
const scope = many("path", "A folder or file that may change; `repo` for all");
const ttlHours = amount("hours", "How long the lease lasts (default 4, at most 168)");
const timeoutSeconds = amount("seconds", "End the engine call after this long");
const noWait = toggle("Refuse, instead of waiting, while another task holds the paths");
const background = toggle("Go on without this terminal; see `oah watch` and `oah wait`");
/** For every command that sets the run loop going. */
const running = {
  background,
  maxCalls: amount("n", "The task's limit on engine calls (default 60)"),
  maxMinutes: amount("n", "Its limit on working time (default 480)"),
  maxUsd: amount("n", "Its limit on the cost that engines report (default 50)"),
  noWait,
};
const regex = toggle("The text is a regular expression");

const group = (brief: string, routes: Record<string, Command<Parsing>>) =>
  buildRouteMap({ docs: { brief }, routes });

export const routes = buildRouteMap({
  docs: {
    brief: "Ask, then confirm",
    fullDescription:
      "One AI engine builds, oah proves the result with checks that it runs itself, a second engine reviews,\n" +
      'and exactly that commit lands when you say yes.\n\n  oah run "add a login page"\n  oah land',
  },
  routes: {
    run: command({
      brief: "Turn a request into a proven, reviewed commit",
      about:
        "Plans, asks you once, then builds, checks, reviews and corrects in a worktree of its own. It never lands.",
      args: { "[request]": "What you want, in your own words" },
      flags: {
        file: text("path", "Read the request from a file"),
        task: text("name", "Name the task (default: from the request)"),
        yes: toggle("Accept the drafted intent and approve its checks"),
        base: text("revision", "Start from here; REMOTE/BRANCH also lands there"),
        here: toggle("Work on this checkout's current branch"),
        firstCommit: toggle("In an empty repository, make an empty first commit"),
        ...running,
      },
      load: async () => (await asking()).run,
    }),
    land: command({
      brief: "Check everything again, and land the reviewed commit",
      args: TASK,
      flags: {
        task,
        check: toggle("Only show the checks"),
        merge: toggle("Check, confirm and land (the default)"),
        confirm: text("sha", "The full id of the commit, in place of typing y"),
        push: toggle("Push the task's branch so that CI runs, and wait for it"),
        wait: toggle("Wait for CI that is running"),
        timeoutSeconds: amount("seconds", "How long to wait for CI (default 3600)"),
        acceptUnverifiedCi: text("why", "Land this commit although CI could not be verified"),
        offline: toggle("With --check: ask neither the remote nor GitHub"),
      },
      load: async () => (await import("./commands/land.ts")).landTask,
    }),
    status: command({
      brief: "Show open tasks, their leases and their next steps",
      args: { "[task]": "Default: every open task" },
      flags: { task },
      load: async () => (await looking()).status,
    }),
    resume: command({
      brief: "Go on with a task, taking up any edits made by hand",
      args: TASK,
      flags: { task, yes: toggle("Accept the drafted intent and approve its checks"), ...running },
      load: async () => (await asking()).resume,
    }),
    answer: command({
      brief: "Answer the question that a task stopped at, and go on",
      about: "The stop, and `oah status TASK`, list the choices.",
      args: {
        ...TASK,
        "[choice]": "Such as yes, retry, waive, widen or undo",
        "[text]": "The reason or instruction, where one is needed",
      },
      flags: {
        task,
        check: text("command", "With amend: the new check"),
        expect: text("text", "With amend: what its output must contain; empty for exit 0 alone"),
        timeout: text("time", "With amend: its time limit, such as 45m"),
        ...running,
      },
      load: async () => (await asking()).answer,
    }),
    watch: command({
      brief: "Follow a task live, until it is ready or needs you",
      args: TASK,
      flags: { task },
      load: async () => (await steering()).watch,
    }),
    report: command({
      brief: "Write one HTML page with a task's proof, cost and diff, and print its path",
      args: { "[task]": "Default: this worktree's task, the only open one, or the last to land" },
      flags: {
        task,
        out: text("path", "Write it here, in place of oah's state folder"),
        offline: toggle("Ask neither the remote nor GitHub"),
      },
      load: async () => (await import("./commands/report.ts")).report,
    }),
    wait: command({
      brief: "Wait for a run or call, and exit as it did",
      args: TASK,
      flags: { task, timeoutSeconds: amount("seconds", "Exit 75 after this long (default 540)") },
      load: async () => (await steering()).wait,
    }),
    cancel: command({
      brief: "Stop a run and everything that it started; the work is kept",
      args: TASK,
      flags: { task },
      load: async () => (await steering()).cancelTask,
    }),
    log: command({
      brief: "Show what a task has done, or leave a message for its engines",
      args: TASK,
      flags: { task, message: text("text", "Goes into the next brief, and each one after it") },
      load: async () => (await steering()).log,
    }),
    fix: command({
      brief: "Correct the open findings, or something that you name",
      about:
        "Without text it makes one correction and commits it. With text it reopens the task, then checks and reviews again.",
      args: { ...TASK, "[text]": "What should change" },
      flags: {
        task,
        finding: many("id", "Correct only this finding"),
        engine: text("name", "Give this correction to another engine; this is recorded"),
        timeoutSeconds,
        ...running,
      },
      load: async () => (await asking()).fix,
    }),
    sync: command({
      brief: "Rebase onto the moved target branch, then check and review again",
      args: TASK,
      flags: { task, ...running },
      load: async () => (await asking()).sync,
    }),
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
      load: async () => (await import("./commands/clean.ts")).cleanUp,
    }),
    packet: group("Write and check a task's packet by hand", {
      new: command({
        brief: "Open a task in this checkout, and write its packet",
        args: { "[task]": "The new task's name" },
        flags: { task, from: text("plan.json", "Fill in the packet and its gates from a plan"), scope },
        load: async () => (await packets()).create,
      }),
      check: command({
        brief: "Check that the packet is well formed and accepted",
        args: TASK,
        flags: { task, allowDraft: toggle("A draft passes too") },
        load: async () => (await packets()).check,
      }),
    }),
    intent: group("Show or accept what a task is for", {
      show: command({
        brief: "Print the intent, with its revision and digest",
        args: TASK,
        flags: { task },
        load: async () => (await packets()).show,
      }),
      check: command({
        brief: "Check that the intent is the one that was accepted",
        args: TASK,
        flags: { task },
        load: async () => (await packets()).checkIntent,
      }),
      accept: command({
        brief: "Accept the intent and scope as they now stand",
        args: TASK,
        flags: { task },
        load: async () => (await packets()).accept,
      }),
    }),
    preflight: command({
      brief: "See whether it is safe to start",
      args: { "[task]": "Whose scope to look at" },
      flags: { task, touch: many("path", "A path that you mean to change"), offline: toggle("Do not fetch") },
      load: async () => (await leases()).check,
    }),
    start: command({
      brief: "Take a lease on the task's paths",
      args: TASK,
      flags: { task, scope, agent, note: text("text", "Shown with the lease"), ttlHours },
      load: async () => (await leases()).start,
    }),
    renew: command({
      brief: "Extend a lease",
      args: TASK,
      flags: { task, scope, agent, ttlHours },
      load: async () => (await leases()).renew,
    }),
    release: command({
      brief: "Give up a lease",
      args: TASK,
      flags: {
        task,
        agent,
        reason: text("text", "Recorded with the release"),
        force: toggle("Also where another agent or worktree holds it"),
        abandon: toggle("Close the task for good; any work stays on its branch"),
      },
      load: async () => (await leases()).release,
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
        timeoutSeconds,
        background,
      },
      load: async () => (await steps()).call,
    }),
    gates: group("Define, run and settle a task's checks", {
      new: command({
        brief: "Write a ledger with one gate for each success condition",
        args: TASK,
        flags: { task },
        load: async () => (await packets()).createLedger,
      }),
      lint: command({
        brief: "Check the ledger, and warn of gates that prove little",
        args: TASK,
        flags: { task, strict: toggle("Refuse on a warning") },
        load: async () => (await packets()).lint,
      }),
      status: command({
        brief: "Show each gate against the files as they are now; runs nothing",
        args: TASK,
        flags: { task },
        load: async () => (await looking()).gatesStatus,
      }),
      check: command({
        brief: "Run the gates whose inputs have changed",
        args: TASK,
        flags: {
          task,
          approve: toggle("Approve the checks as they are written"),
          rerun: toggle("Ignore stored evidence"),
          timeout: amount("seconds", "Time limit for each check, this once"),
        },
        load: async () => (await gates()).check,
      }),
      attest: command({
        brief: "Vouch for a gate that has no check",
        args: { ...TASK, "[gate]": "Such as G2", "[text]": "What you saw" },
        flags: { task, evidence: text("text", "What you saw, in place of the argument") },
        load: async () => (await gates()).attest,
      }),
      waive: command({
        brief: "Go on without a gate, for this task only",
        args: { ...TASK, "[gate]": "Such as G2 or S1", "[text]": "Why" },
        flags: { task, reason: text("text", "Why, in place of the argument") },
        load: async () => (await gates()).waive,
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
            decision: text("text", "Your ruling on the findings that stopped the review"),
            extraRound: toggle("Allow one round more than [review] max_rounds"),
            extraAttempt: toggle("Allow one more attempt after failed calls"),
            timeoutSeconds,
          },
          load: async () => (await steps()).review,
        }),
        summary: command({
          brief: "Show the gates, rounds and follow-ups; runs nothing",
          args: TASK,
          flags: { task },
          load: async () => (await looking()).summary,
        }),
      },
    }),
    finish: command({
      brief: "Hold the diff to the scope and the gates, and release the lease",
      args: TASK,
      flags: { task, agent, summary: text("text", "Recorded with the finish") },
      load: async () => (await steps()).finish,
    }),
  },
});
