import assert from "node:assert/strict";
import { join } from "node:path";
import { DOWN, ENTER, openTerminal } from "../support/terminal.ts";
import { APPROVES, BUILDS, exists, finding, FIXES, makeWorld, reviews } from "../support/world.ts";
import {
  assertReady,
  assertStop,
  changedBy,
  mark,
  marks,
  plansCheck,
  SMOOTH,
  worktreeOf,
} from "../support/first_day.ts";

/** Gives the user two stash entries, a branch with a commit of its own, and a setting. */
function withOwnWork(world) {
  world.sh(
    `git switch -qc feature && git commit -q --allow-empty -m Mine && git branch spare && git switch -q main
    echo old >>README.md && git stash -q && echo new >>README.md && git stash push -qm "Ada's idea"
    git config core.abbrev 9`,
  );
  return world;
}
const sharedState = (world) =>
  world.sh(`git stash list --format='%H %gs'; git config --local --list | sort
    git for-each-ref refs/heads | grep -v refs/heads/oah/`);

Deno.test("a worker is denied the stash, config writes and other branches, but may read them", async () => {
  await using world = withOwnWork(makeWorld());
  const denied = [
    "stash",
    "stash pop",
    "stash clear",
    "config core.abbrev 12",
    "config --global user.name Worker",
    "config --unset core.abbrev",
    "branch -D spare",
    "branch -f feature HEAD",
    "branch another",
    "switch feature",
    "checkout -b another",
    "checkout feature",
  ];
  const allowed = ["stash list", "config user.name", "branch --list", "log feature", "checkout -- README.md"];
  const tries = [...denied, ...allowed].map((words) => `git ${words} && ${mark("worked", `'${words}'`)}`);
  const before = sharedState(world);
  const run = await world.script({ ...SMOOTH, initial: [[...tries, BUILDS].join("\n")] }).run();
  assert.deepEqual(marks(world, "worked"), allowed);
  assert.equal(sharedState(world), before);
  assert.doesNotMatch(assertReady(run).all, /OAH_SHARED_STATE_CHANGED/);
});

Deno.test("what a worker loses through git's own path is reported with commands that restore it", async () => {
  await using world = withOwnWork(makeWorld());
  const git = join(world.root, "tools/git");
  // With nothing of its own to stash, the pop takes the user's entry.
  const damage = [
    "stash",
    "stash pop",
    "checkout README.md",
    "branch -D spare",
    "branch -f feature HEAD",
    "config core.abbrev 12",
    "config pull.ff only",
  ].map((words) => `'${git}' ${words}`);
  const before = sharedState(world);
  const run = assertReady(await world.script({ ...SMOOTH, initial: [[...damage, BUILDS].join("\n")] }).run());
  assert.doesNotMatch(world.sh("git stash list"), /Ada's idea/);

  const commands = [...run.stderr.matchAll(/^OAH_SHARED_STATE_CHANGED: .* it: (git .*)$/gm)].map(([, line]) =>
    line
  );
  assert.equal(commands.length, 5, run.all);
  for (const command of commands) assert.ok(run.stdout.includes(command), "the summary repeats it");
  world.sh(commands.join("\n"));
  assert.equal(sharedState(world), before);
  assert.equal(world.sh("git stash pop -q && tail -1 README.md"), "new");
});

Deno.test("a file outside the scope is asked about right after that call, and can be undone or let in", async () => {
  await using world = makeWorld().script({
    plan: [plansCheck(`${mark("checks")}; sh src/hi.sh Ada`, "Hello, Ada!")],
    initial: [`${BUILDS}; echo more >>README.md; echo x >notes.txt; echo {} >package-lock.json`],
    review: [reviews(finding()), APPROVES],
    correction: [`${FIXES}; echo usage >USAGE.md`],
  });
  const stop = assertStop(await world.run(), "OAH_SCOPE_EXCEEDED", "widen undo");
  assert.match(stop.stderr, /README\.md\n +notes\.txt\n +package-lock\.json/);
  assert.deepEqual(
    [world.calls, marks(world, "checks").length],
    [["plan", "initial"], 1],
    "only the base was checked",
  );

  await using screen = openTerminal(world, ["resume"]);
  await screen.sees(/notes\.txt[^]*What now\?[^]*undo:/);
  await screen.type(DOWN, ENTER);
  await screen.sees(/outside the scope \(src\):\s+USAGE\.md[^]*What now\?/);
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction"]);
  await screen.type(ENTER);
  await screen.sees(/OAH_READY/);
  assert.equal(await screen.exit(), 0, screen.text);
  assert.deepEqual(changedBy(world), ["USAGE.md", "src/hi.sh"]);
  assert.ok(!exists(join(worktreeOf(world), "notes.txt")));
  assert.match(world.read(join(worktreeOf(world), ".oah/tasks/t/PACKET.md")), /USAGE\.md/);
});

Deno.test("a gate that a worker abandons stops the run until the user waives it", async () => {
  const abandons = "echo 'ABANDON: G1 too hard' >>.oah/tasks/t/GATES.md";
  await using world = makeWorld();
  world.script({ ...SMOOTH, initial: [`echo '# soon' >>src/hi.sh; ${abandons}`] });
  assert.match(assertStop(await world.run(), "OAH_GATES_HANDOFF_REQUIRED", "waive undo").stderr, /too hard/);
  assert.match(assertReady(await world.oah("answer", "waive", "next week")).stdout, /waived +G1.*next week/);
});

Deno.test("a task that changed nothing is not reviewed until the user says what is missing", async () => {
  await using world = makeWorld();
  world.script({ ...SMOOTH, plan: [plansCheck('test -e "$WORLD/done"')], initial: ['touch "$WORLD/done"'] });
  // The check's input lies outside the repository, so it passes with no file changed.
  assertStop(await world.script({ correction: [BUILDS] }).run(), "OAH_NO_CHANGES", "fix discard");
  // Nor can it prove the change that follows.
  (await world.script({ correction: ["true"] }).oah("answer", "fix", "edit the script")).refused(
    "OAH_PROOF_HOLLOW",
  );
  assertReady(await world.oah("answer", "waive", "it is outside"));
  assert.deepEqual(world.calls, ["plan", "initial", "correction", "review", "correction"]);
  assert.match(world.brief("correction"), /edit the script/);
});
