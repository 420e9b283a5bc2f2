import { join } from "node:path";
import { exists, OAH } from "../support/world.ts";
import { CACHE, onPath } from "./tools.ts";

/** The words to put before a command so that it sees loopback only, or null where that cannot be had. */
function isolation() {
  const unshare = onPath("unshare");
  const ip = onPath("ip") ?? ["/usr/sbin/ip", "/sbin/ip"].find(exists);
  if (!unshare || !ip) return null;
  const enter = ["/bin/sh", "-c", '"$0" link set lo up && exec "$@"', ip];
  // Codex keeps a folder in /tmp for each user id, so a pretended root would clash with the real one.
  const asMyself = [unshare, `--map-user=${Deno.uid()}`, `--map-group=${Deno.gid()}`];
  const ways = [["-n", ...enter], ["-rn", ...enter, ...asMyself], ["-rn", ...enter]];
  const way = ways.find((args) =>
    new Deno.Command(unshare, { args: [...args, "true"] }).outputSync().success
  );
  return way ? [unshare, ...way] : null;
}

/** Runs Deno with no network and none of the user's settings, and returns its exit code. */
export async function denoInIsolation(words) {
  const prefix = isolation();
  console.error(
    prefix
      ? `Running in a network namespace that has only loopback (unshare ${prefix[1]}).`
      : "No network namespace can be made here (it takes unshare, ip and the right to use them), so the network " +
        "is NOT cut off. The programs still get only loopback addresses and dummy keys.",
  );

  const home = Deno.makeTempDirSync({ prefix: "oah-real-home-" });
  const [program, ...args] = [...prefix ?? [], Deno.execPath(), ...words];
  const { code } = await new Deno.Command(program, {
    args,
    cwd: import.meta.dirname,
    clearEnv: true,
    env: {
      // Only for finding git, node and gh. Each test gives its programs a PATH of its own.
      PATH: Deno.env.get("PATH"),
      HOME: home,
      DENO_DIR: join(CACHE, "deno"),
      DENO_NO_UPDATE_CHECK: "1",
      // Some of these tests mostly wait, so one more runs than there are cores.
      DENO_JOBS: String(navigator.hardwareConcurrency + 1),
      OAH_BIN: OAH,
      OAH_REAL_TESTS: "1",
      OAH_NO_FETCH: "1",
      ...Deno.stdout.isTerminal() && !Deno.noColor ? {} : { NO_COLOR: "1" },
    },
    stdin: "null",
  }).spawn().status;
  Deno.removeSync(home, { recursive: true });
  return code;
}
