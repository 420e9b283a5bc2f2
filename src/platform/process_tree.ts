import type { Platform } from "./context.ts";
import { decode, linesOf, unique } from "./text.ts";

const GRACE_MS = 1000;

/** Whether the group still had a member to signal. */
export function signalGroup(group: number, signal: Deno.Signal | 0): boolean {
  try {
    Deno.kill(-group, signal);
    return true;
  } catch {
    return false;
  }
}

async function quietly(program: string, args: string[]): Promise<string> {
  try {
    return decode((await new Deno.Command(program, { args, stdin: "null", stderr: "null" }).output()).stdout);
  } catch {
    return "";
  }
}

/** Engines start their shell commands in process groups of their own, so one group is not the tree. */
async function groupsBelow(leader: number): Promise<number[]> {
  const table = linesOf(await quietly("ps", ["-A", "-o", "pid=,ppid=,pgid="]))
    .map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([leader]);
  const groups = [leader];
  for (const member of family) {
    for (const [pid = 0, parent, group = 0] of table) {
      if (pid > 0 && (parent === member || group === member) && !family.has(pid)) {
        family.add(pid);
        groups.push(group);
      }
    }
  }
  return unique(groups).filter((group) => family.has(group));
}

export function treeKillCommand(pid: number): [program: string, args: string[]] {
  return ["taskkill", ["/PID", String(pid), "/T", "/F"]];
}

/** Ends a process that leads its own group, and everything that it started. */
export async function endTree(leader: number, platform: Platform): Promise<void> {
  if (platform === "windows") return void await quietly(...treeKillCommand(leader));
  const groups = await groupsBelow(leader);
  for (const group of groups) signalGroup(group, "SIGTERM");
  const deadline = Date.now() + GRACE_MS;
  while (Date.now() < deadline && groups.some((group) => signalGroup(group, 0))) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  for (const group of groups) signalGroup(group, "SIGKILL");
}
