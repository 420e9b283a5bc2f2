import { join } from "pathe";
import type { Config } from "../platform/config.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import { readRuleFile } from "../platform/site.ts";
import type { Caller } from "./caller.ts";

type HashlineMode = Config["edit"]["hashline"];

type Servers = { mcpServers?: Record<string, unknown>; projects?: Record<string, Servers> };

/** An engine's own file. Claude Code's grows to megabytes, and one that is broken registers nothing. */
function serverIn(path: string, find: (text: string) => unknown): unknown {
  try {
    const text = Deno.readTextFileSync(path);
    return /"oah"|\.oah\b/.test(text) ? find(text.replace(/^\ufeff/, "")) : undefined;
  } catch {
    return undefined;
  }
}

/** The engine's entry for the server `oah`, from the project's settings or else the user's. */
function registration({ engine, env }: Caller, root: string): unknown {
  const home = env.HOME || env.USERPROFILE || root;
  if (engine === "codex") {
    const table = (text: string) =>
      /^[ \t]*\[mcp_servers\."?oah"?\][^]*?(?=^[ \t]*\[|$(?![^]))/m.exec(text)?.[0];
    return serverIn(`${root}/.codex/config.toml`, table) ??
      serverIn(join(env.CODEX_HOME || `${home}/.codex`, "config.toml"), table);
  }
  const entry = (text: string) => {
    const { mcpServers, projects }: Servers = JSON.parse(text);
    return projects?.[root]?.mcpServers?.oah ?? mcpServers?.oah;
  };
  return serverIn(`${root}/.mcp.json`, entry) ??
    serverIn(join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"), entry);
}

export function hasTools(caller: Caller, group: "edit" | "state"): boolean {
  const entry = caller.site && JSON.stringify(registration(caller, caller.site.root));
  if (!entry || /\\n\s*enabled\s*=\s*false/.test(entry)) return false;
  return !entry.includes("--tools") || entry.includes(group, entry.indexOf("--tools"));
}

/** `[edit] hashline` as it applies to this caller: `off` for one that lacks the tools. */
export async function hashlineMode(caller: Caller): Promise<HashlineMode> {
  const { site, env } = caller;
  // A worker's comes from its task's settings, which it cannot edit.
  if (env.OAH_HASHLINE) return env.OAH_HASHLINE as HashlineMode;
  if (!site || !hasTools(caller, "edit")) return "off";
  const text = readRuleFile({ cwd: site.root, env }, CONFIG_FILE) ?? "";
  // Loading the config's parser takes as long as the rest of the hook.
  if (!/^[^#\r\n\u2028\u2029]*hashline/m.test(text)) return "prefer";
  return (await import("../platform/config.ts")).parseConfig(text).edit.hashline;
}
