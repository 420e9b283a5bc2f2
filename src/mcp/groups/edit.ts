import * as v from "valibot";
import { EDITS } from "../../hashline/edit_schema.ts";
import { described, tool } from "../calls/tool.ts";

const handlers = () => import("../handlers/edit.ts");
const path = v.string();

export const editTools = [
  tool({
    name: "hashline_read",
    description:
      "Read a text file for hashline_edit: `rev:ID`, then lines as `12#WS|text`, where 12#WS is the line's tag.",
    input: {
      path,
      offset: v.optional(described(v.number(), "First line, from 1")),
      limit: v.optional(described(v.number(), "Lines, default 2000")),
    },
    effect: "reads",
    load: async () => (await handlers()).read,
  }),
  tool({
    name: "hashline_edit",
    description: "Change a file by tags, with the rev that they were shown under. " +
      'replace: from, optional to (inclusive); lines [] deletes. insert: after or before. Example: {"op":"replace",' +
      '"from":"12#WS","to":"14#KT","lines":["  new"]}. lines are exact text with indentation: no tags, diff marks ' +
      "or neighbouring lines. All tags mean the file as read, so send a file's edits together; all apply or none. " +
      "Moved lines are found, changed ones refused. Replies with a new rev and tags.",
    input: { path, rev: v.string(), edits: EDITS },
    effect: "changes",
    load: async () => (await handlers()).edit,
  }),
  tool({
    name: "hashline_write",
    description: "Create a new text file, and its folders. Never overwrites.",
    input: { path, content: v.string() },
    effect: "adds",
    load: async () => (await handlers()).write,
  }),
];
