import { inheritable } from "../engines/containment.ts";
import type { Context, Platform } from "../platform/context.ts";
import { type Captured, captureProgram } from "../platform/process.ts";
import { findProgram, type Lookup } from "../platform/programs.ts";
import { envForTools } from "../platform/service_keys.ts";

/** A maker's own command for bash, or for PowerShell on Windows, and the program that it needs. */
export interface Way {
  on: readonly Platform[];
  needs: string | null;
  line: string;
}

export interface Prerequisite {
  /** What oah wants it for. */
  purpose: string;
  page: string;
  /** The best first. */
  ways: Way[];
}

const UNIX = ["darwin", "linux"] as const;
export const brew = (words: string): Way => ({
  on: words.startsWith("--cask") ? ["darwin"] : UNIX,
  needs: "brew",
  line: `brew install ${words}`,
});
export const winget = (id: string): Way => ({
  on: ["windows"],
  needs: "winget",
  line: `winget install --id ${id} -e`,
});
const linux = (name: string): Way[] =>
  ["apt-get", "dnf"].map((needs) => ({ on: ["linux"], needs, line: `sudo ${needs} install -y ${name}` }));
const engine = (site: string, shell: string, npm: string): Way[] => [
  { on: UNIX, needs: "curl", line: `curl -fsSL ${site}/install.sh | ${shell}` },
  { on: ["windows"], needs: null, line: `irm ${site}/install.ps1 | iex` },
  { on: UNIX, needs: "npm", line: `npm install -g ${npm}` },
];

export const TOOLS = {
  git: {
    purpose: "oah works in git repositories",
    page: "https://git-scm.com/downloads",
    ways: [
      brew("git"),
      { on: ["darwin"], needs: null, line: "xcode-select --install" },
      winget("Git.Git"),
      ...linux("git"),
    ],
  },
  claude: {
    purpose: "Claude Code plans and builds",
    page: "https://code.claude.com/docs/en/setup",
    ways: engine("https://claude.ai", "bash", "@anthropic-ai/claude-code"),
  },
  codex: {
    purpose: "Codex reviews and corrects",
    page: "https://github.com/openai/codex",
    ways: engine("https://chatgpt.com/codex", "sh", "@openai/codex"),
  },
  gh: {
    purpose: "it reads CI results, and opens and merges pull requests on GitHub",
    page: "https://cli.github.com",
    ways: [brew("gh"), winget("GitHub.cli"), ...linux("gh")],
  },
  gitleaks: {
    purpose: "it takes the place of the built-in secret scan",
    page: "https://github.com/gitleaks/gitleaks/releases",
    ways: [brew("gitleaks"), winget("Gitleaks.Gitleaks")],
  },
  node: {
    purpose: "unlazy runs on it",
    page: "https://nodejs.org/en/download",
    ways: [brew("node"), winget("OpenJS.NodeJS.LTS"), ...linux("nodejs")],
  },
} satisfies Record<string, Prerequisite>;

/** The command that installs a tool on this machine, or null where only its page can help. */
export function installLine(ways: readonly Way[], lookup: Lookup): string | null {
  const way = ways.find(({ on, needs }) =>
    on.includes(lookup.platform) && (!needs || findProgram(needs, lookup))
  );
  // A container's root has no sudo.
  return way ? findProgram("sudo", lookup) ? way.line : way.line.replace(/^sudo /, "") : null;
}

/** PowerShell gets its text encoded, since Windows would strip the quotation marks from a command line. */
export function shellCommand(line: string, platform: Platform): string[] {
  // Without pipefail, `curl | sh` succeeds when nothing was downloaded.
  if (platform !== "windows") return ["bash", "-o", "pipefail", "-c", line];
  const utf16 = new Uint8Array(Uint16Array.from(line.split(""), (unit) => unit.charCodeAt(0)).buffer);
  return ["powershell.exe", "-NoProfile", "-ExecutionPolicy", "Bypass", "-EncodedCommand", utf16.toBase64()];
}

const PROBE_MS = 20_000;

/** Starts a program as an engine call would be started. */
export function probe(context: Context, argv: string[], totalMs = PROBE_MS): Promise<Captured> {
  return captureProgram(context, { argv, cwd: context.cwd, env: inheritable(envForTools(context)), totalMs });
}

export const versionIn = ({ ok, stdout }: Captured): string | null =>
  ok ? /(?<!\d)\d+\.\d+(\.\d+)?(-[\w.]+)?/.exec(stdout)?.[0] ?? null : null;
