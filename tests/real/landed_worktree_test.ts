// A pull request that is merged in the browser, with the real gh against the GitHub stand-in.
import assert from "node:assert/strict";
import { APPROVES, BUILDS, exists, plans } from "../support/world.ts";
import { ADA, factoryWorld, pullWorld } from "./factory_world.ts";

for (const command of ["status", "resume", "pr"]) {
  Deno.test(`the worktree goes when oah ${command} notices the merge`, async () => {
    await using world = await pullWorld();
    const { worktree } = await world.status();
    world.github.merge(world.number, "squash");
    const { all } = await world.oah(command, "t");
    assert.match(all, /is merged, so t has landed/);
    assert.ok(!exists(worktree), all);
  });
}

Deno.test("the factory closes a task whose merge has closed its issue, and the worktree goes", async () => {
  await using world = factoryWorld().script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  const issue = world.github.openIssue(ADA, "Greet by name", "Please.");
  assert.deepEqual(await world.once(), ["opened"]);
  const { worktree, pull_request } = await world.status(`factory-${issue.number}`);
  assert.deepEqual([await world.once(), exists(worktree)], [["open"], true]);
  world.github.merge(pull_request.number, "squash");
  issue.state = "CLOSED";
  assert.deepEqual([await world.once(), exists(worktree)], [[], false]);
});
