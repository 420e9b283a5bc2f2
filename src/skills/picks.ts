import { dirname } from "pathe";
import { listFolder, readText, writeText } from "../platform/files.ts";
import type { Task } from "../task/task.ts";
import type { Skill } from "./skill.ts";

const PICKS_FILE = "skills.json";

/** What was picked for one call. It is kept beside the call's brief, and sent nowhere. */
export interface Picks {
  rerank: string;
  /** `offered` is false where the brief had no room left. */
  picks: { name: string; origin: Skill["origin"]; reason: string; offered: boolean }[];
}

/** The engine must be able to read this folder. */
export const skillsFolder = (callFolder: string): string => `${callFolder}/skills`;

export function keepPicks(callFolder: string, picks: Picks): void {
  writeText(`${callFolder}/${PICKS_FILE}`, JSON.stringify(picks, null, 2), 0o600);
}

/** For each call whose log `oah clean` has not removed. */
export function picksOf(task: Task): (Picks & { call: string })[] {
  const { spend, openCall } = task.state;
  const runs = dirname(task.callFolder({ number: 1, stage: "plan" }));
  // Later numbers belong to an earlier task of the same name.
  const calls = listFolder(runs).map(({ name }) => name).filter((name) =>
    parseInt(name) <= (openCall?.number ?? spend.calls)
  );
  return calls.sort().flatMap((call) => {
    const text = readText(`${runs}/${call}/${PICKS_FILE}`);
    return text === null ? [] : { call, ...JSON.parse(text) };
  });
}
