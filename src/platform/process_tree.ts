import type { Platform } from "./context.ts";
import { markedAmong, outputOf, type ProcessRow, readProcessTable } from "./process_table.ts";

const GRACE_MS = 600;
/** How far a start time in the process table may lie from the moment that oah recorded it. */
const START_TOLERANCE_MS = 3000;

/** A process id means nothing without its start time, since ids are reused. */
export interface Started {
  pid: number;
  at: number;
}

/** A negative id is a process group. Returns whether there was anything to signal. */
export function signalProcess(id: number, signal: Deno.Signal | 0): boolean {
  try {
    Deno.kill(id, signal);
    return true;
  } catch {
    return false;
  }
}

/** Engines start their shell commands in process groups of their own, so one group is not the tree. */
function familyOf(root: number, table: ProcessRow[]): ProcessRow[] {
  const ids = new Set([root]);
  for (const id of ids) {
    for (const { pid, parent, group } of table) if (parent === id || group === id) ids.add(pid);
  }
  return table.filter(({ pid }) => ids.has(pid) && pid !== Deno.pid);
}

function treeKillCommand(pid: number): [program: string, args: string[]] {
  return ["taskkill", ["/PID", String(pid), "/T", "/F"]];
}

/** Ends a process, its group if it leads one, and everything that it started. */
export async function endTree(root: number, platform: Platform): Promise<void> {
  if (platform === "windows") return void await outputOf(treeKillCommand(root).flat());
  const family = familyOf(root, await readProcessTable(platform));
  const groups = new Set([root, ...family.filter(({ pid, group }) => pid === group).map(({ pid }) => pid)]);
  const targets = [
    ...[...groups].map((id) => -id),
    ...family.filter(({ group }) => !groups.has(group)).map(({ pid }) => pid),
  ];
  for (const id of targets) signalProcess(id, "SIGTERM");
  const deadline = Date.now() + GRACE_MS;
  while (Date.now() < deadline && targets.some((id) => signalProcess(id, 0))) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  for (const id of targets) signalProcess(id, "SIGKILL");
}

/** Whether that very process is still there, and not another that has its id now. */
export function isStillThere({ pid, at }: Started, table: ProcessRow[]): boolean {
  return table.some((row) => row.pid === pid && Math.abs(row.startedAt - at) < START_TOLERANCE_MS);
}

/** Ends a process that an earlier oah started, after giving it `patienceMs` to finish. Returns whether it had to. */
export async function endOrphan(orphan: Started, platform: Platform, patienceMs = 0): Promise<boolean> {
  const deadline = Date.now() + patienceMs;
  while (isStillThere(orphan, await readProcessTable(platform))) {
    if (Date.now() >= deadline) {
      await endTree(orphan.pid, platform);
      return true;
    }
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return false;
}

/**
 * Ends the processes that began after `since` and carry `mark` in their environment, and returns their ids.
 * This finds what no recorded id leads to: a process whose parent is gone, or one that never got on record.
 */
export async function endMarked(mark: string, since: number, platform: Platform): Promise<number[]> {
  // Windows does not show a process's environment.
  if (platform === "windows") return [];
  const recent = (await readProcessTable(platform))
    .filter(({ pid, startedAt }) => pid !== Deno.pid && startedAt > since - START_TOLERANCE_MS);
  const marked = await markedAmong(recent.map(({ pid }) => pid), mark, platform);
  const eldest = recent.filter(({ pid, parent }) => marked.includes(pid) && !marked.includes(parent));
  await Promise.all(eldest.map(({ pid }) => endTree(pid, platform)));
  return eldest.map(({ pid }) => pid);
}
