import type { Result } from "../platform/result.ts";
import { capped } from "../platform/text.ts";
import { load, lockForWriting, replace } from "./disk.ts";
import type { WrittenEdit } from "./edit_schema.ts";
import { changesOf, type Edit, parseEdits } from "./edits.ts";
import { checkPlaceholders, guarded, type Writer } from "./guard.ts";
import { isSame } from "./relocate.ts";
import {
  CONTEXT_LINES,
  type EditReply,
  note,
  type Notice,
  reply,
  REPLY_BUDGET,
  slipNotice,
} from "./reply.ts";
import { makeChanges } from "./slips/slips.ts";
import { branchOf, Snapshots } from "./snapshots.ts";
import { type LineRange, placesAfter, type TextFile } from "./text/text_file.ts";
import { type EditCheck, shownAfter, spanOf, stillShown, verify } from "./verify.ts";
import { display, refuseCutLines, widened } from "./view.ts";

interface EditRequest {
  path: string;
  rev: string;
  /** Called once the path is allowed, so that edits which cannot be parsed count as that file's mistake. */
  edits(): WrittenEdit[] | Promise<WrittenEdit[]>;
}

/** Shows `ranges` of `file`, under a rev that vouches for them and for what is `known` already. */
type Show = (file: TextFile, ranges: LineRange[], known: Uint8Array, notices?: Notice[]) => EditReply;

function shower(snapshots: Snapshots, branch: string): Show {
  return (file, ranges, known, notices) => {
    const view = display(file, ranges.map((range) => widened(range, CONTEXT_LINES)), REPLY_BUDGET);
    for (let at = view.shown.indexOf(1); at >= 0; at = view.shown.indexOf(1, at + 1)) known[at] = 1;
    return reply(file, snapshots.save({ prints: file.prints, shown: known }, branch), view, notices);
  };
}

function unknownRev(show: Show, file: TextFile, rev: string, edits: Edit[]): EditReply {
  const message = `${file.name} has no snapshot ${JSON.stringify(rev.slice(0, 40))}. Nothing was written.`;
  return { ...show(file, edits, new Uint8Array(file.count)), refusal: { code: "OAH_REV_UNKNOWN", message } };
}

function mismatch(show: Show, file: TextFile, known: Uint8Array, verdicts: EditCheck[]): EditReply {
  const astray = verdicts.filter(({ fault, shift }) => fault || shift !== 0).map(({ edit }) => edit);
  const [first, ...details] = capped(verdicts.flatMap(({ fault }) => fault ?? []));
  const message = `${file.name}: ${first} Nothing was written.`;
  return { ...show(file, astray, known), refusal: { code: "OAH_EDIT_STALE", message, details } };
}

/** Makes the whole batch, or none of it. */
export function editFile(writer: Writer, request: EditRequest): Promise<Result> {
  return guarded(writer, request.path, async (path, notices) => {
    const edits = parseEdits(await request.edits());
    const rev = request.rev.trim().replace(/^rev:\s*/, "");
    const snapshots = new Snapshots(writer.env, path.real);
    using _lock = await lockForWriting(path, writer);
    const { file, info } = load(path);
    const snapshot = snapshots.load(rev, file.prints);
    const show = shower(snapshots, branchOf(rev, !snapshot || !isSame(snapshot.prints, file.prints)));
    if (!snapshot) return unknownRev(show, file, rev, edits);

    const known = stillShown(snapshot, file);
    const verdicts = verify(edits, snapshot, file);
    if (verdicts.some(({ fault }) => fault)) return mismatch(show, file, known, verdicts);

    const { result, changes, findings } = makeChanges(file, changesOf(verdicts.map(({ edit }) => edit)));
    refuseCutLines(file, changes);
    const added = changes.flatMap(({ lines }) => lines).join("\n");
    const removed = changes.map(({ from, to }) => file.text(from, to)).join("");
    notices.push(...checkPlaceholders(writer, file.name, added, removed));
    const isChanged = !isSame(result.prints, file.prints);
    if (isChanged) replace(path, info, result.content);
    return show(result, placesAfter(changes), shownAfter(known, changes, result.count), [
      ...notices,
      ...findings.map(slipNotice),
      ...verdicts.filter(({ shift }) => shift !== 0)
        .map(({ edit }) =>
          note(`Edit ${edit.number} was relocated: its lines had moved to ${spanOf(edit)}.`)
        ),
      ...(isChanged ? [] : [note("The file already read like this, so nothing was written.")]),
      ...(result.count !== file.count && changes[0]!.to + CONTEXT_LINES < file.count
        ? [note(`Later lines have moved. With tags from before this edit, go on using rev ${rev}.`)]
        : []),
    ]);
  });
}
