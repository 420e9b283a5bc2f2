import { amount, text } from "../../platform/flags.ts";
import { command } from "./spec.ts";

const FILE = { file: "A UTF-8 text file in this worktree" };

export const editingRoutes = {
  read: command({
    brief: "Show a file with a tag on each line, for `oah edit`",
    about: "The first line is rev:ID, which names what was shown. Each line follows as 12#WS|text.",
    args: FILE,
    flags: {
      offset: amount("line", "The first line to show"),
      limit: amount("n", "How many lines (default: all)"),
    },
    load: async () => (await import("../commands/read.ts")).read,
  }),
  edit: command({
    brief: "Change lines by their tags, unless they have changed since they were read",
    about:
      "The edits come on stdin, and all apply or none. `to` is optional, and `before` may stand for `after`:\n\n" +
      '  [{"op": "replace", "from": "12#WS", "to": "14#KT", "lines": ["new", "text"]},\n' +
      '   {"op": "insert", "after": "20#PM", "lines": ["x"]}]',
    args: FILE,
    flags: { rev: text("id", "The rev that the tags were shown under (required)") },
    load: async () => (await import("../commands/edit.ts")).edit,
  }),
};
