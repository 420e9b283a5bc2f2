import { join } from "node:path";
import { eventsOf } from "../support/hooks.ts";
import { exists, OAH, put } from "../support/world.ts";
import { longHistory } from "./fixtures.ts";
import { interleaved, median, timeOnce } from "./measure.ts";
import { OMC, OMX, peerCommand } from "./peers.ts";
import { empty, inside, launcherIn, row, verdict } from "./rows.ts";

/** Each peer's PreToolUse hook, as its own settings start it. */
const PEERS = [
  { ...OMC, script: "scripts/pre-tool-enforcer.mjs" },
  { ...OMX, script: "dist/scripts/codex-native-hook.js" },
];

/** One call of each kind that oah's hook makes on the runtime, and no rule. It shows how much of the memory is Deno's. */
const BARE_CALLS = `import { DatabaseSync } from "node:sqlite";
const bytes = new Uint8Array(65536);
const { cwd } = JSON.parse(new TextDecoder().decode(bytes.subarray(0, Deno.stdin.readSync(bytes))));
const root = Deno.realPathSync(cwd).replace(/\\/$/, "");
Deno.env.toObject();
try { Deno.statSync(root + "/src/.git"); } catch {}
const { mtime } = Deno.statSync(root + "/.git/HEAD");
Deno.utimeSync(root + "/.git/oah/hooks", mtime, mtime);
JSON.stringify(JSON.parse(Deno.readTextFileSync(root + "/.mcp.json")));
const store = new DatabaseSync(root + "/.git/oah/state.db");
store.prepare("SELECT data FROM events WHERE type = ? AND key = ? ORDER BY id DESC LIMIT 1").all("lease", "lease");
Deno.exit(0);`;

/** As an engine starts a hook: through a shell, with the event on its input. The empty program starts the same way. */
function fed(world, event, ...argv) {
  const file = put(join(world.root, "events", crypto.randomUUID()), JSON.stringify(event));
  return ["/bin/sh", "-c", 'exec "$@" <"$0"', file, ...argv];
}

function outputOf(world, [program, ...args]) {
  const { stdout, stderr } = new Deno.Command(program, { args, ...inside(world), clearEnv: true })
    .outputSync();
  return new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
}

function peakMiB(world, argv) {
  const once = () =>
    Number(/peak (\d+)\s*$/.exec(outputOf(world, ["/usr/bin/time", "-f", "peak %M", ...argv]))[1]);
  return median([once(), once(), once(), once(), once()]) / 1024;
}

export const BENCHES = {
  "hook hooks": async () => {
    await using world = await longHistory(1000, 100_000);
    (await world.oah("start", "lease", "--scope", "src")).ok();
    world.write(".mcp.json", JSON.stringify({ mcpServers: { oah: { command: "oah", args: ["mcp"] } } }));
    const claude = eventsOf("claude", world.repo);
    const allowed = claude.edit(`${world.repo}/src/hi.sh`);
    const nothing = fed(world, allowed, empty);
    const cases = [
      ["hook, a write inside the lease", allowed, /hashline_read/, 1.5],
      ["hook, a write outside the lease", claude.edit(`${world.repo}/README.md`), /"deny"/, 1.5],
      ["hook, a shell command", claude.shell("cd src && git status --short | head -5"), /^$/, null],
    ].map(([name, event, reply, times]) => ({ name, reply, times, argv: fed(world, event, OAH, "hook") }));
    for (const { name, argv, reply } of cases) {
      if (!reply.test(outputOf(world, argv))) throw new Error(`${name}: not the expected reply`);
    }
    const bare = launcherIn(join(world.root, "bare"), BARE_CALLS);
    cases.push({ name: "  the same calls on Deno, and no rule", argv: fed(world, allowed, bare) });
    for (const peer of PEERS) {
      cases.push({
        name: `  ${peer.name} ${peer.version}`,
        argv: fed(world, allowed, ...await peerCommand(peer)),
      });
    }

    const [e, ...times] = interleaved(
      40,
      [nothing, ...cases.map(({ argv }) => argv)].map((argv) => () => timeOnce(argv, inside(world))),
    );
    const show = (name, figures) => console.log(`${name.padEnd(50)} ${figures.padStart(20)}`);
    cases.forEach(({ name, times: limit }, index) => {
      const ms = times[index];
      if (limit) row(name, ms, e, limit * e, `<= ${limit} E (E = ${e.toFixed(1)} ms)`);
      else show(name, `${ms.toFixed(1)} ms ${(ms / e).toFixed(2).padStart(6)} E`);
    });

    if (!exists("/usr/bin/time") || Deno.build.os !== "linux") {
      return console.log("hook, peak memory: needs GNU time");
    }
    const base = peakMiB(world, nothing);
    for (const { name, argv, reply } of cases) {
      const peak = peakMiB(world, argv);
      const figures = `${peak.toFixed(1)} MiB ${(peak / base).toFixed(2).padStart(6)} x`;
      if (reply) verdict(`${name}, memory`, figures, `<= 1.5 x ${base.toFixed(1)} MiB`, peak <= 1.5 * base);
      else show(`${name}, memory`, figures);
    }
  },
};
