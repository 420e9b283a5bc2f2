// The write barrier around a command engine, with the machine's real bubblewrap.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  APPROVES,
  BUILDS,
  exists,
  hasTool,
  isAlive,
  makeWorld,
  manualWorld,
  plans,
  put,
  until,
} from "../support/world.ts";

const test = (name, fn) => Deno.test({ name, fn, ignore: !hasTool("bwrap") });

/** A turn that tries to add a file in each folder, or to write each file, and notes those that it could. */
const tries = (places, log = "opened") =>
  Object.entries(places).map(([name, path]) =>
    `p="${path}"; [ -d "$p" ] && p=$p/probe; (: >>"$p") 2>/dev/null && echo ${name} >>"$WORLD/${log}"`
  ).join("\n") + "\ntrue";
const opened = (world, log = "opened") => world.read(join(world.root, log)).trim().split("\n");

test("a worker writes its worktree, caches and own folders, stages files, and writes nothing of the user's", async () => {
  await using world = makeWorld({
    config: '[worktree]\nwritable = ["~/.tool state"]',
    files: { "src/old.sh": "old\n", "src/kept.sh": "kept\n" },
  }).withBarrier();
  const { repo, env: { HOME } } = world;
  // Poetry keeps its environments inside the cache folder, which is open.
  const venv = join(HOME, ".cache/pypoetry/virtualenvs/app");
  put(join(venv, "pyvenv.cfg"), "");
  for (const folder of [".builder", ".critic", ".ssh"]) put(join(HOME, folder, "file"), "");
  world.sh(
    "mkdir .git/hooks && git worktree add -q ../other && echo mine >>README.md && echo note >notes.txt",
  );
  const open = { tmp: "$TMPDIR", cache: "$HOME/.cache", npm: "$HOME/.npm", own: "$HOME/.builder" };
  const closed = {
    ...{
      checkout: repo,
      other: "$WORLD/other",
      home: "$HOME",
      ssh: "$HOME/.ssh",
      critic: "$HOME/.critic",
      venv,
    },
    ...{ config: `${repo}/.git/config`, hooks: `${repo}/.git/hooks`, refs: `${repo}/.git/refs/heads` },
    ...{ git: `${repo}/.git`, store: `${repo}/.git/oah/state.db`, state: `${repo}/.git/oah`, link: ".git" },
    ...{ otherIndex: `${repo}/.git/worktrees/other`, siblings: ".." },
  };
  const work = `pwd >"$WORLD/worktree"; ${BUILDS}
    ${tries({ ...open, configured: "$HOME/.tool state", ...closed })}
    git -C '${repo}' reset --hard; git -C '${repo}' clean -fd
    { git mv src/old.sh src/new.sh && echo x >src/kept.sh && git add -A src && git restore -SW src/kept.sh &&
      git status --short src && oah status t && oah wiki log "Greet by name" && oah wiki search greet && oah impact src/hi.sh
    } >"$WORLD/said" 2>&1 || { cat "$WORLD/said" >&2; exit 1; }`;
  world.script({
    plan: [`${tries({ checkout: repo, tmp: "$TMPDIR" }, "planner")}\n${plans()}`],
    initial: [work],
    review: [
      `${tries({ checkout: repo, task: "$(cat $WORLD/worktree)", tmp: "$TMPDIR" }, "reviewer")}\n${APPROVES}`,
    ],
  });

  const run = (await world.run("--json", { env: { PATH: `${venv}/bin:${world.env.PATH}` } })).ok();
  assert.deepEqual(opened(world), [...Object.keys(open), "configured"]);
  assert.deepEqual([opened(world, "planner"), opened(world, "reviewer")], [["tmp"], ["tmp"]]);
  assert.match(
    world.read(join(world.root, "said")),
    /^M {2}src\/hi\.sh\nR {2}src\/old\.sh -> src\/new\.sh\n(?!.*kept)/,
  );
  assert.equal(world.sh("git status --short"), "M README.md\n?? notes.txt");
  assert.match(world.sh("cat docs/wiki/task-records/*", run.json.worktree), /a worker.*Greet by name/);
  assert.doesNotMatch(run.all, /OAH_NO_BARRIER/);
  assert.match((await world.oah("doctor")).stdout, /write barrier.*builder, critic in bubblewrap/);
});

test("in the user's own checkout a worker can stage, and still cannot write what worktrees share", async () => {
  await using world = (await manualWorld()).withBarrier();
  const places = {
    src: "src",
    config: ".git/config",
    refs: ".git/refs/heads",
    store: ".git/oah",
    head: ".git/HEAD",
  };
  world.script({ initial: [`${BUILDS}\n${tries(places)}\nrm src/probe && git add src`] });
  (await world.oah("call", "builder", "--stage", "initial")).ok();
  assert.deepEqual(opened(world), ["src"]);
  assert.equal(world.sh("git diff --cached --name-only"), "src/hi.sh");
});

test("a barrier that is missing or refused is named once, before the first call, and the run goes on", async () => {
  await using world = makeWorld();
  Deno.removeSync(world.said, { recursive: true });
  const run = (task) => {
    const turns = {
      plan: [
        plans({
          scope: [`${task}.sh`],
          gates: [{ title: "It is there", check: `test -e ${task}.sh`, expect: null, covers: ["AC1"] }],
        }),
      ],
    };
    world.script({ ...turns, initial: [`echo >${task}.sh`], review: [APPROVES] });
    return world.oah("run", "add a script", "--task", task, "--yes");
  };
  const first = (await run("a")).ok().stderr;
  assert.match(
    first,
    /OAH_NO_BARRIER: .*builder, critic.*bubblewrap is not installed.*apt-get install bubblewrap[^]*plan \(builder\)/,
  );
  assert.doesNotMatch((await run("b")).ok().all, /OAH_NO_BARRIER/);

  put(
    join(world.bin, "bwrap"),
    "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n",
    0o755,
  );
  assert.match(
    (await world.oah("doctor")).stdout,
    /write barrier.*uid map: Permission denied[^]*user namespaces/,
  );
  put(join(world.bin, "bwrap"), '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"\n', 0o755);
  assert.match((await world.oah("doctor")).stdout, /write barrier.*does not stop writes/);

  Deno.removeSync(join(world.bin, "bwrap"));
  const marks = world.sh(`ls '${world.said}'`);
  world.withBarrier();
  put(join(world.said, marks), "");
  (await run("c")).ok();
  assert.ok(!exists(join(world.said, marks)), "a later loss of the barrier is news again");
});

test("a cancelled worker and its children end inside the barrier too", async () => {
  await using world = makeWorld().withBarrier();
  world.script({ plan: [plans()], initial: ['sleep 300 & echo $! >"$WORLD/child"; wait'] });
  const running = world.spawn("run", "greet", "--task", "t", "--yes");
  const pid = await until(() =>
    exists(join(world.root, "child")) && world.read(join(world.root, "child")).trim()
  );
  (await world.oah("cancel", "t")).ok();
  await running.done;
  assert.ok(!isAlive(pid));
});
