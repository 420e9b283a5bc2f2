import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVAL, claudeSays, codexSays, installStandIns } from "../support/engine_stand_ins.ts";
import { eventCount, inStore, report } from "../support/report_page.ts";
import {
  BUILDS,
  exists,
  finding,
  FIXES,
  makeWorld,
  PLAN,
  plans,
  prints,
  readyWorld,
  reviews,
  until,
  writes,
} from "../support/world.ts";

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
  const before = [eventCount(world), world.sh("git for-each-ref refs/heads refs/remotes")];
  const running = await report(world);
  assert.deepEqual(
    [eventCount(world), world.sh("git for-each-ref refs/heads refs/remotes")],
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

Deno.test("a report shows the proof, cost and diff of a task, before its landing and after its worktree is gone", async () => {
  const stages = '[stages]\nplan = "claude"\ninitial = "claude"\nreview = "codex"\ncorrection = "claude"\n';
  await using world = makeWorld({ config: null, files: { ".oah/config.toml": stages } });
  const findings = [finding(), finding({ severity: "P3", title: "No comment" })];
  installStandIns(world, "claude", "codex").script({
    plan: [claudeSays(PLAN)],
    initial: [`${BUILDS}\n${claudeSays("Built.")}`],
    review: [codexSays({ ...APPROVAL, findings }), codexSays(APPROVAL)],
    correction: [`${FIXES}\n${claudeSays("It now greets the world.")}`],
  });
  (await world.oah("report")).refused("OAH_TASK_NOT_FOUND");
  (await world.run()).ok();

  const events = eventCount(world);
  const ready = await report(world);
  assert.equal(eventCount(world), events);
  assert.equal(ready.path, join(world.repo, ".git/oah/reports/t.html"));
  assert.equal(Deno.statSync(ready.path).mode & 0o077, 0, "only its owner reads it");
  assert.equal(world.sh("git status --porcelain"), "");
  assert.match(ready.html, /@media \(prefers-color-scheme: dark\)/);
  assert.match(ready.verdict, /Ready, but CI is unverified .* oah land t/);
  assert.match(ready.timeline, /Plan .* Build .* Gates .* Review .* Correction .* \d+ steps/);
  assert.match(ready.cost, /Build claude claude-stand-in 1 \S+ 3,050 300 \$0.25/);
  assert.match(ready.cost, /Review codex 2 \S+ 8,000 800 cost unknown/);
  assert.match(ready.cost, /All stages claude 3 \S+ 9,150 900 \$0.75/);
  assert.match(ready.cost, /Total 5 \S+ 17,150 1,700 \$0.75 \+ 2 calls of unknown cost/);
  assert.match(ready.intent, /proven AC1 sh src\/hi.sh Ada prints Hello, Ada! G1 fails without the change/);
  assert.match(ready.gates, /met G1 Ada is greeted sh src\/hi.sh Ada .* output Hello, Ada!/);
  assert.match(ready.review, /Round 1 by codex .* P1 An empty name is greeted sent to a correction R1-F1/);
  assert.match(
    ready.review,
    /replied: It now greets the world. P3 No comment follow-up .* nothing serious Round 2/,
  );
  assert.match(ready.landing, /passed secret scan .* unverified CI/);
  assert.match(ready.diff, /src\/hi.sh .* 1 - echo "Hello!" 1 \+ echo "Hello, \$\{1:-world\}!" .*PACKET.md/);

  (await world.land()).ok();
  (await world.oah("clean")).ok();
  assert.equal(world.sh("git branch --list 'oah/*'"), "");
  const landed = await report(world, "--out", "../landed.html");
  assert.equal(landed.path, join(world.root, "landed.html"));
  assert.match(landed.verdict, /Landed, with CI unverified .* you accepted that: local remote/);
  for (const id of ["gates", "review", "cost", "diff", "intent"]) assert.equal(landed[id], ready[id], id);
  assert.match(landed.landing, /passed review round 2 by codex/);

  assert.equal((await world.oah("report", "t", "--json")).ok().json.path, ready.path);
  (await world.oah("report", "--out", "src")).refused("OAH_USAGE", 2);
  (await world.oah("report", "nope")).refused("OAH_TASK_NOT_FOUND");
});

Deno.test("weak proof comes first, hostile text stays text, and no key reaches the page", async () => {
  const markup = '</pre></title><script>alert(1)</script><img src=x onerror="alert(2)">{{body}}';
  const hostile = `${markup}\x1b]0;owned\x07\u202eevil`;
  const [shaped, inherited, pemLine] = [
    "sk-" + "Ab3d".repeat(8),
    "plain-" + "w0rd".repeat(4),
    "Qk9x".repeat(16),
  ];
  const scanned = ["SG", "a1B2".repeat(5) + "xy", "c3D4".repeat(10) + "xyz"].join(".");
  const pem = ["BEGIN", "END"].map((edge) => `-----${edge} PRIVATE ${"KEY"}-----`).join(
    `\n${pemLine}\nZm9vYg==\n`,
  );
  const env = { MY_TOKEN: inherited, MY_SECRET: "first-line-of-it\nsecond-line-of-it" };
  await using world = makeWorld({
    files: { "src/old.pem": `${`${pemLine}\n`.repeat(9)}old\n` },
    // It fails on every other run.
    standing: 'rm "$WORLD/flip" || ! touch "$WORLD/flip"',
  });
  world.write(".oah/config.toml", world.config().replace('review = "critic"', 'review = "builder"'));
  const gates = [
    { ...PLAN.gates[0], check: "cat src/notes.txt; sh src/hi.sh Ada" },
    { title: `Green ${markup}`, check: "cat README.md", expect: "Hi", covers: ["AC1"] },
    { title: "Looks right", check: null, expect: null, covers: ["AC1"] },
  ];
  const plan = plans({ title: `Greet ${markup}`, gates });
  const keys = `${shaped}\n\x1b[31m${shaped}\n${inherited}\n${env.MY_SECRET}\n${"x".repeat(985)} ${shaped}\n`;
  world.script({
    plan: [plan],
    initial: [[
      BUILDS,
      writes("src/notes.txt", `${hostile}\n`),
      writes("src/<b onclick=x>\x1b.txt", "named\n"),
      writes("src/mail.txt", `${scanned}\n`),
      "sed -i.bak s/^old/new/ src/old.pem; rm src/old.pem.bak",
      prints(hostile),
    ].join("\n")],
    review: [
      reviews(finding({ severity: "P2", title: hostile, detail: `${hostile} ${inherited}`, path: markup })),
    ],
  });
  (await world.oah("run", `greet ${hostile} ${shaped}`, "--task", "t", "--yes")).refused("OAH_GATES_MANUAL");
  (await world.oah("gates", "waive", "t", "G3", `later ${markup}`)).ok();
  const worktree = (await world.status()).worktree;

  const paused = await report(world);
  assert.match(paused.verdict, /Paused Its next step: finish/);
  assert.ok(paused.verdict.includes(`Waived G3: Looks right (by you: later ${markup})`), paused.verdict);
  assert.match(paused.verdict, /Flaky standing:S1/);
  assert.match(paused.verdict, /Not independent: builder wrote some of the change/);
  assert.match(paused.verdict, /Hidden characters .* src\/notes.txt/);
  assert.match(paused.verdict, /Secret scan failed/);
  assert.match(paused.cost, /Total 3 \S+ unknown unknown cost unknown/);
  assert.doesNotMatch(paused.html, /\$0\.00/);
  const visible = `${markup}‹U+001B›]0;owned‹U+0007›‹U+202E›evil`;
  for (const id of ["intent", "gates", "review", "diff"]) assert.ok(paused[id].includes(visible), id);
  assert.ok(paused.diff.includes("src/<b onclick=x>‹U+001B›.txt"));
  assert.match(paused.diff, /src\/mail.txt added \S+ \S+ Not shown. The secret scan/);

  // Not committed, so the scanner does not see these, and only the mask stands in their way.
  world.write(join(worktree, "src/keys.txt"), `${keys}${pem}\nafter the key\n`);
  const { html, diff } = await report(world, { env });
  assert.match(diff, /not committed .* src\/keys.txt .* \[secret\] .* after the key/);
  for (const secret of ["sk-Ab3d", inherited, "line-of-it", "Qk9xQk9x", "Zm9vYg", scanned]) {
    assert.ok(!html.includes(secret), secret);
  }
});
