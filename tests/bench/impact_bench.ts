import { OAH, put, World } from "../support/world.ts";
import * as edges from "./impact_edges.ts";
import { peers } from "./impact_tools.ts";
import { interleaved, timeOnce } from "./measure.ts";
import { inside, verdict } from "./rows.ts";

const forget = (world, path) => world.sh(`rm -rf ${path}`);
const MAP = ".git/oah/impact.db";

function against(name, ms, peer, share) {
  verdict(
    name,
    `${ms.toFixed(0)} ms ${(ms / peer).toFixed(3)} x`,
    `<= ${share} x ${peer.toFixed(0)} ms`,
    ms <= share * peer,
  );
}

async function besideCruiser() {
  const { cruiser } = await peers();
  await using world = edges.repositoryOf(`echo node_modules >.gitignore && ${await edges.CODE_BASES.viem()}`);
  const files = world.sh("git ls-files '*.ts' | wc -l");
  const file = "src/utils/data/concat.ts";
  const ours = () => timeOnce([OAH, "impact", file, "--json"], inside(world));
  const theirs = (...flags) => timeOnce([...cruiser, ...edges.CRUISE, ...flags], inside(world));
  const [cold, theirCold] = interleaved(3, [() => (forget(world, MAP), ours()), theirs]);
  against(`impact, ${files} files, cold`, cold, theirCold, 0.2);
  // The peer is timed at its best, with no edit: after one it starts again from nothing.
  const edited = () => {
    world.sh(`echo "import './size.js' // ${crypto.randomUUID()}" >>${file}`);
    return ours();
  };
  const [warm, theirWarm] = interleaved(7, [
    edited,
    () => (world.sh(`git checkout -q ${file}`), theirs("--cache")),
  ]);
  against(`impact, ${files} files, after one edit`, warm, theirWarm, 0.1);
}

/** Modules of about 1 KB, each with five imports. */
function generated(count) {
  const world = new World();
  const pathOf = (n) => `p${n % 50}/m${n % 1000}/f${n}`;
  for (let n = 0; n < count; n++) {
    const imports = [2, 3, 5, 7, 11].map((step) =>
      `import { f${step} } from "../../${pathOf(Math.floor(n / step))}.js";\n`
    );
    const body = Array.from(
      { length: 12 },
      (_, line) => `export const value${line} = (input) => f2(input.size + ${n});\n`,
    );
    put(`${world.repo}/src/${pathOf(n)}.ts`, [...imports, ...body].join(""));
  }
  world.sh(
    "git init -q --template= && git add -A && git -c gc.auto=0 commit -qm files && git gc -q && sleep 1 && git status",
  );
  return world;
}

/** The worst question: everything depends on this file. */
async function atScale() {
  const times = [];
  for (const count of [5000, 50_000]) {
    await using world = generated(count);
    for (
      const [name, change] of Object.entries({
        cold: "true",
        "one edit": "echo >>src/p1/m1/f1.ts",
        "one new file": "echo >src/new.ts",
      })
    ) {
      world.sh(change);
      const peak = `${world.root}/peak`;
      const ms = timeOnce([
        "/usr/bin/time",
        "-f",
        "%M",
        "-o",
        peak,
        OAH,
        "impact",
        "src/p0/m0/f0.ts",
        "--json",
      ], inside(world));
      const mib = Number(world.read(peak)) / 1024;
      if (name === "cold") times.push(ms);
      if (count > 5000) {
        verdict(
          `impact, 50,000 files, ${name}`,
          `${ms.toFixed(0)} ms ${mib.toFixed(0)} MiB`,
          "<= 300 MiB",
          mib <= 300,
        );
      }
    }
  }
  against("impact, cold, 50,000 files beside 5,000", times[1], times[0], 10);
}

export const BENCHES = {
  "impact imports": edges.scripts,
  "impact languages python": edges.python,
  "impact languages go": edges.go,
  "impact languages rust": edges.rust,
  "impact languages java": edges.java,
  "impact languages kotlin": edges.kotlin,
  "impact map cruiser": besideCruiser,
  "impact map scale": atScale,
};
