import assert from "node:assert/strict";
import { join } from "node:path";
import { launch } from "../../support/crash.ts";
import { eventsOf as hookEvents, fire } from "../../support/hooks.ts";
import { awaits, does, fileOf, marks, step, teamPlan, teamWorld } from "../../support/team.ts";
import { APPROVES, exists, isAlive, prints, put, until, writes } from "../../support/world.ts";

const worktreesOf = (world) =>
  world.sh("git worktree list --porcelain").match(/^worktree (?!.*clean-rooms).*/gm).length;
const onBranch = (world, path) => world.sh(`git show oah/t:${path}`);
const stepIn = async (world, id) => (await world.status()).team.steps.find((each) => each.id === id);

Deno.test("a team plans, builds side by side, is verified, debugged and lands as one commit", async (t) => {
  const shared = { scope: ["src/both.txt"] };
  const steps = [
    step("look", { scope: [], turns: [`${prints("The answer is in line 42.")}; echo oops >>README.md`] }),
    step("a", { after: ["look"], turns: [`${awaits("go")}; cat .env ready >${fileOf("a")}`] }),
    step("b", {
      engine: "critic",
      turns: [`${awaits("go")}; ${does("b")}; git add -A; git commit -qm mine`],
    }),
    step("one", { ...shared, turns: [`${awaits("go")}; echo one >>src/both.txt`] }),
    step("two", { ...shared, turns: ["echo two >>src/both.txt"] }),
    step("last", { after: ["a", "b"], turns: [`cat src/a.txt src/b.txt >${fileOf("last")}`] }),
  ];
  const check = "cat src/last.txt src/fixed.txt";
  await using world = teamWorld(steps, {
    plan: [
      teamPlan([step("a", { after: ["a"] }), step("b", { instructions: "Do the rest of what is needed." })]),
      teamPlan(steps, { gates: [{ title: "All there", check, expect: null, covers: ["AC1"] }] }),
    ],
    config:
      '[team]\nengines = ["builder", "critic"]\n[worktree]\nsetup = "echo set up >ready"\ncopy = [".env"]',
    files: { ".gitignore": ".env\nready\n", ".env": "copied\n" },
  }).script({ correction: [does("fixed")], review: [APPROVES] });

  await t.step(
    "faulty steps go back to a planner on a higher tier, and the user sees the good ones",
    async () => {
      const asked = await world.oah("run", "greet by name", "--task", "t", "--team", "4");
      assert.match(world.brief("plan", 2), /Step "b" is vague: it names no file.*wait in a cycle: a\./);
      assert.equal(world.envOf("plan").OAH_TIER, "high");
      assert.match(
        asked.stderr,
        /6 steps, up to 4 at a time\n +look \(builder\): only reads\n +Write the name/,
      );
      assert.match(asked.stderr, /last \(critic\): src\/last.txt; after a, b/);
      assert.equal(world.callsOf("look"), 0);
    },
  );
  const run = world.spawn("answer", "t", "yes", "--json");
  await until(() => ["a", "b", "one"].every((id) => world.pidOf(id)) || run.ended, "three workers at once");

  await t.step("status shows the lanes, and each worker has its own place and ports", async () => {
    const states = {
      look: "done",
      a: "running",
      b: "running",
      one: "running",
      two: "waiting",
      last: "waiting",
    };
    assert.deepEqual(await world.states(), states);
    assert.match(
      (await world.oah("status")).stdout,
      /running +b \(critic, .* so far\)\n(.*\n)+ +waiting +last \(for a, b\)/,
    );
    const envs = ["a", "b", "one"].map((id) => world.envOf(`step-${id}`));
    assert.deepEqual(envs.map(({ OAH_STEP, OAH_TIER }) => `${OAH_STEP} ${OAH_TIER}`), [
      "a medium",
      "b medium",
      "one medium",
    ]);
    assert.equal(new Set(envs.map(({ PWD }) => PWD)).size, 3);
    const ranges = envs.map(({ OAH_PORTS }) => OAH_PORTS.split("-").map(Number)).sort(([a], [b]) => a - b);
    assert.deepEqual(ranges.flat(), [...new Set(ranges.flat())].sort((a, b) => a - b));
  });

  await t.step("the hooks hold a worker to its step's lease", async () => {
    const { PWD } = world.envOf("step-a");
    const env = { OAH_WORKER: "1", OAH_TASK: "t", OAH_STEP: "a" };
    const write = (path) => fire(world, hookEvents("claude", PWD).write(path), env);
    assert.equal((await write(join(PWD, fileOf("a")))).decision, "none");
    for (const path of [join(PWD, fileOf("b")), join(world.envOf("step-b").PWD, fileOf("a"))]) {
      const { decision, text } = await write(path);
      assert.deepEqual([decision, /OAH_WRITE_OUTSIDE_LEASE/.test(text)], ["deny", true]);
    }
  });
  const watching = world.spawn("watch", "t");
  world.mark("go");
  const { rounds, head, notices } = (await run.done).ok().json;

  await t.step("each step had what came before it, and a reader's edits are left out", async () => {
    assert.equal(onBranch(world, fileOf("last")), "copied\nset up\nb");
    assert.equal(onBranch(world, "src/both.txt"), "one\ntwo");
    for (const id of ["a", "last"]) {
      assert.match(world.brief(`step-${id}`), /look found:\n\n> The answer is in line 42/);
    }
    assert.doesNotMatch(world.brief("step-b"), /line 42/);
    assert.equal(onBranch(world, "README.md"), "# Hi");
    assert.match(
      notices.map(({ text }) => text).join("\n"),
      /look was only to read, and its edits to README.md/,
    );
    assert.match((await watching.done).ok().all, /step last is in: 1 file/);
  });

  await t.step("a failed gate goes to the debugger, and the reviewer sees no step", () => {
    assert.equal(world.envOf("correction").OAH_ROLE, "debugger");
    assert.match(world.brief("correction"), /You are the debugger[^]*- last \(src\/last.txt\)[^]*fixed.txt/);
    assert.doesNotMatch(world.brief("review"), /Write the name|line 42/);
    assert.deepEqual([rounds[0].independent, rounds[0].authors.toSorted()], ["no", ["builder", "critic"]]);
  });

  await t.step("the report has a row for each step, and nothing is left behind", async () => {
    const page = world.read((await world.oah("report", "t", "--offline")).ok().stdout.trim().split("\n")[0]);
    for (const { id } of steps) assert.match(page, new RegExp(`<b>${id}</b>[^]*<b>step-${id}</b><svg`));
    assert.match(page, /gate G1<td class="failed">/);
    assert.equal(worktreesOf(world), 2);
    (await world.land()).ok();
    assert.equal(
      world.sh("git log --format='%H %s' -2", world.remote).replace(/\n\w+/, ""),
      `${head} Greet by name Work as a team`,
    );
  });
});

Deno.test("a conflict goes to a correction with both sides, and then to the user", async () => {
  // Each manifest brings the one lock file at the top into its step's scope.
  const adds = (id, turns, first = "true") =>
    step(id, {
      scope: [`src/${id}/package.json`],
      turns: [`${first}; ${writes(`src/${id}/package.json`, "{}")}; echo ${id} >package-lock.json`, ...turns],
    });
  const isIn = (id) => `until grep -q ${id} ../../worktrees/t/package-lock.json; do sleep 0.05; done`;
  const steps = [
    adds("first", [], awaits("go")),
    adds(
      "second",
      [
        'cp package-lock.json "$WORLD/seen"; echo half >package-lock.json; exit 1',
        "echo first second >package-lock.json",
      ],
      isIn("first"),
    ),
    adds("third", ["echo I took neither side", "true"], isIn("second")),
  ];
  await using world = teamWorld(steps, { files: { "package-lock.json": "none\n" } }).script({
    review: [APPROVES],
  });
  const run = world.spawn("run", "greet", "--task", "t", "--yes", "--team", "3");
  await until(() => steps.every(({ id }) => world.pidOf(id)), "all workers");
  world.mark("go");
  (await run.done).refused("OAH_STEP_CONFLICT");
  assert.match(world.read(`${world.root}/seen`), /^<{7} .*\nfirst\n\|{7} .*\nnone\n={7}\nsecond\n>{7} /);
  assert.equal(world.envOf("step-second", 2).OAH_STAGE, "correction");
  assert.match(
    world.brief("step-second", 2),
    /Step first: Write[^]*src\/first\/[^]*step second[^]*src\/second\//,
  );
  assert.deepEqual(await world.states(), { first: "done", second: "done", third: "needs you" });

  put(`${(await stepIn(world, "third")).worktree}/package-lock.json`, "first second third\n");
  const { rounds } = (await world.oah("answer", "t", "retry", "--json")).ok().json;
  assert.equal(onBranch(world, "package-lock.json"), "first second third");
  assert.equal(onBranch(world, "src/third/package.json"), "{}");
  assert.deepEqual(rounds[0].authors.toSorted(), ["builder", "critic", "human"]);
  assert.deepEqual(steps.map(({ id }) => world.callsOf(id)), [1, 3, 3]);
});

Deno.test("a step that fails or leaves its scope costs only itself, and its work is kept", async () => {
  const steps = [
    step("fails", { turns: [`${does("fails")}; exit 3`, "exit 4", "true"] }),
    step("next", { after: ["fails"] }),
    step("strays", { turns: [`${does("strays")}; echo mine >>src/hi.sh`] }),
    step("wider", { turns: [`${does("wider")}; echo more >>README.md`] }),
    step("meddles", { turns: [`${does("meddles")}; echo >>.oah/config.toml`] }),
    step("fine"),
  ];
  await using world = teamWorld(steps, {
    plan: [teamPlan(steps, { gates: [{ title: "In", check: "cat src/next.txt", covers: ["AC1"] }] })],
  })
    .script({ review: [APPROVES] });
  (await world.run("--team", "2")).refused("OAH_STEP_FAILED");
  const stuck = { strays: "needs you", wider: "needs you", meddles: "needs you" };
  assert.deepEqual(await world.states(), { fails: "needs you", next: "waiting", ...stuck, fine: "done" });

  const strayed = (await world.oah("answer", "t", "fix", "You are done already.")).refused(
    "OAH_STEP_SCOPE_EXCEEDED",
  );
  assert.match(world.brief("step-fails", 3), /The user says\n\n- You are done already/);
  assert.match(
    strayed.stderr,
    /Step strays changed 1 file outside its scope \(src\/strays.txt\):\n +src\/hi.sh/,
  );
  (await world.oah("answer", "t", "undo")).refused("OAH_STEP_SCOPE_EXCEEDED");
  assert.match(
    (await world.oah("answer", "t", "widen")).stderr,
    /Step meddles changed files that are oah's own/,
  );
  (await world.oah("answer", "t", "widen")).refused("OAH_USAGE", 2);
  assert.match(
    (await world.oah("answer", "t", "dismiss", "not needed")).ok().stdout,
    /skipped +meddles \(builder, not needed\)/,
  );

  const files = ["fails", "fine", "next", "strays", "wider"].map(fileOf);
  assert.deepEqual(world.sh("git diff --name-only main oah/t -- src README.md").split("\n"), [
    "README.md",
    ...files,
  ]);
  assert.deepEqual(steps.map(({ id }) => world.callsOf(id)), [3, 1, 1, 1, 1, 1]);
  const { worktree } = await stepIn(world, "meddles");
  (await world.land()).ok();
  assert.match((await world.oah("clean")).ok().stdout, /the work of step meddles has not gone in/);
  assert.equal(world.read(join(worktree, fileOf("meddles"))), "meddles\n");
});

Deno.test("steps see submodules and the whole scope, bring any kind of change, and one retry covers every set-up that failed", async () => {
  const odd = "src/odd/-ü *[x]'.sh";
  const reshapes = `rm -r src/odd/folder src/odd/file; ${writes("src/odd/file/in", "in")}; ${
    writes("src/odd/folder", "flat")
  }
    ${writes(odd, "odd")}; chmod +x src/odd/-*; ln -s ../hi.sh src/odd/link; touch litter`;
  const steps = [
    step("odd", {
      scope: ["src/odd"],
      instructions: "Turn src/odd/file into a folder, and the reverse.",
      turns: [reshapes],
    }),
    step("b", { turns: ["cat lib/README.md src/hi.sh >src/b.txt"] }),
  ];
  const gates = [{
    title: "In",
    check: "touch litter; cat src/odd/file/in src/b.txt; grep -q odd src/odd/-*",
    covers: ["AC1"],
  }];
  await using world = teamWorld(steps, {
    plan: [teamPlan(steps, { gates })],
    files: { "src/odd/file": "file", "src/odd/folder/deep": "deep", ".gitignore": ".env\n", ".env": "mine" },
    config:
      `[worktree]\ncopy = [".env"]\nsetup = 'case $PWD in */steps/*) echo other >.env; test -e "$WORLD/up";; esac'`,
  }).script({ review: [APPROVES] });
  world.sh(`git config --global protocol.file.allow always
    git submodule --quiet add "$WORLD/remote.git" lib && git commit -qm 'Add a library' && git push -q
    git sparse-checkout set --cone .oah`);
  assert.match(
    (await world.run("--team", "2")).refused("OAH_STEP_FAILED").stderr,
    /Step odd could not be set up/,
  );
  world.mark("up");
  const { notices } = (await world.oah("answer", "t", "retry", "--json")).ok().json;
  assert.deepEqual(world.sh("git ls-tree -rz oah/t src/odd").replace(/ blob \w+/g, "").split("\0"), [
    ...[`100755\t${odd}`, "100644\tsrc/odd/file/in", "100644\tsrc/odd/folder", "120000\tsrc/odd/link", ""],
  ]);
  assert.equal(onBranch(world, "src/b.txt"), '# Hi\necho "Hello!"');
  assert.equal(world.sh("git sparse-checkout list"), ".oah");
  assert.doesNotMatch(
    notices.map(({ text }) => text).join("\n"),
    /\.env/,
    "set-up's own change is nobody's work",
  );
});

Deno.test("a worker and then the coordinator are killed: it resumes, and no finished step runs again", async () => {
  const hangs = (id) => `echo begun >${fileOf(id)}; ${marks(id)}; ${awaits("never")}`;
  const ends = (id) => `echo ended >>${fileOf(id)}`;
  const steps = [
    step("early"),
    step("killed", { turns: [hangs("killed"), ends("killed")] }),
    step("orphan", { turns: [hangs("orphan"), ends("orphan")] }),
    step("late", { after: ["orphan"] }),
  ];
  await using world = teamWorld(steps).script({ review: [APPROVES] });
  const job = launch(world, ["run", "greet", "--task", "t", "--yes", "--team", "3"]);
  try {
    await until(() => ["killed", "orphan"].every((id) => exists(join(world.root, id))), "both workers");
    Deno.kill(world.pidOf("killed"), "SIGKILL");
    await until(
      async () => Object.values(await world.states()).join() === "done,done,running,waiting",
      "two steps",
    );
    await job.kill("process");
    assert.deepEqual([(await world.status()).state, isAlive(world.pidOf("orphan"))], ["died", true]);
    (await world.oah("resume", "t")).ok();
    assert.ok(!isAlive(world.pidOf("orphan")));
  } finally {
    world.mark("never");
    await job.kill("process");
  }
  assert.deepEqual(steps.map(({ id }) => world.callsOf(id)), [1, 2, 2, 1]);
  for (const id of ["killed", "orphan"]) assert.equal(onBranch(world, fileOf(id)), "begun\nended");
  assert.deepEqual([(await world.status()).spend.calls, worktreesOf(world)], [8, 2]);
});

Deno.test("a cancel and the budget cover the whole team, and a deleted worktree loses no step", async () => {
  const steps = ["a", "b", "c"].map((id) => step(id, { turns: [awaits("never"), does(id)] }));
  await using world = teamWorld(steps).script({ review: [APPROVES] });
  await world.oah("run", "greet", "--task", "t", "--team", "3");
  // A file of the user's own does not stand for the steps.
  world.write(join((await world.status()).worktree, "src/fixture.txt"), "mine");
  const run = world.spawn("answer", "t", "yes");
  await until(() => steps.every(({ id }) => world.pidOf(id)), "all workers");
  (await world.oah("cancel", "t")).ok();
  await run.done;
  assert.deepEqual(steps.map(({ id }) => world.pidOf(id)).filter(isAlive), []);
  assert.equal((await world.status()).state, "cancelled");

  (await world.oah("resume", "t", "--max-calls", "6")).refused("OAH_BUDGET_EXHAUSTED");
  const { spend, worktree, team } = await world.status();
  assert.deepEqual([spend.calls, team.steps.map(({ state }) => state).sort()], [6, [
    "done",
    "done",
    "paused",
  ]]);
  for (const path of [worktree, team.steps.find(({ state }) => state === "paused").worktree]) {
    Deno.removeSync(path, { recursive: true });
  }
  // The step that starts again is given its second turn.
  (await world.oah("resume", "t", "--max-calls", "8")).ok();
  assert.equal(onBranch(world, "src/fixture.txt"), "mine");
  assert.deepEqual(
    steps.map(({ id }) => [world.callsOf(id), onBranch(world, fileOf(id))]),
    steps.map(({ id }) => [2, id]),
  );
});

/** A stand-in for Orca's CLI, after its documentation. A terminal is a shell with Orca's environment, not the caller's. */
const orca = ({ root, env }) =>
  `#!/bin/sh
{ echo "$*"; env; } >>'${root}/orca.log'
[ ! -e '${root}/closed' ] || { echo '{"ok":false,"error":{"code":"selector_not_found","message":"No such worktree"}}'; exit 1; }
case "$1 $2 $3 $4" in
  "worktree show --worktree path:${root}/repo") echo '{"ok":true,"result":{"worktree":{"id":"r::w"}}}' ;;
  "terminal create --worktree id:r::w")
    node -e 'const [out, command] = process.argv.slice(1), fd = require("fs").openSync(out, "w");
      const env = ${JSON.stringify({ HOME: env.HOME, PATH: env.PATH, DENO_DIR: env.DENO_DIR })};
      require("child_process").spawn("sh", ["-c", command], { env, cwd: "${root}/repo", detached: true, stdio: ["ignore", fd, fd] }).unref()' "${root}/terminal $6" "$8"
    echo '{"ok":true,"result":{"terminal":{"handle":"term_1"}}}' ;;
  *) exit 2 ;;
esac
`;

Deno.test("Orca, through a stand-in, shows a step's masked log, and its failure harms nothing", async () => {
  const says = `printf 'my key is %s \\033]0;title\\007\\n' "$MY_API_KEY"`;
  const steps = [
    step("a", { turns: [`${says}; ${awaits("go")}; ${does("a")}`] }),
    step("b", { after: ["a"] }),
  ];
  await using world = teamWorld(steps).script({ review: [APPROVES] });
  Object.assign(world.env, {
    MY_API_KEY: "sk-not-a-real-key-0123456789",
    OAH_STATE_DIR: join(world.root, "it's state"),
  });
  (await world.run("--team", "2", "--launcher", "orca")).refused("OAH_LAUNCHER_MISSING", 69);
  put(join(world.bin, Deno.build.os === "linux" ? "orca-ide" : "orca"), orca(world), 0o755);
  const run = world.spawn("run", "greet", "--task", "t", "--yes", "--team", "2", "--launcher", "orca");
  const terminal = join(world.root, "terminal t: a");
  await until(() => exists(terminal) && /my key is/.test(world.read(terminal)), "the live log");
  world.mark("closed");
  world.mark("go");
  assert.match(
    (await run.done).ok().stderr,
    /^OAH_LAUNCHER_FAILED: orca showed no pane \(No such worktree\)/m,
  );
  await until(() => /^done +a /m.test(world.read(terminal)), "the terminal's end");
  for (const text of [world.read(terminal), world.read(join(world.root, "orca.log"))]) {
    for (const secret of ["sk-not-a-real", "\x1b", "Write the name"]) assert.ok(!text.includes(secret), text);
  }
});

Deno.test("flags that do not go with a team are refused before any call", async () => {
  await using world = teamWorld([], { plan: [], config: '[team]\nengines = ["builder", "nobody"]' });
  for (
    const flags of [
      "--team 2 --here",
      "--team 65",
      "--team 0",
      "--launcher tmux",
      "--team 2 --optimize true --minimize",
    ]
  ) {
    (await world.run(...flags.split(" "))).refused("OAH_USAGE", 2);
  }
  assert.match(
    (await world.run("--team", "2")).stderr,
    /^OAH_CONFIG_INVALID: .*there is no engine "nobody"/m,
  );
  assert.deepEqual([world.calls, (await world.oah("status", "--json")).json.tasks], [[], []]);
});
