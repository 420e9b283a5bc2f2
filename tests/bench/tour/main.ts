// Takes the tour of a small repository and a large one, and prints a row for each stop.
import { CLAUDE, connect } from "../../support/mcp_client.ts";
import { BUILDS, makeWorld } from "../../support/world.ts";
import { addPastTasks, ONE_CORRECTION } from "../fixtures.ts";
import { copyPaperwork, drawing, growProject } from "./project.ts";
import { tour } from "./stations.ts";
import { Stopwatch } from "./stopwatch.ts";

const SIZES = {
  small: { files: 200, commits: 100, tasks: 3 },
  tenth: { files: 5000, commits: 2000, tasks: 100 },
  large: { files: 50_000, commits: 20_000, tasks: 1000 },
};
const MAX_MIB = 300;
const { seed, sizes, hookEvents } = JSON.parse(Deno.args[0]);

async function everythingOffered(world) {
  const reference = Deno.readTextFileSync(new URL("../../../docs/commands.md", import.meta.url));
  await using client = await connect(world, {
    info: CLAUDE,
    forms: false,
  });
  return [
    ...[...reference.matchAll(/^## oah (.+)/gm)].map(([, name]) => name),
    ...hookEvents.map((event) => `hook ${event}`),
    ...(await client.list()).map(({ name }) => `mcp ${name}`),
  ];
}

async function visit(size) {
  const draw = drawing(Number(seed));
  await using world = makeWorld({
    standing: "sh src/hi.sh",
    files: { ".oah/policy.json": '{"version": 1}\n' },
    // The heavier way: each past task has left its packet, and a page in the wiki.
    commitsPackets: true,
  });
  world.sh("git config --global gc.auto 0");
  (await world.script({
    ...ONE_CORRECTION,
    initial: [`${BUILDS}; echo "Decision: English, because it is read"`],
  }).run()).ok();
  (await world.land()).ok();
  world.sh("git pull -q");
  const modules = growProject(world, size, draw);
  copyPaperwork(world, size.tasks, draw);
  addPastTasks(world, size.tasks, 100 * size.tasks);
  world.sh(
    "git add -A && git commit -qm 'Past tasks' && git gc -q && git push -q && sleep 1 && git status -s",
  );
  const watch = new Stopwatch(world);
  await watch.time("(git status)", () => {
    const startedAt = performance.now();
    world.sh("git status");
    return { ms: performance.now() - startedAt };
  }, 3);
  await tour(watch, world, { ...draw, pick: () => modules[draw.below(modules.length)] });
  const names = [...watch.rows.keys()];
  const missing = (await everythingOffered(world)).filter((name) =>
    !names.some((row) => `${row} `.replace(",", "").startsWith(`${name} `))
  );
  if (missing.length > 0) {
    console.log(`MISSED: the tour lacks ${missing.join(", ")}`);
    Deno.exitCode = 1;
  }
  return watch.rows;
}

const tables = [];
for (const size of sizes) tables.push(await visit(SIZES[size]));
const cell = (value) => (value === undefined ? "" : value.toFixed(0)).padStart(7);
console.log(`Seed ${seed}; for each of ${sizes.join(" and ")}: first run and later runs in ms, and peak MiB`);
for (const name of tables[0].keys()) {
  const rows = tables.map((table) => table.get(name));
  const isHeavy = rows.some(({ mib }) => mib > MAX_MIB);
  const cells = rows.map(({ first, again, mib }) => cell(first) + cell(again) + cell(mib));
  console.log(
    `${name.slice(0, 44).padEnd(44)}${cells.join("  |")}${isHeavy ? `  MISSED: over ${MAX_MIB} MiB` : ""}`,
  );
  if (isHeavy) Deno.exitCode = 1;
}
