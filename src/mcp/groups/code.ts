import * as v from "valibot";
import { described, tool } from "../calls/tool.ts";

const handlers = () => import("../handlers/code.ts");

export const codeTools = [
  tool({
    name: "code_impact",
    description:
      "What depends on files and why, with the tests and gates to run. Default: uncommitted changes.",
    input: {
      paths: v.optional(v.array(v.string())),
      since: v.optional(described(v.string(), "Add files changed since this revision")),
      limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
    },
    effect: "reads",
    load: async () => (await handlers()).impact,
  }),
  tool({
    name: "code_outline",
    description: "A file's classes, functions and other definitions, with their lines.",
    input: { path: v.string() },
    effect: "reads",
    load: async () => (await handlers()).outline,
  }),
  tool({
    name: "code_references",
    description: "Where a name is defined and used, outside comments and strings.",
    input: {
      name: v.string(),
      path: v.optional(described(v.string(), "Its file, to leave out namesakes")),
    },
    effect: "reads",
    load: async () => (await handlers()).references,
  }),
];
