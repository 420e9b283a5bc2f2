import assert from "node:assert/strict";
import { inheritedBillingVariables } from "../../src/engines/billing.ts";
import { resetIn } from "../../src/engines/codex_failures.ts";
import { retryAt, survivesFailure } from "../../src/loop/outage.ts";
import { parseConfig } from "../../src/platform/config.ts";
import { budgetProblem, describeBudget, doubled, limitsOf, usedUp } from "../../src/task/budget.ts";
import { Story } from "../support/story.ts";

const TOOK_OVER = { type: "took-over", pid: 1, startedAt: 0, command: "run" };

Deno.test("a budget is finite by default, and the user's totals outrank the config and outlast a resume", () => {
  const usual = new Story();
  assert.deepEqual(limitsOf(usual.state, usual.settings), { calls: 60, minutes: 720, usd: 50 });
  const story = new Story("[budget]\nmax_calls = 5\nmax_usd = 7");
  story.record(
    { type: "budgeted", limits: { calls: 2 } },
    { type: "budgeted", limits: { minutes: 3 } },
    TOOK_OVER,
  );
  assert.deepEqual(limitsOf(story.state, story.settings), { calls: 2, minutes: 3, usd: 7 });
});

Deno.test("minutes count calls, checks, set-up and outages, and not the time in between", () => {
  const story = new Story("[budget]\nmax_minutes = 4");
  story.call({ ms: 60_000 });
  story.now += 86_400_000;
  story.record({ type: "gate-ran", ms: 60_000 }, { type: "set-up", ms: 60_000, installed: [] });
  story.record({ type: "waited", ms: 59_999 });
  assert.equal(budgetProblem(story.state, story.settings), null);
  story.record({ type: "waited", ms: 1 });
  assert.deepEqual(usedUp(story.state, story.settings), ["minutes"]);
  assert.deepEqual(doubled(story.state, story.settings), { minutes: 8 });
});

Deno.test("a call without a price shows as unknown, never as free", () => {
  const story = new Story();
  story.call();
  assert.match(describeBudget(story.state, story.settings), /cost unknown/);
  story.call({ usd: 1.5 });
  assert.match(describeBudget(story.state, story.settings), /\$1\.50 \+ 1 call of unknown cost/);
});

Deno.test("only the billing variables that a configured engine reads are named", () => {
  const env = { ANTHROPIC_API_KEY: "a", ANTHROPIC_AUTH_TOKEN: "", CODEX_API_KEY: "b", OTHER_KEY: "c" };
  const named = (config) => inheritedBillingVariables(parseConfig(config), env);
  assert.deepEqual(named(null), ["ANTHROPIC_API_KEY", "CODEX_API_KEY"]);
  assert.deepEqual(named('[stages]\nplan = "codex"\ninitial = "codex"'), ["CODEX_API_KEY"]);
});

Deno.test("the pause in an outage doubles from 2 seconds to 30 minutes, and ends with the outage", () => {
  const story = new Story();
  const pauses = Array.from({ length: 12 }, () => {
    story.fail("overload");
    return (retryAt(story.state) - story.now) / 1000;
  });
  assert.deepEqual(pauses, [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 1800, 1800]);
  story.call();
  assert.equal(retryAt(story.state), 0);
  story.fail("limit", { resetAt: story.now + 7_200_000 });
  assert.equal(retryAt(story.state), story.now + 7_200_000);
  story.fail("limit", { resetAt: story.now - 1 });
  assert.equal(retryAt(story.state), story.now + 4000, "a reset that has passed does not cause a busy loop");
});

Deno.test("a run goes on after an outage and two silences in a row, and after no other failure", () => {
  const after = (...kinds) => {
    const story = new Story();
    for (const kind of kinds) kind ? story.fail(kind) : story.call();
    return survivesFailure(story);
  };
  for (const kind of ["limit", "overload", "idle"]) assert.equal(after(kind), true, kind);
  for (const kind of ["auth", "billing", "model", "timeout", "crash"]) assert.equal(after(kind), false, kind);
  assert.equal(after("idle", "idle"), true);
  assert.equal(after("idle", "idle", "idle"), false);
  assert.equal(after("idle", "idle", null, "idle"), true);
});

Deno.test("Codex's reset is read as the end of the local minute that it names", () => {
  const now = new Date(2027, 0, 1, 9, 30);
  assert.equal(resetIn("Upgrade or try again at 10:05 AM.", now), +new Date(2027, 0, 1, 10, 6));
  assert.equal(resetIn("Try again at Jan 3rd, 2027 12:38 AM.", now), +new Date(2027, 0, 3, 0, 39));
  assert.equal(resetIn("Please try again in 1m2.5s.", now), +now + 62_500);
  assert.equal(resetIn("Please try again in 20ms.", now), +now + 20);
  assert.equal(resetIn("Try again later.", now), undefined);
});
