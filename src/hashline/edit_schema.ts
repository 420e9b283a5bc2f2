// The MCP server loads this at every start, so it imports valibot alone.
import * as v from "valibot";

const anchor = v.nullish(v.string());

export const EDITS = v.array(v.strictObject({
  op: v.picklist(["replace", "insert"]),
  from: anchor,
  to: anchor,
  after: anchor,
  before: anchor,
  lines: v.array(v.string()),
}));

export type WrittenEdit = v.InferOutput<typeof EDITS>[number];
