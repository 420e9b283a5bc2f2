import { stat } from "../platform/files.ts";
import type { Cache } from "./cache.ts";
import { OFFLINE } from "./files.ts";
import type { MapSession } from "./map.ts";

const COMMITS = 500;
/** A larger commit is a sweep, and says nothing about which files belong together. */
const MAX_FILES = 50;
/** Of each file, only the latest commits count. */
const RECENT = 20;
const MIN_TOGETHER = 2;
const MIN_SHARE = 0.3;

export interface History {
  /** The files of each commit, newest first. */
  commits: string[][];
  /** Why it is incomplete. */
  gap: string | null;
}

export async function historyOf(
  { git, commonDir }: MapSession,
  cache: Cache,
  commit: string | null,
): Promise<History> {
  if (commit === null) return { commits: [], gap: null };
  const shallow = stat(`${commonDir}/shallow`);
  // Deepening a clone rewrites that file.
  const key = `${commit} ${shallow?.mtime?.getTime()}`;
  const kept = cache.text("history", key);
  if (kept !== undefined) return JSON.parse(kept);
  const { ok, stdout } = await git.attempt([
    ...[
      "-c",
      "log.showRoot=false",
      "log",
      `-${COMMITS}`,
      "--no-merges",
      "--no-renames",
      "--no-show-signature",
    ],
    ...["--name-only", "-z", "--format=%x00", commit, "--"],
  ], { env: OFFLINE });
  const commits = stdout.split("\0\0").map((files) => files.replace(/^\0?\n/, "").split("\0").filter(Boolean))
    .filter((files) => files.length > 0 && files.length <= MAX_FILES);
  const history = { commits, gap: !ok ? "git could not read all of it" : shallow && "this clone is shallow" };
  if (ok) cache.keep("history", key, JSON.stringify(history));
  return history;
}

interface Companion {
  path: string;
  target: string;
  together: number;
  of: number;
}

/** The files that usually change with one of `targets`, the most faithful first. */
export function companionsOf({ commits }: History, targets: ReadonlySet<string>): Companion[] {
  const appearances = commits.flatMap((files) =>
    files.filter((file) => targets.has(file)).map((target) => ({ target, files }))
  );
  return [...Map.groupBy(appearances, ({ target }) => target)].flatMap(([target, all]) => {
    const recent = all.slice(0, RECENT);
    return [...Map.groupBy(recent.flatMap(({ files }) => files), (path) => path)]
      .map(([path, { length }]) => ({ path, target, together: length, of: recent.length }));
  }).filter(({ together, of }) => together >= MIN_TOGETHER && together >= MIN_SHARE * of)
    .sort((a, b) => b.together - a.together);
}
