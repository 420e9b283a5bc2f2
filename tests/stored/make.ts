// Writes the store of the built oah, and what it shows of that, for later versions to open: deno run -A tests/stored/make.ts
import { DatabaseSync } from "node:sqlite";
import { gzipSync } from "node:zlib";
import { otherModes } from "../bench/tour/modes.ts";
import { drawing, growProject } from "../bench/tour/project.ts";
import { Stopwatch } from "../bench/tour/stopwatch.ts";
import { ONE_CORRECTION } from "../bench/fixtures.ts";
import { makeWorld, plans } from "../support/world.ts";
import { fileOf, PLACE, viewsOf } from "./views.ts";

await using world = makeWorld({ standing: "sh src/hi.sh" }).script(ONE_CORRECTION);
(await world.run()).ok();
(await world.land()).ok();
world.sh("git pull -q");
world.script({ plan: [plans()] });
await world.oah("run", "인사 고치기", "--task", "asking");
world.script({ plan: [plans({ non_goals: ["A farewell"] })] });
await world.oah("answer", "asking", "revise", "No farewell.");
(await world.oah("log", "asking", "--message", "Keep it short.")).ok();
if (!Deno.args.includes("--plain")) {
  const draw = drawing(1);
  const modules = growProject(world, { files: 30, commits: 3 }, draw);
  world.sh("git push -q");
  await otherModes(new Stopwatch(world), world, { ...draw, pick: () => modules.pop() });
}
(await world.oah("start", "by-hand", "--scope", "README.md")).ok();

const [live, copy] = [`${world.repo}/.git/oah/state.db`, `${world.root}/copy.db`];
const db = new DatabaseSync(live);
const format = db.prepare("PRAGMA user_version").get().user_version;
const tasks = db.prepare("SELECT key FROM events WHERE type = 'opened'").all().map(({ key }) => key);
const views = await viewsOf(world, tasks);
db.prepare("UPDATE events SET data = replace(data, ?1, ?2), key = replace(key, ?1, ?2)").run(
  world.root,
  PLACE,
);
db.prepare("VACUUM INTO ?").run(copy);
db.close();
new DatabaseSync(copy).exec("PRAGMA journal_mode = WAL");
// A format's files are never replaced.
Deno.writeFileSync(fileOf(format, "db.gz"), gzipSync(Deno.readFileSync(copy)), { createNew: true });
Deno.writeTextFileSync(fileOf(format, "json"), `${JSON.stringify(views, null, 2)}\n`, { createNew: true });
