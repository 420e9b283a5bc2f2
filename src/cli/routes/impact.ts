import { amount, many, text, toggle } from "../../platform/flags.ts";
import { command } from "./spec.ts";

export const impactRoutes = {
  impact: command({
    brief: "Show what depends on files, and the tests and gates to run",
    about: "Without a file, a task or a revision, it looks at what is not committed.",
    args: { "[file]...": "A file, a folder, or an SQL object such as db_table:users" },
    flags: {
      changedSince: text("revision", "Every file that changed since then, committed or not"),
      task: text("name", "What a task changed, or else its scope"),
      kind: many(
        "kind",
        "Only: import, package, platform, pin, exec, sql, link, indirect, mention, cochange",
      ),
      limit: amount("n", "Show this many results (default 50)"),
      graph: toggle("Draw the results as a Mermaid flowchart"),
    },
    load: async () => (await import("../commands/impact.ts")).impact,
  }),
};
