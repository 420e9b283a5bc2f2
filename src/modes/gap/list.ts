// This clone's gaps come from its store. Teammates' come from the notes in the standing gates, as last fetched.
import { readConfig } from "../../platform/config.ts";
import type { Git } from "../../platform/git.ts";
import { STANDING_FILE } from "../../platform/paths.ts";
import { findTarget, targetRef } from "../../platform/remote.ts";
import type { Session } from "../../platform/repository.ts";
import { linesOf } from "../../platform/text.ts";
import { LOG_OPTIONS } from "../../scan/leak.ts";
import { Task } from "../../task/task.ts";
import { entriesIn, type GapEntry, gapTitle } from "./standing_gate.ts";
import { standingIdOf } from "./state.ts";

const MAX_BRANCHES = 100;

export interface Gap extends GapEntry {
  /** `dropped`: its task was discarded, so no gate guards against it. */
  state: "open" | "closed" | "dropped";
  closedAt: number | null;
  /** The task in this clone, or a teammate's branch. */
  task: string | null;
  branch: string | null;
  /** It was closed, and its gate has been taken out since. */
  unguarded: boolean;
}

const OPEN = { state: "open", closedAt: null, task: null, branch: null, unguarded: false } as const;

/** Each is closed by the first commit of the default branch that has its gate. */
async function landedGaps(git: Git, tip: string): Promise<Gap[]> {
  const [log, standing] = await Promise.all([
    git.run(["log", ...LOG_OPTIONS, "--first-parent", "-p", "--format=%x00%ct", tip, "--", STANDING_FILE]),
    git.show(tip, STANDING_FILE),
  ]);
  return log.split("\0").reverse().flatMap((commit) => {
    const [seconds, ...diff] = linesOf(commit);
    const added = diff.filter((line) => line.startsWith("+")).map((line) => line.slice(1));
    return entriesIn(added.join("\n")).map((entry): Gap => ({
      ...OPEN,
      ...entry,
      state: "closed",
      closedAt: Math.max(entry.openedAt, Number(seconds) * 1000),
      unguarded: !standing?.includes(` ${entry.id}:`),
    }));
  });
}

async function pushedGaps(git: Git, remote: string, tip: string): Promise<Gap[]> {
  const listing = await git.run([
    ...["for-each-ref", `--no-merged=${tip}`, "--sort=-committerdate", `--count=${MAX_BRANCHES}`],
    ...["--format=%(refname)", `refs/remotes/${remote}/oah/`],
  ]);
  const gaps: Gap[] = [];
  for (const ref of linesOf(listing).filter(Boolean)) {
    const branch = ref.slice("refs/remotes/".length);
    gaps.push(
      ...entriesIn(await git.show(ref, STANDING_FILE) ?? "").map((entry) => ({ ...OPEN, ...entry, branch })),
    );
  }
  return gaps;
}

function ownGaps(session: Session): Gap[] {
  return session.store.keyed("gap-opened").flatMap(({ key }): Gap[] => {
    const { gap, ending, name } = new Task(session, key).state;
    if (!gap) return [];
    const state = !ending ? "open" : ending.how === "landed" ? "closed" : "dropped";
    const entry = { id: standingIdOf(name), title: gapTitle(gap.text), openedAt: gap.openedAt };
    return [{ ...OPEN, ...entry, state, closedAt: gap.closedAt, task: name }];
  });
}

/** The open ones first, each kind from the oldest. */
export async function listGaps(session: Session): Promise<Gap[]> {
  const { git } = session;
  const target = await findTarget(git, readConfig(git).preflight, true);
  const tip = await git.commitOf(targetRef(target));
  const [landed, pushed] = await Promise.all([
    tip ? landedGaps(git, tip) : [],
    tip && target.remote ? pushedGaps(git, target.remote, tip) : [],
  ]);
  const own = ownGaps(session);
  // Two people may give their gaps one name.
  const sightings = Map.groupBy(
    [...landed, ...own, ...pushed],
    ({ id, openedAt }) => `${id} ${Math.floor(openedAt / 1000)}`,
  );
  const gaps = [...sightings.values()].map((same) => {
    const mine = same.find(({ task }) => task !== null);
    // The store knows the moment of the landing, and git only that of the commit.
    return mine?.state === "closed" ? { ...mine, unguarded: same[0]!.unguarded } : same[0]!;
  });
  const rank = ({ state }: Gap) => ["open", "dropped", "closed"].indexOf(state);
  return gaps.sort((a, b) => rank(a) - rank(b) || a.openedAt - b.openedAt);
}
