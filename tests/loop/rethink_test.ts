// That the loop acts on each pattern. The rules themselves are in stuck_test.ts.
import assert from "node:assert/strict";
import { APPROVES, BUILDS, finding, makeWorld, plans, reviews, writes } from "../support/world.ts";

const says = (text, more = "") => writes("src/hi.sh", `echo "${text}"\n${more}`);
const roles = (world) =>
  world.calls.filter((stage) => stage === "correction").map((_, n) => {
    const { OAH_ROLE, OAH_TIER } = world.envOf("correction", n + 1);
    return `${OAH_ROLE} ${OAH_TIER}`;
  });

Deno.test("a spinning run gets one rethink at the top tier, stops with what was tried, and can be steered", async () => {
  const sameFailure = (n) => `${says("No file $TMPDIR/run$$/a after $$ms", `# ${n}`)}; echo Idea ${n}`;
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [sameFailure(0)],
    correction: [...[1, 2, 3].map(sameFailure), BUILDS],
    review: [APPROVES],
  });
  const { stderr } = (await world.run()).refused("OAH_GATES_UNMET");
  assert.deepEqual(roles(world), ["corrector high", "corrector max", "rethinker max"]);
  assert.match(world.brief("correction", 3), /the approach is wrong[^]*Idea 1[^]*Idea 2/);
  assert.match(stderr, /Tried:\n.*Idea 1\n.*Idea 2\n.*another approach.*Idea 3\nNext: oah answer t fix/);

  assert.match((await world.oah("answer", "fix", "Use the argument")).ok().stdout, /^OAH_READY: /m);
  assert.match(world.brief("correction", 4), /Use the argument/);
});

Deno.test("files that return to a rejected state get one third way, and are never reviewed again", async () => {
  const other = says("Hello, $1!", "# another way\n");
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [BUILDS],
    review: [reviews(finding({ title: "Too short" })), reviews(finding({ title: "Too long" }))],
    correction: [other, BUILDS, other],
  });
  assert.match((await world.run()).refused("OAH_STUCK_OSCILLATING").stderr, /Tried:/);
  assert.deepEqual(roles(world), ["corrector high", "corrector high", "architect max"]);
  assert.match(world.brief("correction", 3), /third design[^]*Too short[^]*Too long/);
  assert.equal(world.calls.filter((stage) => stage === "review").length, 2);
  (await world.land()).refused("OAH_LAND_[A-Z_]+");
});

Deno.test("corrections that trade one gate for another stop as stagnant", async () => {
  const gates = ["left", "right"].map((word) => (
    { title: word, check: "sh src/hi.sh", expect: word, covers: ["AC1"] }
  ));
  const [first, ...rest] = [0, 1, 2, 3, 4].map((n) => says(n % 2 ? "left" : "right", `# ${n}`));
  await using world = makeWorld().script({ plan: [plans({ gates })], initial: [first], correction: rest });
  const { stderr } = (await world.run()).refused("OAH_STUCK_STAGNANT");
  assert.match(stderr, /Tried:(\n +repair G[12].*){4}\nNext: oah answer t fix/);
  assert.equal(world.calls.length, 6);
});
