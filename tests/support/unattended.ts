// For tests of runs that are under way: workers that hang, what is left running, and what a process has used.
import assert from "node:assert/strict";
import { join } from "node:path";
import { claudeSays, events, installStandIns } from "./engine_stand_ins.ts";
import { BUILDS, exists, isAlive, makeWorld, PLAN, until } from "./world.ts";

export const RUN = ["run", "greet by name", "--task", "t", "--yes"];

/** Shell text that starts a child, notes both process ids and any in `$ALSO`, and never ends. */
export const HANGS =
  'sleep 600 & echo $$ $! $ALSO >"$WORLD/pids.new"; mv "$WORLD/pids.new" "$WORLD/pids"; wait';
export const DEAF = `trap '' TERM INT HUP; ${HANGS}`;

/** Shell text that stands still until the test calls `release`, or its world is gone. */
export const held = (name) =>
  `touch "$WORLD/${name}.reached"; while [ -d "$WORLD" ] && [ ! -e "$WORLD/${name}.go" ]; do sleep 0.05; done`;
export const reached = (world, name) => until(() => exists(join(world.root, `${name}.reached`)), name);
export const release = (world, name) => world.write(join(world.root, `${name}.go`), "");

/** The processes of the last `HANGS`, once it has begun. Any that a failed test leaves are ended. */
export async function hanging(world) {
  const file = join(world.root, "pids");
  await until(() => exists(file), "a process that hangs", 120_000);
  const pids = world.read(file).trim().split(" ").map(Number);
  Deno.removeSync(file);
  return {
    pids,
    async assertGone() {
      await until(() => !pids.some(isAlive), `processes ${pids} to end`, 5000);
    },
    [Symbol.dispose]() {
      for (const pid of pids.filter(isAlive)) Deno.kill(pid, "SIGKILL");
    },
  };
}

/** A world in which stand-ins for claude build and for codex review. `config` follows the `[stages]` table. */
export function standInWorld(config = "", options = {}) {
  const world = makeWorld({
    config: null,
    ...options,
    files: { ".oah/config.toml": `[stages]\n${config}\n` },
  });
  return installStandIns(world, "claude", "codex");
}

export const CLAUDE_PLANS = claudeSays(PLAN);
export const CLAUDE_BUILDS = `${BUILDS}; ${claudeSays("Done.")}`;

/** `resetsAt` is in seconds since the epoch. */
export const claudeAtLimit = (resetsAt) =>
  `${
    events(
      { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt } },
      { type: "assistant", error: "rate_limit" },
      { type: "result", is_error: true, api_error_status: 429, result: "Limit reached", total_cost_usd: 0 },
    )
  }; exit 1`;

/** Shell text for a worker or a check: copies what Linux says of the oah that started it. Deno may not read /proc. */
export const sample = (name) => `cat /proc/$PPID/stat /proc/$PPID/status >"$WORLD/${name}.proc"`;

/** Memory in MiB, and CPU time in milliseconds: oah's own, and that of the programs that it has waited for. */
export function usageAt(world, name) {
  const text = world.read(join(world.root, `${name}.proc`));
  assert.match(text, /^Name:\s+deno/m);
  const mebibytes = (field) => Math.round(new RegExp(`^${field}:\\s+(\\d+) kB`, "m").exec(text)[1] / 1024);
  const [user, system, childUser, childSystem] = text.split(") ")[1].split(" ").slice(11, 15).map(Number);
  return {
    peak: mebibytes("VmHWM"),
    resident: mebibytes("VmRSS"),
    own: 10 * (user + system),
    children: 10 * (childUser + childSystem),
  };
}
