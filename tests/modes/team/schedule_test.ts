import assert from "node:assert/strict";
import * as fc from "fast-check";
import { gistOf } from "../../../src/modes/team/follow.ts";
import { scopeOf, startable } from "../../../src/modes/team/next.ts";
import { orcaCommand } from "../../../src/modes/team/panes.ts";
import { checkSteps } from "../../../src/modes/team/plan.ts";
import { lengthOf } from "../../../src/task/lanes.ts";
import { covers, overlap } from "../../../src/task/scope.ts";
import { forAll, refusalOf, refuses } from "../../support/unit.ts";

const PATHS = ["src", "src/a", "src/a/x.ts", "src/ab", "SRC/A", "docs", "docs/x.md"];
const scopes = fc.uniqueArray(fc.constantFrom(...PATHS), { maxLength: 2 });
const BOUNDS = { scope: ["src"], engines: ["claude"], isFolder: (path) => path === "src" };
const written = (id, changes = {}) => ({
  ...{
    id,
    instructions: "In src/a.ts, export a function that adds.",
    scope: ["src"],
    after: [],
    engine: null,
  },
  ...changes,
});

/** Each step comes after some of those before it. */
const teams = fc.record({
  size: fc.integer({ min: 1, max: 5 }),
  steps: fc.array(fc.tuple(scopes, fc.uniqueArray(fc.nat(11), { maxLength: 3 })), {
    minLength: 1,
    maxLength: 12,
  })
    .map((all) =>
      all.map(([scope, after], n) => ({
        ...{ id: `s${n}`, scope, start: null, snag: null, end: null },
        after: after.filter((other) => other < n).map((other) => `s${other}`),
      }))
    ),
});

Deno.test("steps start as soon as they can, never on one path together, and a snag holds up only its dependants", () =>
  forAll(300, teams, fc.array(fc.nat(20), { minLength: 24, maxLength: 24 }), (team, luck) => {
    const running = [];
    const isIn = (id) => team.steps.find((step) => step.id === id).end;
    const clashes = (step) =>
      running.some((other) => other !== step && overlap(step.scope, other.scope).length);
    for (;;) {
      running.push(...startable(team, running.map(({ id }) => id)));
      assert.ok(running.length <= team.size && new Set(running).size === running.length);
      for (const step of running) assert.ok(!step.end && step.after.every(isIn) && !clashes(step), step.id);
      for (const step of team.steps.filter((step) => !step.end && !step.snag && !running.includes(step))) {
        assert.ok(
          running.length === team.size || !step.after.every(isIn) || clashes(step),
          `${step.id} idles`,
        );
      }
      if (running.length === 0) return;
      const [ended] = running.splice(luck.pop() % running.length, 1);
      ended[luck.pop() === 0 ? "snag" : "end"] = {};
    }
  }));

Deno.test("a step's lease is exactly what its scope and the task's have in common", () =>
  forAll(300, scopes, scopes, (scope, outer) => {
    const lease = scopeOf({ scope }, outer);
    for (const path of PATHS.flatMap((path) => [path, `${path}/new`])) {
      assert.equal(covers(lease, path), covers(scope, path) && covers(outer, path), path);
    }
  }));

Deno.test("steps are sent back exactly when they wait in a cycle", () =>
  forAll(
    300,
    fc.array(fc.uniqueArray(fc.nat(4), { maxLength: 2 }), { minLength: 5, maxLength: 5 }),
    async (edges) => {
      const walksOn = (n, left) => left === 0 || edges[n].some((next) => walksOn(next, left - 1));
      const steps = edges.map((after, n) => written(`s${n}`, { after: after.map((other) => `s${other}`) }));
      const refusal = await refusalOf(() => checkSteps(steps, BOUNDS));
      assert.equal(/cycle/.test(refusal?.message ?? ""), edges.some((_, n) => walksOn(n, 5)));
      assert.equal(refusal === null, !edges.some((_, n) => walksOn(n, 5)));
    },
  ));

Deno.test("vague, out-of-scope and malformed steps are sent back with the reason", async () => {
  const faults = [
    [[], /1 to 100 steps/],
    [Array.from({ length: 101 }, (_, n) => written(`s${n}`)), /has 101/],
    [[written("a", { instructions: "Improve whatever needs it in src." })], /"a" is vague: it names no file/],
    [
      [written("a", { instructions: "Fix src/some/long/file_name.ts" })],
      /"a" is vague: it does not say what/,
    ],
    [[written("a", { instructions: `src/a.ts ${"x ".repeat(2000)}` })], /more than 4000 characters/],
    [[written("a", { scope: ["src", "docs"] })], /out of scope: the plan may not change docs/],
    [[written("a", { scope: ["repo"] })], /out of scope: the plan may not change repo/],
    [[written("a", { after: ["b"] })], /comes after b, which is no step/],
    [[written("a"), written("A")], /"A" has an earlier step's id/],
    [[written("../a")], /needs an id/],
    [[written("-a")], /needs an id/],
    [[written("a", { engine: "codex" })], /an engine other than claude/],
    [[written("a", { scope: [] })], /none changes a file/],
  ];
  for (const [steps, why] of faults) await refuses(() => checkSteps(steps, BOUNDS), "OAH_PLAN_INVALID", why);
  const fine = [
    written("korean", { instructions: "src/a.ts에 두 수를 더해서 돌려주는 함수를 추가한다." }),
    written("by_name", {
      instructions: "Add a target for the tests to the Makefile.",
      scope: ["src\\Makefile"],
    }),
    written("reads", { instructions: "Find out where errors are logged.", scope: [] }),
  ];
  assert.deepEqual(checkSteps(fine, BOUNDS).map(({ scope }) => scope), [["src"], ["src/Makefile"], []]);
});

Deno.test("time that lanes share counts once", () =>
  forAll(200, fc.array(fc.tuple(fc.nat(40), fc.nat(10))), (pairs) => {
    const moments = new Set(pairs.flatMap(([from, ms]) => Array.from({ length: ms }, (_, n) => from + n)));
    assert.equal(lengthOf(pairs.map(([from, ms]) => [from, from + ms])), moments.size);
  }));

Deno.test("a pane shows any line of any engine as short text", () =>
  forAll(
    300,
    fc.oneof(fc.string(), fc.json()),
    fc.constantFrom("claude", "codex", "mine"),
    (text, engine) => {
      for (
        const line of [
          text,
          `{"type":"assistant","message":${text}}`,
          `{"type":"item.completed","item":${text}}`,
        ]
      ) {
        for (const shown of gistOf(line, engine)) assert.ok(shown.trim() && shown.length <= 4000);
      }
      if (text.trim()) assert.deepEqual(gistOf(text, "mine"), [text]);
    },
  ));

Deno.test("Orca's shell is given each word whole", () => {
  const words = ["/it's $HOME/oah", "watch"];
  assert.deepEqual(orcaCommand(words, { platform: "darwin", env: {} }), [
    "--command",
    `'/it'\\''s $HOME/oah' watch; exit`,
  ]);
  assert.deepEqual(orcaCommand(words, { platform: "windows", env: { OAH_STATE_DIR: "D:\\s" } }), [
    ...["--shell", "powershell.exe"],
    ...["--command", "$env:OAH_STATE_DIR = 'D:\\s'; & '/it''s $HOME/oah' 'watch'; exit"],
  ]);
});
