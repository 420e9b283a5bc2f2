import { buildRouteMap } from "@stricli/core";
import { amount, many, oneOf, text, toggle, usersOnly } from "../../platform/flags.ts";
import { starting } from "./flags.ts";
import { command, group, taskName } from "./spec.ts";

const wiki = () => import("../commands/wiki.ts");
const followUps = () => import("../commands/follow_ups.ts");

const task = taskName("The task (default: this worktree's, if it has one)");
const kind = oneOf(["note", "decision"], "What it is (default: note)");
const supersedes = text("words", "The title, or some words, of the earlier decision that this one ends");
const FOLLOW_UPS = { "id...": "As `oah follow-ups` shows it" };

export const wikiRoutes = {
  "follow-ups": buildRouteMap({
    docs: { brief: "Show what reviews left for later, and close it or make it a task" },
    defaultCommand: "list",
    routes: {
      list: command({
        brief: "Show the open follow-ups; plain `oah follow-ups` does the same",
        flags: {},
        load: async () => (await followUps()).list,
      }),
      close: command({
        brief: "Close follow-ups, so that lists, searches and briefs leave them out",
        args: FOLLOW_UPS,
        flags: {},
        usersOnly: "close a follow-up",
        load: async () => (await followUps()).close,
      }),
      run: command({
        brief: "Run one task that mends the follow-ups; they are closed when it lands",
        args: FOLLOW_UPS,
        flags: {
          task: text("name", "Name the task (default: from the first follow-up)"),
          yes: usersOnly(
            "accept a plan and approve its checks unseen",
            toggle("Accept the drafted intent and approve its checks"),
          ),
          ...starting,
        },
        load: async () => (await followUps()).run,
      }),
    },
  }),
  wiki: group("Search and keep the project's notes, decisions and task records", {
    search: command({
      brief: "Find notes, decisions, past tasks and review follow-ups, best first",
      args: { "word...": "What to look for" },
      flags: { limit: amount("n", "How many to show (default 8)") },
      load: async () => (await wiki()).search,
    }),
    new: command({
      brief: "Write a new note or decision, and add it to the index",
      args: { title: "Its title" },
      flags: {
        kind,
        body: text("text", "Its text, in place of the outline"),
        source: many("text", "What it rests on: a file, an address or a person"),
        tag: many("tag", "A tag"),
        supersedes,
      },
      load: async () => (await wiki()).create,
    }),
    log: command({
      brief: "Add an entry to the log, or in a task a line to its record",
      about: "Without a title, it lists the latest entries and tasks.",
      args: { "[title]": "What happened" },
      flags: {
        body: text("text", "More about it"),
        date: text("day", "Outside a task: its day, as 2027-01-31 (default: today)"),
        kind,
        supersedes,
        task,
      },
      load: async () => (await wiki()).log,
    }),
    lint: command({
      brief: "Find broken links, and notes that are unindexed, stale or unsourced",
      flags: { index: toggle("Judge what is staged, in place of the files on disk") },
      load: async () => (await wiki()).lint,
    }),
    maintain: command({
      brief: "Index new notes and roll the log over if that is due; in a task, write its record now",
      flags: { task },
      load: async () => (await wiki()).maintain,
    }),
    rollover: command({
      brief: "Show which of the log's oldest entries are due for an archive",
      flags: { apply: toggle("Move them") },
      load: async () => (await wiki()).rollover,
    }),
    recover: command({
      brief: "Complete a rollover that was interrupted",
      flags: { resolved: toggle("Drop it instead, as you have repaired the files by hand") },
      load: async () => (await wiki()).recover,
    }),
  }),
};
