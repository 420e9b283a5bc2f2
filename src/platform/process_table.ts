import type { Platform } from "./context.ts";
import { decode, linesOf } from "./text.ts";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Milliseconds since the epoch, good to about a second. */
  startedAt: number;
}

const TICKS_PER_SECOND = 100;
const WINDOWS_QUERY = "Get-CimInstance Win32_Process | ForEach-Object { '{0} {1} {2}' -f " +
  "$_.ProcessId, $_.ParentProcessId, ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds() }";

/** Deno itself may not read /proc, and `ps` is missing from small Linux images. */
const LISTING: Record<string, string[]> = {
  linux: ["/bin/sh", "-c", "/bin/cat /proc/uptime /proc/[0-9]*/stat"],
  windows: ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", WINDOWS_QUERY],
  other: ["/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "stat=", "-o", "etime="],
};

/** The output of a helper program, or nothing where it cannot run. */
export async function outputOf([program, ...args]: string[]): Promise<string> {
  try {
    return decode(
      (await new Deno.Command(program!, { args, stdin: "null", stderr: "null" }).output()).stdout,
    );
  } catch {
    return "";
  }
}

/** `[[dd-]hh:]mm:ss` */
function secondsIn(elapsed: string): number {
  return elapsed.split(/[-:]/).reverse().reduce(
    (sum, part, index) => sum + Number(part) * [1, 60, 3600, 86_400][index]!,
    0,
  );
}

/** Zombies are left out: they have ended, and only wait to be reaped. */
export function parseProcessTable(listing: string, platform: Platform, now: number): ProcessRow[] {
  const lines = linesOf(listing).map((line) => line.trim()).filter(Boolean);
  const uptime = platform === "linux" ? parseFloat(lines.shift() ?? "") : 0;
  return lines.flatMap((line): ProcessRow | [] => {
    const pid = parseInt(line);
    // In /proc, the program's name comes second, in brackets, and may hold spaces and brackets.
    const fields = (platform === "linux" ? line.slice(line.lastIndexOf(")") + 2) : line).split(/\s+/);
    const [parent, group] = [Number(fields[1]), Number(fields[2])];
    if (platform === "windows") return { pid, parent, group: pid, startedAt: group };
    const [state, age] = platform === "linux"
      ? [fields[0], uptime - Number(fields[19]) / TICKS_PER_SECOND]
      : [fields[3], secondsIn(fields[4] ?? "")];
    return state?.startsWith("Z") ? [] : { pid, parent, group, startedAt: now - age * 1000 };
  }).filter(({ pid, startedAt }) => pid > 0 && Number.isFinite(startedAt));
}

export async function readProcessTable(platform: Platform): Promise<ProcessRow[]> {
  const now = Date.now();
  return parseProcessTable(await outputOf(LISTING[platform] ?? LISTING.other!), platform, now);
}

/** Each prints lines that begin with the id of one of the given processes whose environment holds `$0`. */
const MARK_SEARCH: Record<string, string> = {
  linux: 'cd /proc && for pid; do set -- "$@" "$pid/environ"; shift; done; grep -lF -e "$0" "$@"',
  other: '/bin/ps -Eww -o pid= -o command= -p "$*" | grep -F -e "$0" | cut -c1-12',
};

/** Those of `pids` that inherited `mark`, a NAME=value. Not for Windows. */
export async function markedAmong(pids: number[], mark: string, platform: Platform): Promise<number[]> {
  if (pids.length === 0) return [];
  const script = `PATH=/usr/bin:/bin:$PATH; ${MARK_SEARCH[platform] ?? MARK_SEARCH.other}`;
  const found = linesOf(await outputOf(["/bin/sh", "-c", script, mark, ...pids.map(String)]));
  return pids.filter((pid) => found.some((line) => parseInt(line) === pid));
}

/** Each prints an `n` and the current folder of every process that it may look at. */
const FOLDER_LISTING: Record<string, string[]> = {
  linux: ["/bin/sh", "-c", 'for each in /proc/[0-9]*/cwd; do cd -P "$each" && printf "n%s\\n" "$PWD"; done'],
  other: ["/usr/sbin/lsof", "-w", "-d", "cwd", "-Fn"],
};

/** The folders in which programs stand. Windows does not show them, but lets nobody rename one. */
export async function currentFolders(platform: Platform): Promise<string[]> {
  if (platform === "windows") return [];
  const lines = linesOf(await outputOf(FOLDER_LISTING[platform] ?? FOLDER_LISTING.other!));
  return lines.filter((line) => line.startsWith("n/")).map((line) => line.slice(1));
}
