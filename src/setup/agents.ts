import { parse } from "smol-toml";
import * as v from "valibot";
import skill from "../../skills/oah/SKILL.md" with { type: "text" };
import type { Config } from "../platform/config.ts";
import { readText } from "../platform/files.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { unique } from "../platform/text.ts";

export const MCP_FILE = ".mcp.json";
const CODEX_CONFIG = ".codex/config.toml";

/** By name, since these files are committed and a path would hold on one machine only. */
const SERVER = { command: "oah", args: ["mcp"] };

/**
 * Codex gives a server little more than HOME and PATH, and the rest only by name. A run needs what says where
 * things are, who is signed in, and how the network is reached.
 */
const FORWARDED = `OAH_WORKER OAH_TASK OAH_STAGE OAH_STATE_DIR OAH_DATA_DIR OAH_UNLAZY_DIR OAH_NO_FETCH
  XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME
  CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL
  CODEX_HOME CODEX_API_KEY OPENAI_API_KEY GH_TOKEN GITHUB_TOKEN GH_HOST SSH_AUTH_SOCK DBUS_SESSION_BUS_ADDRESS
  HTTPS_PROXY HTTP_PROXY NO_PROXY https_proxy http_proxy no_proxy NODE_EXTRA_CA_CERTS SSL_CERT_FILE
  VIRTUAL_ENV JAVA_HOME GOPATH CARGO_HOME RUSTUP_HOME`.split(/\s+/);

const registered = v.object({ mcp_servers: v.object({ oah: v.object({ env_vars: v.array(v.string()) }) }) });

/** The user's own additions to the list stay. */
function forwardedNames(root: string, { gates, rerank }: Config): string[] {
  let present: string[] = [];
  try {
    present = v.parse(registered, parse(readText(`${root}/${CODEX_CONFIG}`) ?? "")).mcp_servers.oah.env_vars;
  } catch {
    // It has no list yet. If the file is broken, planning the change says where.
  }
  return unique([...present, ...FORWARDED, rerank.typesafe.key_name, ...gates.input_env]);
}

export function skillChanges(): SettingsChange[] {
  return [".claude", ".agents"].map((folder) => (
    { kind: "file", path: `${folder}/skills/oah/SKILL.md`, text: skill, about: "the oah skill" }
  ));
}

export function serverChanges({ root }: Session, config: Config): SettingsChange[] {
  const entry = { kind: "entry", about: "oah's MCP tools" } as const;
  // The first two ask the user themselves, with what they need to see. The edit keeps to Codex's sandbox.
  const unasked = { approval_mode: "approve" };
  const codex = {
    ...SERVER,
    env_vars: forwardedNames(root, config),
    tools: { run: unasked, answer: unasked, hashline_edit: unasked },
  };
  return [
    { ...entry, path: MCP_FILE, at: ["mcpServers", "oah"], value: SERVER },
    { ...entry, path: CODEX_CONFIG, at: ["mcp_servers", "oah"], value: codex },
  ];
}
