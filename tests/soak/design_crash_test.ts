import assert from "node:assert/strict";
import { eventOf, mustKillAt } from "../support/crash.ts";
import { NO_NAME, rates, WHO } from "../support/design.ts";
import { APPROVES, BUILDS, makeWorld } from "../support/world.ts";

Deno.test("a design that is killed as it records each step keeps its answer, and pays for no plan twice", async () => {
  await using world = makeWorld().script({
    plan: [rates(0.5, NO_NAME, WHO), rates(0.9)],
    initial: [BUILDS],
    review: [APPROVES],
  });
  (await world.oah("design", "greet", "--task", "t")).refused("OAH_DESIGN_QUESTION");
  await mustKillAt(world, ["answer", "t", "say", "A hint"], eventOf("let-go", "design-answered"));
  for (
    const type of ["design-assumed", "call-started", "design-scored", "recorded", "drafted", "draft-written"]
  ) {
    await mustKillAt(world, ["design", "--yes"], eventOf(type));
  }
  assert.match(
    (await world.oah("design")).ok().stdout,
    /given\? → A hint[^]*0\.50 → 0\.10[^]*^OAH_DESIGNED/m,
  );
  assert.deepEqual(world.calls, ["plan", "plan"]);
  const { notices, worktree } = (await world.oah("answer", "t", "yes", "--json")).ok().json;
  assert.deepEqual(notices, []);
  assert.match(world.sh("cat docs/wiki/task-records/*", worktree), /→ A hint\n- Assumed: Who runs/);
});
