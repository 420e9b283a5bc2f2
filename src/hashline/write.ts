import type { Result } from "../platform/result.ts";
import { encode } from "../platform/text.ts";
import { create } from "./disk.ts";
import { checkNewText } from "./edits.ts";
import { checkPlaceholders, guarded, type Writer } from "./guard.ts";
import { type Notice, reply, REPLY_BUDGET } from "./reply.ts";
import { tagsInNewFile } from "./slips/prefixes.ts";
import { Snapshots } from "./snapshots.ts";
import { TextFile } from "./text/text_file.ts";
import { display } from "./view.ts";

/** The author knows the text, so the reply spends few lines on its tags. */
const SHOWN_LINES = 40;

const UNTAGGED: Notice = {
  code: "OAH_SLIP_REPAIRED",
  message: "Repaired pasted tags; every line began with one.",
};
const TAGS_KEPT: Notice = {
  code: "OAH_SLIP_SUSPECTED",
  message:
    "Warning, possibly pasted tags; some lines begin with one. They were written as sent, so check them.",
};

/** Makes a new file, and its folders. */
export function writeFile(writer: Writer, path: string, sent: string): Promise<Result> {
  return guarded(writer, path, (confined, notices) => {
    checkNewText(sent);
    const { meant: content, hasTags } = tagsInNewFile(sent);
    if (hasTags) notices.push(content === sent ? TAGS_KEPT : UNTAGGED);
    const file = TextFile.parse(encode(content), confined.name);
    notices.push(...checkPlaceholders(writer, file.name, content, ""));
    create(confined, file.content);
    const view = display(file, [{ from: 0, to: file.count }], { ...REPLY_BUDGET, lines: SHOWN_LINES });
    const rev = new Snapshots(writer.env, confined.real).save({ prints: file.prints, shown: view.shown });
    return reply(file, rev, view, notices);
  });
}
