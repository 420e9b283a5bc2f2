import { digestOf } from "../text.ts";
import { contentOf, editPart } from "./edit.ts";
import type { Journal, SettingsChange, UndoPatch } from "./journal.ts";
import { splice, wordingOf } from "./part.ts";

export const contentDigest = (text: string): Promise<string> => digestOf(contentOf(text));

const wordingDigest = (text: string, path: string) => digestOf(wordingOf(contentOf(text), path));

/** A change as the journal holds it. */
export async function recordOf(change: SettingsChange): Promise<SettingsChange> {
  if (change.kind !== "file") return change;
  const { text, path } = change;
  return { ...change, text: await contentDigest(text), wording: await wordingDigest(text, path) };
}

/** Whether a file's `text` is what oah wrote by that record, or what a formatter has made of that. */
export async function isAsRecorded(record: SettingsChange | undefined, text: string): Promise<boolean> {
  return record?.kind === "file" &&
    (record.text === await contentDigest(text) || record.wording === await wordingDigest(text, record.path));
}

/** Null where `take` alone gives `before` back, which is the usual case. */
export async function mendFor(
  change: SettingsChange,
  before: string | null,
  after: string,
): Promise<UndoPatch | null> {
  const left = editPart(after, change, change.path).take();
  if (left === before) return null;
  const [a, b] = [left ?? "", before ?? ""];
  let [from, tail] = [0, 0];
  while (from < a.length && a[from] === b[from]) from++;
  while (tail < Math.min(a.length, b.length) - from && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const put = before === null ? null : b.slice(from, b.length - tail);
  return { path: change.path, left: await digestOf(left), from, to: a.length - tail, put };
}

/** `text` without the part: the very bytes from before, if nobody has touched it. It uses up that mend. */
export async function takeBack(
  journal: Journal,
  change: SettingsChange,
  text: string | null,
): Promise<string | null> {
  const left = editPart(text, change, change.path).take();
  const digest = await digestOf(left);
  const mend = journal.mends.findLast((each) => each.path === change.path && each.left === digest);
  journal.mends = journal.mends.filter((each) => each !== mend);
  return !mend ? left : mend.put === null ? null : splice(left ?? "", mend.from, mend.to, mend.put);
}
