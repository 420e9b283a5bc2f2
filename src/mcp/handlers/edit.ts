import { editFile } from "../../hashline/edit.ts";
import type { WrittenEdit } from "../../hashline/edit_schema.ts";
import { readFile } from "../../hashline/read.ts";
import { writeFile } from "../../hashline/write.ts";
import { MAX_REPLY_BYTES, type ToolHandler } from "../calls/tool.ts";

const PAGE_LINES = 2000;
/** For the rev and the line that says where to read on. */
const FRAME_BYTES = 200;

export const read: ToolHandler<{ path: string; offset?: number; limit?: number }> = (
  call,
  { path, offset, limit = PAGE_LINES },
) => readFile(call, path, { offset, limit, maxBytes: MAX_REPLY_BYTES - FRAME_BYTES });

export const edit: ToolHandler<{ path: string; rev: string; edits: WrittenEdit[] }> = (
  call,
  { path, rev, edits },
) => editFile(call, { path, rev, edits: () => edits });

export const write: ToolHandler<{ path: string; content: string }> = (call, { path, content }) =>
  writeFile(call, path, content);
