// What oah tells Codex with `-c`, and how it finds out what this Codex can do.
import { join } from "pathe";
import * as v from "valibot";
import { oah } from "../platform/advice.ts";
import type { Env } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { stat } from "../platform/files.ts";
import { codexFolder } from "../platform/paths.ts";
import { lastLines } from "../platform/text.ts";
import type { Ask, Host, Launch, OwnSandbox } from "./adapter.ts";
import type { WriteRule } from "./barrier/rules.ts";
import { blockedFix } from "./barrier/system.ts";

/** TOML on one line, which smol-toml cannot write. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  return `{${
    Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}=${inline(each)}`).join(",")
  }}`;
}

export const setting = (key: string, value: unknown): string[] => ["-c", `${key}=${inline(value)}`];

const FOR_EVERY_CALL = {
  // A shell profile's PATH would hide the workers' git and the worktree's own programs. In the sandbox even
  // `bash -c` reads .bashrc, taking itself for a remote shell, unless SHLVL says that it is a nested one.
  "allow_login_shell": false,
  "shell_environment_policy.set.SHLVL": "2",
  // Without this it waits for ever on a refused connection.
  "features.unbounded_connection_retries": false,
  // Thinking prints no event without a summary, and would count as silence.
  "model_reasoning_summary": "auto",
  // What an unattended worker notes must not reach the user's own sessions.
  "features.memories": false,
};
/** These act outside the sandbox. */
const FOR_READING = { "features.apps": false, "features.plugins": false };

/** Codex stops at a key that it does not know. A version that has dropped one of these has no need of it. */
export function dispensable(reads: boolean, unknown: string[]): string[] {
  return Object.entries({ ...FOR_EVERY_CALL, ...reads ? FOR_READING : {} })
    .filter(([key]) => !unknown.some((name) => `${key}.`.startsWith(`${name}.`)))
    .flatMap(([key, value]) => setting(key, value));
}

/** Empty where it cannot be read, of which Codex itself will complain. */
export function codexConfig(env: Env): string {
  try {
    return Deno.readTextFileSync(join(codexFolder(env), "config.toml"));
  } catch {
    return "";
  }
}

/** Until one is chosen, Codex on Windows rejects every command. This one needs no administrator. */
function windowsSandbox({ platform, env }: Host): string[] {
  const isChosen = () => /^[ \t]*(windows\.)?sandbox[ \t]*=/m.test(codexConfig(env));
  return platform === "windows" && !isChosen() ? setting("windows.sandbox", "unelevated") : [];
}

/** A worker keeps the network, without which no test can start a server or a child process. */
export function sandboxSettings(
  { access, writes, host }: Pick<Launch, "access" | "writes" | "host">,
): string[] {
  if (!writes) return ["-s", "danger-full-access"];
  if (access === "read") return ["-s", "read-only", ...windowsSandbox(host)];
  // It cannot start with a file as a writable root.
  const rules = writes.filter(({ path, isOpen }) => !isOpen || stat(path)?.isFile !== true);
  // Its Windows sandbox takes no profile that closes a folder inside an open one.
  if (host.platform === "windows") {
    const writable_roots = rules.filter(({ isOpen }) => isOpen).map(({ path }) => path);
    return [
      ...["-s", "workspace-write", ...windowsSandbox(host)],
      ...setting("sandbox_workspace_write", { writable_roots, network_access: true }),
    ];
  }
  const paths = Object.fromEntries(rules.map(({ path, isOpen }) => [path, isOpen ? "write" : "read"]));
  return [
    ...setting("permissions.oah", { filesystem: { ":root": "read", ...paths }, network: { enabled: true } }),
    ...setting("default_permissions", "oah"),
  ];
}

/** `codex sandbox` takes the mode only as a setting. */
export function sandboxArgs(host: Host, writes: WriteRule[]): string[] {
  const settings = sandboxSettings({ access: "write", writes, host });
  const [flag, mode, ...rest] = settings;
  return ["sandbox", ...flag === "-s" ? [...setting("sandbox_mode", mode), ...rest] : settings, "--"];
}

/** Only these show that the system refuses. After any other failure the sandbox stays on, and the call tells more. */
const REFUSED =
  /^.{0,200}(?:bwrap: .{0,200}(?:namespace|uid map|RTM_NEW|not permitted|denied)|sandbox_apply|windows sandbox failed).*/im;

export async function probeSandbox(
  ask: Ask,
  host: Host,
  unknownSettings: string[] = [],
): Promise<OwnSandbox> {
  const { ok, stderr } = await ask([
    ...["sandbox", ...dispensable(true, unknownSettings), ...windowsSandbox(host)],
    ...[...setting("sandbox_mode", "read-only"), "--"],
    ...host.platform === "windows" ? ["cmd", "/c", "exit"] : ["/bin/sh", "-c", ":"],
  ]);
  const unknown = /unknown configuration field `([\w.]+)`/.exec(stderr)?.[1];
  if (unknown && !unknownSettings.includes(unknown) && unknownSettings.length < 16) {
    return probeSandbox(ask, host, [...unknownSettings, unknown]);
  }
  const said = !ok && REFUSED.exec(stderr)?.[0];
  if (!said) return { unknownSettings, doubt: ok ? undefined : lastLines(stderr, 1)[0] ?? "no answer" };
  const fix = host.platform === "windows"
    ? "Start codex once in a terminal, and let it set up its sandbox."
    : blockedFix(host.platform);
  return { unknownSettings, gap: { why: `Codex's sandbox does not start (${said.trim()})`, fix } };
}

const serverList = v.pipe(v.string(), v.parseJson(), v.array(v.object({ name: v.string() })));

/** MCP servers run outside the sandbox, and Codex can turn them off only by name. */
export async function withoutServers({ ask, host, unknownSettings }: Launch): Promise<string[]> {
  const { stdout, stderr } = await ask(["mcp", "list", "--json", ...dispensable(true, unknownSettings)]);
  const { success, output } = v.safeParse(serverList, stdout);
  if (!success && codexConfig(host.env).includes("mcp_servers")) {
    refuse(
      "OAH_ENGINE_FAILED",
      "Codex did not list its MCP servers, so oah cannot keep them from a stage that only reads.",
      {
        details: lastLines(stderr, 3),
        next: oah`resume`.after("Correct what `codex mcp list` reports, then:"),
      },
    );
  }
  const off = success ? output.map(({ name }) => [name, { enabled: false }]) : [];
  return off.length > 0 ? setting("mcp_servers", Object.fromEntries(off)) : [];
}
