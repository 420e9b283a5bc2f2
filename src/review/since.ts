// What a later round reads in place of the whole diff.
import { dirname } from "pathe";
import { type Tier, TIERS } from "../platform/config.ts";
import { among, capped } from "../platform/text.ts";
import { treeWith } from "../platform/trees.ts";
import type { Round } from "../task/events.ts";
import type { Task } from "../task/task.ts";
import { type Diff, joined } from "./diff_file.ts";
import { byFile, rangeDifference } from "./patches.ts";
import type { ReviewSubject } from "./standing.ts";
import { MIN_CONFIDENCE } from "./votes.ts";

const MAX_NEARBY_LENGTH = 40_000;
const MAX_NAMED = 50;

export type ReadRound = Round & Required<Pick<Round, "read">>;

/** What a round would be. `tier` is the least that it must run on. */
type Occasion = ReviewSubject & Pick<Round, "engine" | "added"> & { tier: Tier };

/**
 * Whether a round may rely on `last` for all that has not changed since. If the work is the same, the reviewer is
 * asked to think again about what it read, and so needs all of that.
 */
export function canBuildOn(last: Round | undefined, now: Occasion): last is ReadRound {
  return last?.read !== undefined && last.engine === now.engine &&
    last.intent === now.intent && last.added === now.added &&
    last.confidence >= MIN_CONFIDENCE && TIERS.indexOf(last.read.tier) >= TIERS.indexOf(now.tier) &&
    (last.content !== now.content || last.base !== now.base);
}

export interface Differ {
  /** The diff of the whole change. */
  whole: Diff;
  /** Any other two commits or trees, shown in the same way. One call at a time. */
  diffOf(from: string, to: string): Promise<Diff>;
}

export interface Difference extends Diff {
  /** Only the base has changed. */
  isSamePatch: boolean;
}

const headed = (heading: string, text = "", notes: string[] = []): Diff => (
  { text: `oah: ${heading}\n${text}`, notes }
);

/** What the base changed in the change's own files and then in their folders, as far as there is room. */
async function nearby(
  { git }: Task,
  { diffOf }: Differ,
  [from, to]: [string, string],
  changed: string[],
  own: string[],
): Promise<Diff> {
  const [isOwn, isBeside] = [among(own), among(own.map(dirname))];
  const shown: Diff[] = [];
  const left = changed.filter((path) => !isBeside(dirname(path)));
  let room = MAX_NEARBY_LENGTH;
  for (
    const paths of [
      changed.filter(isOwn),
      changed.filter((path) => !isOwn(path) && isBeside(dirname(path))),
    ]
  ) {
    if (paths.length === 0) continue;
    const { text, notes } = await diffOf(from, await treeWith(git, from, to, paths));
    const fitting = [...byFile(text)].filter(([, part]) => part.length <= room && (room -= part.length) >= 0);
    shown.push({ text: fitting.map(([, part]) => part).join(""), notes });
    if (fitting.length < byFile(text).size) {
      left.unshift(...paths.filter((path) => !fitting.some(([header]) => header.endsWith(` b/${path}`))));
    }
  }
  const names = capped(left.map((path) => JSON.stringify(path)), MAX_NAMED).join(", ");
  return joined([
    ...shown.length > 0
      ? [headed("The base changed this nearby. It is not under review, but the change must work with it.")]
      : [],
    ...shown,
    ...left.length > 0
      ? [headed(`The base changed ${names}. To see how: git diff ${from} ${to} -- PATH`)]
      : [],
  ]);
}

/** `base` is what the whole diff starts from, and `paths` are its files. Null where that diff is the shorter one. */
export async function differenceSince(
  task: Task,
  differ: Differ,
  last: ReadRound,
  { base, head, paths }: { base: string; head: string; paths: string[] },
): Promise<Difference | null> {
  const [{ from }, { whole, diffOf }] = [last.read, differ];
  const moved = (await task.git.changes(from, base)).map(({ path }) => path);
  if (moved.length === 0) {
    const diff = await diffOf(last.head, head);
    return diff.text.length < whole.text.length ? { ...diff, isSamePatch: false } : null;
  }
  // The two commits alone would not show a resolution that has dropped what the base did.
  const files = rangeDifference((await diffOf(from, last.head)).text, whole.text);
  const text = [...files?.values() ?? []].join("");
  const own = !files || text.length >= whole.text.length
    ? headed("The change is on a new base. This is all of it.", whole.text, whole.notes)
    : files.size === 0
    ? headed(`The change is on a new base, with the same patch to ${capped(paths, MAX_NAMED).join(", ")}.`)
    : headed(
      "The change is on a new base. This compares its old patch with its new one, so the second column is the patch's own.",
      text,
      whole.notes,
    );
  return {
    ...joined([own, await nearby(task, differ, [from, base], moved, paths)]),
    // The task's page tells of each round.
    isSamePatch: files?.keys().every((header) => header.endsWith(` b/${task.state.record.path}`)) ?? false,
  };
}
