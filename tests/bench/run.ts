// Times the built oah against its targets. Each target is a multiple of E, the launcher's own start on an
// empty program, measured in turn with the command. Arguments pick rows by a word of their name.
import { dirname, join } from "node:path";
import { makeWorld, OAH, put, World } from "../support/world.ts";
import { longHistory, manyFiles, ONE_CORRECTION } from "./fixtures.ts";
import { interleaved, timeOnce } from "./measure.ts";

await using bare = new World();
const empty = put(join(bare.root, "empty/bin/oah"), Deno.readTextFileSync(OAH), 0o755);
put(join(bare.root, "empty/lib/main.js"), "");
Deno.symlinkSync(join(dirname(OAH), "../lib/deno"), join(bare.root, "empty/lib/deno"));

const inside = (world, exit = 0) => ({ cwd: world.repo, env: world.env, exit });
const timeEmpty = () => timeOnce([empty], inside(bare));
const rows = [];

function row(name, ms, e, limit, target) {
  rows.push({ name, ms, e, met: ms <= limit });
  const figures = `${ms.toFixed(1).padStart(7)} ms ${(ms / e).toFixed(2).padStart(6)} E`;
  console.log(`${name.padEnd(50)} ${figures}   ${target.padEnd(32)} ${ms <= limit ? "met" : "MISSED"}`);
}

function againstE(name, times, rounds, measure) {
  const [e, ms] = interleaved(rounds, [timeEmpty, measure]);
  row(name, ms, e, times * e, `<= ${times} E (E = ${e.toFixed(1)} ms)`);
}

function againstGit(name, world, exit) {
  const [e, git, ms] = interleaved(15, [
    timeEmpty,
    () => timeOnce(["git", "status"], inside(world)),
    () => timeOnce([OAH, "gates", "status"], inside(world, exit)),
  ]);
  row(name, ms, e, 2 * e + 2 * git, `<= 2 E + 2 x ${git.toFixed(0)} ms = ${(2 * e + 2 * git).toFixed(0)} ms`);
}

const BENCHES = {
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
  "gates": async () => {
    await using world = await manyFiles(50_000);
    againstGit("gates status, 50,000 files, all committed", world, 0);
    world.sh("echo edited >>src/p1/m1/f1.js && echo new >src/new.js");
    againstGit("gates status, 50,000 files, with edits", world, 1);
  },
  "run": async () => {
    await using worlds = new AsyncDisposableStack();
    againstE("run, one correction, instant engines", 60, 9, () => {
      const world = worlds.use(makeWorld({ standing: "sh src/hi.sh" }).script(ONE_CORRECTION));
      return timeOnce([OAH, "run", "greet by name", "--yes"], inside(world));
    });
  },
};

for (const [words, bench] of Object.entries(BENCHES)) {
  if (Deno.args.length === 0 || Deno.args.some((word) => words.split(" ").includes(word))) await bench();
}
if (rows.some(({ met }) => !met)) Deno.exitCode = 1;
