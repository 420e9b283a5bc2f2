import { makeWorld, OAH } from "../support/world.ts";
import { longHistory, manyFiles, ONE_CORRECTION } from "./fixtures.ts";
import { interleaved, timeOnce } from "./measure.ts";
import { OMC, OMX, peerCommand } from "./peers.ts";
import { againstE, bare, inside, row, timeEmpty } from "./rows.ts";

function againstGit(name, world, exit) {
  const [e, git, ms] = interleaved(15, [
    timeEmpty,
    () => timeOnce(["git", "status"], inside(world)),
    () => timeOnce([OAH, "gates", "status"], inside(world, exit)),
  ]);
  row(name, ms, e, 2 * e + 2 * git, `<= 2 E + 2 x ${git.toFixed(0)} ms = ${(2 * e + 2 * git).toFixed(0)} ms`);
}

export const BENCHES = {
  "version help": () => {
    for (const flag of ["--version", "--help"]) {
      againstE(flag, 1.6, 60, () => timeOnce([OAH, flag], inside(bare)));
    }
  },
  "status": async () => {
    await using world = await longHistory(1000, 100_000);
    againstE(
      "status, 1,000 past tasks and 100,000 events",
      3,
      60,
      () => timeOnce([OAH, "status"], inside(world)),
    );
  },
  "peers": async () => {
    await using world = makeWorld();
    const programs = [
      ["oah", [OAH]],
      [`${OMC.name} ${OMC.version}`, await peerCommand({ ...OMC, script: "bridge/cli.cjs" })],
      [`${OMX.name} ${OMX.version}`, await peerCommand({ ...OMX, script: "dist/cli/omx.js" })],
    ];
    for (const words of [["--version"], ["status"]]) {
      const runs = programs.filter(([name]) => words[0] !== "status" || !name.startsWith(OMC.name));
      const times = interleaved(
        10,
        runs.map(([, argv]) => () => timeOnce([...argv, ...words], inside(world))),
      );
      runs.forEach(([name], index) =>
        console.log(`${`${words} with no task, ${name}`.padEnd(60)} ${times[index].toFixed(1)} ms`)
      );
    }
  },
  "gates": async () => {
    await using world = await manyFiles(50_000);
    againstGit("gates status, 50,000 files, all committed", world, 0);
    world.sh("echo edited >>src/p1/m1/f1.js && echo new >src/new.js");
    againstGit("gates status, 50,000 files, with edits", world, 1);
  },
  "run": async () => {
    await using worlds = new AsyncDisposableStack();
    againstE("run, one correction, instant engines", 60, 9, () => {
      const world = worlds.use(makeWorld({ standing: "sh src/hi.sh" }).withBarrier().script(ONE_CORRECTION));
      return timeOnce([OAH, "run", "greet by name", "--yes"], inside(world));
    });
  },
};
