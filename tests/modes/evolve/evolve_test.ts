import assert from "node:assert/strict";
import { join } from "node:path";
import { cast, castWorld, PANEL, partsCalled, reflects, wonders } from "../../support/evolving.ts";
import { step, teamWorld } from "../../support/team.ts";
import { APPROVES, BUILDS, exists, FIXES, GREETING, until, writes } from "../../support/world.ts";

const NAMELESS = {
  id: null,
  text: "With no name, the world is greeted",
  check: "sh src/hi.sh",
  expect: "Hello, world!",
};
const ADDS_NAMELESS = reflects(["AC1"], { conditions: [NAMELESS] });
/** Meets the new condition, and breaks the accepted one. */
const REGRESSES = `${writes("src/hi.sh", 'echo "Hello, world!"\n')}; ${writes("src/extra.sh", "true\n")}`;
const IN_VAIN = { corrector: "true", rethinker: "true" };
const UNASKED = ["--evolve", "--approve-new-checks"];
const assumes = (...assumptions) => reflects(["AC1"], { assumptions });
const fileOf = async (world, path) => world.read(join((await world.status()).worktree, path));
const intentOf = (packet) => /<!-- OAH_INTENT:BEGIN[^]*END -->/.exec(packet)[0];

Deno.test("a spec grows with the user's leave, converges, and shows its growth when it lands", async () => {
  await using world = castWorld({
    builder: [BUILDS, FIXES],
    wonderer: [`echo scribble >src/note.txt; ${wonders("What if no name is given?")}`],
    reflector: [reflects([], { conditions: [NAMELESS] }), ADDS_NAMELESS, reflects(["AC1", "E1"])],
  });
  const asked = (await world.run("--evolve")).refused("OAH_EVOLVE_UNAPPROVED");
  assert.match(asked.stderr, /EG1 \(check of E1\): \$ sh src\/hi.sh\n/);
  assert.match(world.brief("reflector", 2), /its spec drops AC1, and no condition may be dropped/);
  assert.match(
    asked.stderr,
    /src\/note.txt changed while builder was only to read, and was put back. .*git tree/,
  );
  const accepted = await fileOf(world, ".oah/tasks/t/PACKET.md");
  assert.doesNotMatch(accepted, /E1/);

  (await world.oah("answer", "t", "yes")).ok();
  assert.equal(
    partsCalled(world),
    `planner builder reviewer wonderer reflector reflector builder reviewer ${
      PANEL.join(" ")
    } wonderer reflector`,
  );
  const packet = await fileOf(world, ".oah/tasks/t/PACKET.md");
  assert.equal(intentOf(packet), intentOf(accepted));
  for (const text of [packet, world.brief("builder", 2), world.brief("seat1")]) {
    assert.match(text, /^- E1 \(condition\): With no name, the world is greeted$/m);
  }
  const { stdout } = (await world.land()).ok();
  assert.match(
    stdout,
    /converged after 2 generations, at similarity 1.00\n +generation 1, as you accepted it: approved/,
  );
  assert.match(stdout, /generation 2, similarity 0.66: approved\n +\+ E1 \(condition\)/);
  assert.match(stdout, /because the spec changed: 3 approved/);
  const page = world.read((await world.oah("report", "t")).ok().stdout.trim());
  assert.match(
    page,
    /Added after you accepted it: E1.*added after you accepted, EG1 fails without the change/s,
  );
  assert.match(page, /How the spec grew.*\+ E1 \(condition\): With no name/s);
});

Deno.test("a generation that regresses is rolled back, and to propose it again is to oscillate", async () => {
  await using world = castWorld({ builder: [BUILDS, REGRESSES], reflector: ADDS_NAMELESS, ...IN_VAIN });
  const { stderr } = (await world.run(...UNASKED)).refused("OAH_EVOLVE_OSCILLATING");
  assert.match(stderr, /regressed on G1; rolled back to generation 1/);
  const { worktree } = await world.status();
  assert.equal(world.sh("git status --porcelain", worktree), "", "the files and the spec are generation 1's");
  assert.equal(await fileOf(world, "src/hi.sh"), GREETING);
  assert.equal(world.sh(`git show ${/git tree (\w+)/.exec(stderr)[1]}:src/extra.sh`), "true");

  const calls = world.calls.length;
  const { stdout } = (await world.oah("answer", "t", "keep")).ok();
  assert.match(stdout, /did not converge: you ended it after 2 generations, at OAH_EVOLVE_OSCILLATING/);
  assert.equal(world.calls.length, calls, "generation 1's review still holds");
});

Deno.test("a regression is not rolled back over the user's own edits", async () => {
  await using world = castWorld({ builder: [BUILDS, REGRESSES], reflector: ADDS_NAMELESS, ...IN_VAIN });
  (await world.run("--evolve")).refused("OAH_EVOLVE_UNAPPROVED");
  (await world.oah("answer", "t", "yes", "--max-calls", "6")).refused("OAH_BUDGET_EXHAUSTED");
  world.write(join((await world.status()).worktree, "src/mine.txt"), "mine\n");
  const { stderr } = (await world.oah("resume", "t", "--max-calls", "60")).refused("OAH_WORKER_BLOCKED");
  assert.match(
    stderr,
    /Generation 1 met G1. oah has not rolled back to it, since that would undo your own edits/,
  );
  assert.equal(await fileOf(world, "src/mine.txt"), "mine\n");
});

Deno.test("generations that get no further stagnate, and the user can steer them on", async () => {
  await using world = castWorld({
    builder: writes("src/hi.sh", "echo Hi\n"),
    reflector: reflects(),
    ...IN_VAIN,
  });
  const { stderr } = (await world.run("--evolve")).refused("OAH_EVOLVE_STAGNATED");
  assert.match(stderr, /generation 3, similarity 1.00: not approved\n +! G1 fails/);
  assert.notEqual((await world.land()).code, 0);
  cast(world, { corrector: BUILDS });
  assert.match(
    (await world.oah("answer", "t", "fix", "use $1")).ok().stdout,
    /converged after 3 generations/,
  );
});

Deno.test("an assumption that flips back oscillates, and the cap and repeated questions each stop a run", async () => {
  const [loud, quiet] = ["Names are shouted", "Names are whispered"].map((text) => ({ id: null, text }));
  await using world = castWorld({
    wonderer: [wonders("How loud are names?"), wonders("Which language?"), wonders("How loud is a name?")],
    reflector: [assumes(loud), assumes(quiet), assumes({ id: null, text: "A name is shouted." })],
  });
  (await world.run()).ok();
  const capped = (await world.oah("resume", "t", "--evolve", "--max-generations", "2")).refused(
    "OAH_EVOLVE_CAPPED",
  );
  assert.match(
    capped.stderr,
    /\+ E2 \(assumption\): Names are whispered\n +- E1 \(assumption\): Names are shouted/,
  );
  const circling = (await world.oah("answer", "t", "more")).refused("OAH_EVOLVE_OSCILLATING");
  assert.match(circling.stderr, /back to that of generation 2/);
  cast(world, {
    wonderer: wonders("Are names loud?"),
    reflector: assumes({ id: null, text: "Names are sung" }),
  });
  (await world.oah("answer", "t", "more")).refused("OAH_EVOLVE_REPEATING");
});

Deno.test("a wider scope needs the user, who can turn it down; a kill repeats no answered call", async () => {
  await using world = castWorld({
    wonderer: [wonders(" "), wonders(" "), wonders("Is it documented?")],
    reflector: [
      'touch "$WORLD/stalled"; sleep 60',
      reflects(["AC1"], { scope: ["docs", "src/a"] }),
      reflects(),
    ],
  });
  const invalid = (await world.run(...UNASKED)).refused("OAH_EVOLVE_ANSWER_INVALID");
  assert.match(invalid.stderr, /question.* must not be empty/);
  const running = world.spawn("resume", "t");
  await until(() => exists(join(world.root, "stalled")));
  running.kill("SIGKILL");
  await running.done;
  const { stderr } = (await world.oah("resume", "t")).refused("OAH_EVOLVE_SCOPE");
  assert.deepEqual(stderr.match(/\+ scope: .*/g), ["+ scope: docs"]);
  (await world.oah("answer", "t", "dismiss", "no docs yet")).ok();
  assert.match(world.brief("reflector", 3), /turned this down, saying: no docs yet/);
  assert.equal(
    partsCalled(world),
    `planner builder reviewer ${"wonderer ".repeat(3)}reflector reflector reflector`,
  );
  assert.deepEqual((await world.status()).scope, ["src"]);
});

Deno.test("--evolve is refused with --here and --optimize, and its flags without it", async () => {
  await using world = castWorld();
  for (
    const flags of [
      ["--evolve", "--here"],
      ["--evolve", "--optimize", "true", "--minimize"],
      ["--evolve", "--max-generations", "31"],
      ["--approve-new-checks"],
    ]
  ) assert.match((await world.run(...flags)).refused("OAH_USAGE", 2).stderr, /--evolve/);
  assert.deepEqual(world.calls, []);
});

Deno.test("a team builds the first generation, and one worker the next", async () => {
  await using world = teamWorld([step("a"), step("b")]).script({
    plan: [wonders(), ADDS_NAMELESS, wonders(), reflects(["AC1", "E1"])],
    initial: [FIXES],
  });
  for (const n of [1, 2, 3, 4, 5]) world.write(join(world.turns, `review.${n}.sh`), APPROVES);
  assert.match((await world.run(...UNASKED, "--team", "2")).ok().stdout, /converged after 2 generations/);
  assert.deepEqual([world.callsOf("a"), world.callsOf("b")], [1, 1]);
  assert.match(world.brief("initial"), /This is generation 2/);
});
