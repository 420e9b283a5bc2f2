// The sandbox that the system has: bubblewrap on Linux, Seatbelt on macOS. It limits writing, and nothing else.
import type { Context, Platform } from "../../platform/context.ts";
import { captureProgram } from "../../platform/process.ts";
import { findProgram } from "../../platform/programs.ts";
import { lastLines } from "../../platform/text.ts";
import type { WriteRule } from "./rules.ts";

/** Why a sandbox cannot be had, and what the user can do about it. */
export interface Unavailable {
  why: string;
  fix: string;
}

/** Processes, the network and devices stay the machine's own, so that servers, databases and signals work. */
const bubblewrap = (rules: WriteRule[]): string[] => [
  ...["--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc"],
  // Another task may remove its worktree at any moment.
  ...rules.flatMap(({ path, isOpen }) => [isOpen ? "--bind-try" : "--ro-bind-try", path, path]),
  "--",
];

/** The last rule that matches decides. Paths are parameters, so none is read as part of the profile. */
function seatbelt(rules: WriteRule[]): string[] {
  const profile = [
    '(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))',
    // No setuid program starts inside a sandbox, and test runners use this one.
    '(allow process-exec (literal "/bin/ps") (with no-sandbox))',
    ...rules.map(({ isOpen }, n) => `(${isOpen ? "allow" : "deny"} file-write* (subpath (param "P${n}")))`),
  ];
  return ["-p", profile.join("\n"), ...rules.flatMap(({ path }, n) => ["-D", `P${n}=${path}`]), "--"];
}

const SANDBOXES: Partial<Record<Platform, { name: string; program: string; args: typeof bubblewrap }>> = {
  linux: { name: "bubblewrap", program: "bwrap", args: bubblewrap },
  darwin: { name: "Seatbelt", program: "/usr/bin/sandbox-exec", args: seatbelt },
};

export const sandboxArgs = (platform: Platform, rules: WriteRule[]): string[] =>
  SANDBOXES[platform]!.args(rules);

const FIXES: Partial<Record<Platform, string>> = {
  linux:
    "Allow user namespaces. On Ubuntu 24.04 and later: sudo apt-get install bubblewrap apparmor-profiles && " +
    "sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo systemctl reload " +
    "apparmor. Start a container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined.",
  darwin: "Start oah from a terminal, outside any other sandbox.",
};

/** For a sandbox that is there and does not start. */
export const blockedFix = (platform: Platform): string => FIXES[platform] ?? "Run oah in WSL 2.";

export type SystemSandbox =
  | { name: string; wrap(rules: WriteRule[]): string[]; gap?: undefined }
  | { gap: Unavailable };

const PROBE_MS = 20_000;

/** Starts the sandbox once around a shell, which must then be unable to write a folder that is the user's. */
export async function probeSystem(context: Context): Promise<SystemSandbox> {
  const { platform, cwd, env } = context;
  const sandbox = SANDBOXES[platform];
  if (!sandbox) {
    return { gap: { why: "this system has no sandbox that oah can use", fix: blockedFix(platform) } };
  }
  const program = findProgram(sandbox.program, context);
  if (!program) {
    const fix = "Install it: sudo apt-get install bubblewrap, or sudo dnf install bubblewrap";
    return { gap: { why: `${sandbox.name} is not installed`, fix } };
  }
  const wrap = (rules: WriteRule[]) => [program, ...sandbox.args(rules)];
  const argv = [...wrap([]), "/bin/sh", "-c", "! test -w ."];
  const { ok, stderr } = await captureProgram(context, { argv, cwd, env, totalMs: PROBE_MS });
  if (ok) return { name: sandbox.name, wrap };
  const said = lastLines(stderr, 1)[0];
  const why = said ? `${sandbox.name} does not start (${said})` : `${sandbox.name} does not stop writes`;
  return { gap: { why, fix: blockedFix(platform) } };
}
