import type { Platform } from "./context.ts";
import { outputOf, type ProcessRow, readProcessTable } from "./process_table.ts";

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

export function treeKillCommand(pid: number): [program: string, args: string[]] {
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

/** Whether that very process is still there, or at least the group that it led. */
export function isStillThere({ pid, at }: Started, table: ProcessRow[]): boolean {
  const named = table.find((row) => row.pid === pid);
  if (named) return Math.abs(named.startedAt - at) < START_TOLERANCE_MS;
  // A group's id is not reused while it has members, but it may be after a restart of the machine.
  const isSameBoot = table.some(({ startedAt }) => startedAt < at);
  return isSameBoot &&
    table.some(({ group, startedAt }) => group === pid && startedAt > at - START_TOLERANCE_MS);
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
