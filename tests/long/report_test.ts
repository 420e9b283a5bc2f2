import assert from "node:assert/strict";
import { join } from "node:path";
import { eventCount, inStore, report } from "../support/report_page.ts";
import { exists, makeWorld, plans, readyWorld, until, writes } from "../support/world.ts";

Deno.test("a running, stopped or abandoned task has a report too, and a huge one says what was cut", async () => {
  await using world = makeWorld({ files: { "src/moved.txt": "stays the same\n", "src/kind": "a file\n" } });
  const build = [
    writes("src/.gitattributes", "* -diff\n"),
    writes("src/a-hidden.sh", "echo seen all the same\n"),
    "printf '# \\000\\necho despite a stray NUL\\n' >src/a-nul.sh; head -c 5000 /dev/zero >src/a.bin",
    "yes line | head -n 200000 >src/big.txt; yes long | tr -d '\\n' | head -c 2000000 >src/long.txt",
    "mv src/moved.txt src/here.txt; rm src/kind; ln -s hi.sh src/kind",
    "mkdir src/many; n=0; while [ $n -lt 320 ]; do n=$((n + 1)); echo file $n >src/many/$n; done",
    'touch "$WORLD/built"; sleep 60',
  ];
  world.script({ plan: [plans()], initial: [build.join("\n")] });
  const run = world.spawn("run", "greet", "--task", "t", "--yes");
  await until(() => exists(join(world.root, "built")), "the build");
  world.write("src/.gitattributes", "* -diff\n");
  world.pushAsTeammate({ "other.txt": "x" });
  const before = [eventCount(world), world.sh("git for-each-ref")];
  const running = await report(world);
  assert.deepEqual(
    [eventCount(world), world.sh("git for-each-ref")],
    before,
    "nothing is recorded or fetched",
  );
  assert.match(running.verdict, /Running Now: build \(builder\).* oah watch t .*Diff cut .* src\/big.txt/);
  assert.match(running.timeline, /build \(builder\) running/);
  assert.match(running.landing, /not asked while the task is running/);
  assert.match(running.diff, /echo seen all the same .* echo despite a stray NUL .*a.bin .* It is binary/);
  assert.match(running.diff, /big.txt added cut \+200,000 .* Cut: 198501 more lines/);
  assert.match(
    running.diff,
    /src\/moved.txt → src\/here.txt renamed .* src\/kind type changed link .* a file .* hi.sh/,
  );
  assert.match(
    running.diff,
    /more characters cut.* src\/many\/17 added \S+ \S+ @@ [^@]* @@ 1 \+ file 17 .* Cut: \d+ more files/,
  );

  run.kill("SIGINT");
  await run.done;
  // A long night's calls, as copies of the first one's events.
  inStore(
    world,
    (db) =>
      db.exec(`WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 500)
      INSERT INTO events (task, type, at, data) SELECT task, type, at, data FROM copies,
      (SELECT * FROM events WHERE type IN ('call-started', 'call-finished') ORDER BY id LIMIT 2) ORDER BY n, id`),
  );
  const stopped = await report(world);
  assert.match(stopped.verdict, /Cancelled .* oah resume/);
  assert.match(stopped.cost, /Total 502 /);
  assert.match(stopped.timeline, /503 steps, one by one Cut: the first 303 steps/);
  assert.ok(stopped.html.length < 600_000, `${stopped.html.length} characters`);

  (await world.oah("release", "t", "--abandon")).ok();
  (await world.oah("report")).refused("OAH_TASK_NOT_FOUND");
  const abandoned = await report(world, "t");
  assert.match(abandoned.verdict, /Abandoned Nothing landed/);
  assert.match(abandoned.gates, /unproven G1 .* its last run: failed/);
  assert.match(abandoned.diff, /echo seen all the same/, "the work that its worktree still holds");
});

Deno.test("a report sees that the target has moved, unless it is told not to ask", async () => {
  await using world = await readyWorld();
  const moved = world.pushAsTeammate({ "other.txt": "x" });
  assert.match((await report(world, "--offline")).landing, /pending fast-forward not asked \(--offline\)/);
  assert.notEqual(world.sh("git rev-parse origin/main"), moved);
  assert.match((await report(world)).verdict, /Cannot land yet origin\/main is now at .* oah sync t/);
});

Deno.test("a task that is only a lease has a report", async () => {
  await using world = makeWorld();
  (await world.oah("start", "mine", "--scope", "src")).ok();
  assert.match((await report(world)).timeline, /Nothing has run yet/);
  (await world.oah("release", "mine")).ok();
  assert.match((await report(world, "mine")).verdict, /Released Nothing landed/);
});
