import type { Code } from "../platform/codes.ts";
import type { Result } from "../platform/result.ts";
import { capped } from "../platform/text.ts";
import type { FoundSlip } from "./slips/slips.ts";
import type { TextFile } from "./text/text_file.ts";
import type { Budget, View } from "./view.ts";

/** How much of a file the reply to an edit shows. */
export const REPLY_BUDGET: Budget = { lines: 150, bytes: 24_000 };
export const CONTEXT_LINES = 3;

export interface Notice {
  code: Code;
  message: string;
}

export interface EditReply extends Result {
  data: {
    path: string;
    rev: string;
    lineCount: number;
    text: string;
    nextLine: number | null;
    notices: Notice[];
  };
  verbatim: true;
}

export const note = (message: string): Notice => ({ code: "OAH_EDIT_NOTE", message });

export function slipNotice({ number, slip, sign, repaired }: FoundSlip): Notice {
  return repaired ? { code: "OAH_SLIP_REPAIRED", message: `Edit ${number}: repaired ${slip}; ${sign}.` } : {
    code: "OAH_SLIP_SUSPECTED",
    message: `Edit ${number}: warning, possibly ${slip}; ${sign}. It was written as sent, so check it.`,
  };
}

export function reply(file: TextFile, rev: string, { text, cutAt }: View, notices: Notice[] = []): EditReply {
  const nextLine = cutAt === null ? null : cutAt + 1;
  const lines = [
    `rev:${rev}`,
    ...(text ? [text] : []),
    ...(nextLine ? [`[The file has ${file.count} lines. Read on at offset ${nextLine}.]`] : []),
    ...capped(notices.map(({ code, message }) => `${code}: ${message}`), 20),
  ];
  return {
    data: { path: file.name, rev, lineCount: file.count, text, nextLine, notices },
    lines,
    verbatim: true,
  };
}
