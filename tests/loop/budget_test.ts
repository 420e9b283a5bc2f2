import assert from "node:assert/strict";
import { APPROVAL, codexSays, events, launchesOf } from "../support/engine_stand_ins.ts";
import { CLAUDE_BUILDS, CLAUDE_PLANS, hanging, HANGS, standInWorld } from "../support/unattended.ts";
import { BUILDS, makeWorld, OAH, plans } from "../support/world.ts";

Deno.test("calls and dollars hold across resumes and single steps, and only the user raises them", async () => {
  const raises = `${OAH} resume t --max-usd 99 --max-calls 99 2>"$WORLD/raised"`;
  const result = { type: "result", subtype: "error_max_budget_usd", is_error: true, total_cost_usd: 0.25 };
  await using world = standInWorld().script({
    plan: [CLAUDE_PLANS],
    initial: [`${raises}; ${events(result)}; exit 1`, CLAUDE_BUILDS],
    review: [codexSays(APPROVAL)],
  });
  const exhausted = async (running, limit, calls) => {
    const { json } = (await running).refused("OAH_BUDGET_EXHAUSTED");
    assert.match(json.message, new RegExp(`--max-${limit}`));
    assert.equal(world.calls.length, calls);
    return json;
  };

  (await world.run("--max-calls", "1.5")).refused("OAH_USAGE", 2);
  const first = await exhausted(world.run("--max-usd", "0.4", "--max-calls", "3", "--json"), "usd", 2);
  assert.deepEqual(first.budget, { calls: 3, minutes: 720, usd: 0.4 });
  assert.match(world.read("../raised"), /^OAH_WORKER_REFUSED/);
  await exhausted(world.oah("resume", "--json"), "usd", 2);
  await exhausted(world.oah("call", "claude", "--json"), "usd", 2);

  const second = await exhausted(world.oah("answer", "more", "--json"), "calls", 3);
  assert.deepEqual(second.budget, { calls: 3, minutes: 720, usd: 1 });
  const allowed = launchesOf(world).map(({ args }) => Number(args[args.indexOf("--max-budget-usd") + 1]));
  assert.deepEqual(allowed, [0.4, 0.15, 0.5], "Claude Code is told what is left");

  // The last call that the budget allows may finish the task.
  const { stdout } = (await world.oah("resume", "--max-calls", "4")).ok();
  assert.match(stdout, /\$0\.75 \+ 1 call of unknown cost[^]*^OAH_READY: /m);
});

Deno.test("a hung call is ended when the task's minutes run out, and its work is kept", async () => {
  await using world = makeWorld().script({ plan: [plans()], initial: [`${BUILDS}; ${HANGS}`] });
  const { minutes } = (await world.run("--max-calls", "1", "--json")).refused("OAH_BUDGET_EXHAUSTED").json;
  const limit = minutes + 0.025;
  const run = world.oah("resume", "--max-calls", "9", "--max-minutes", String(limit), "--json");
  using worker = await hanging(world);
  const { json } = (await run).refused("OAH_BUDGET_EXHAUSTED");
  await worker.assertGone();
  assert.match(json.message, /--max-minutes/);
  assert.ok(json.minutes >= limit);
  assert.equal(world.sh("sh src/hi.sh Ada", json.worktree), "Hello, Ada!");
});
