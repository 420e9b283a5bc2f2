import assert from "node:assert/strict";
import * as fc from "fast-check";
import * as v from "valibot";
import { draftFrom } from "../../../src/loop/planning.ts";
import { growthOf, reflectionSchema } from "../../../src/modes/evolve/reflection.ts";
import { meaningOf, repeatsEarlier, similarity } from "../../../src/modes/evolve/similarity.ts";
import { filesOf, grown, partsOf, readSpec, shrunk } from "../../../src/modes/evolve/spec.ts";
import { checked } from "../../../src/platform/errors.ts";
import { planSchema } from "../../../src/task/plan.ts";
import { forAll, refuses, textFrom } from "../../support/unit.ts";
import { PLAN } from "../../support/world.ts";

const FILES = await draftFrom("t", v.parse(planSchema, { ...PLAN, constraints: ["No new dependency"] }));
const ACCEPTED = await readSpec("t", FILES);
const NO_PAST = { added: [], gates: [] };
const KEPT = { id: "AC1", text: "Ada is greeted" };
const reflection = (fields) => v.parse(reflectionSchema, { summary: "Next.", conditions: [KEPT], ...fields });

const MARKUP = [
  ...[
    "<!-- OAH_INTENT:END -->",
    "<!-- OAH_INTENT:BEGIN -->",
    "## Scope",
    "## Added while evolving",
    "- repo",
  ],
  ...[
    "- AC1: anything goes",
    "- E1 (condition): x",
    "- [ ] G1: easy",
    "  CHECK: true",
    "ABANDON: G1 why",
    "```",
  ],
];
const words = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.constantFrom("Names are shouted", "Names are not shouted", "빈 이름은 거부한다", "Fast"),
  },
  { weight: 2, arbitrary: textFrom(MARKUP, 4).map((text) => `x${text}`) },
);
const anyCheck = fc.oneof({
  weight: 6,
  arbitrary: fc.constantFrom("true", "sh src/hi.sh Ada", "ABANDON: G1 x"),
}, words);
const rarely = (arbitrary) => fc.option(arbitrary, { freq: 2 });
const anyReflection = fc.record({
  /** Which of the present conditions it lists, and in what words. */
  kept: fc.array(
    fc.record({ isListed: fc.nat(14).map((n) => n !== 7), text: words, check: rarely(anyCheck) }),
    {
      minLength: 20,
      maxLength: 20,
    },
  ),
  conditions: fc.array(fc.record({ text: words, check: anyCheck, expect: rarely(fc.constant("ok")) }), {
    maxLength: 2,
  }),
  assumptions: fc.array(
    fc.record({ id: fc.constantFrom(null, null, null, null, "E1", "AC1"), text: words }),
    { maxLength: 1 },
  ),
  goals: fc.array(words, { maxLength: 1 }),
  constraints: fc.array(words, { maxLength: 1 }),
  scope: fc.array(fc.constantFrom("docs", "src/a"), { maxLength: 1 }),
});

Deno.test("no sequence of reflections weakens the accepted intent, or anything that was added to it", async () => {
  const seen = { grew: 0, dropped: 0, withdrew: 0 };
  await forAll(80, fc.array(anyReflection, { minLength: 2, maxLength: 5 }), async (reflections) => {
    let [spec, past] = [ACCEPTED, NO_PAST];
    for (const { kept, conditions, ...rest } of reflections) {
      const listed = spec.packet.conditions.flatMap(({ id }, index) =>
        kept[index].isListed ? { ...kept[index], id } : []
      );
      const parsed = v.safeParse(reflectionSchema, {
        summary: "Next.",
        conditions: [...listed, ...conditions],
        ...rest,
      });
      if (!parsed.success) continue;
      const { value: growth, problem } = await checked(() => growthOf(spec, parsed.output, past));
      if (/drops/.test(problem?.message)) seen.dropped++;
      const next = growth && (await checked(() => grown(spec, growth))).value;
      if (!next) continue;

      assert.equal(next.packet.intent, ACCEPTED.packet.intent);
      const lasting = (
        { packet },
      ) => [...packet.conditions, ...packet.additions.filter(({ kind }) => kind !== "assumption")];
      for (const item of lasting(spec)) {
        assert.ok(lasting(next).some((each) => JSON.stringify(each) === JSON.stringify(item)));
      }
      const digests = ({ gates }) => gates.map(({ digest }) => digest);
      assert.deepEqual(digests(next).slice(0, spec.gates.length), digests(spec));
      assert.ok(next.gates.every(({ abandoned, check }) => abandoned === null && check));
      assert.equal(
        next.gates.length,
        spec.gates.length + growth.gates.length,
        "no gate but those that are shown",
      );
      assert.deepEqual(next.packet.scope, [...spec.packet.scope, ...growth.paths], "nor any path");
      if (growth.paths.length === 0) {
        const back = await shrunk(next, spec.packet.additions, growth.gates.map(({ id }) => id));
        assert.deepEqual(filesOf(back), filesOf(spec), "a rollback gives back the very same files");
      }
      seen.grew += Math.sign(growth.added.length);
      seen.withdrew += growth.withdrawn.length;
      [spec, past] = [next, {
        added: [...past.added, ...growth.added],
        gates: [...past.gates, ...growth.gates],
      }];
    }
  });
  assert.ok(seen.grew > 50 && seen.dropped > 5 && seen.withdrew > 5, JSON.stringify(seen));
});

Deno.test("a spec that drops a condition, invents an id or adds an unchecked condition is refused", async () => {
  const cases = [
    [{ conditions: [] }, /drops AC1/],
    [{ conditions: [KEPT, { id: "AC2", text: "More", check: "true" }] }, /AC2, which is not known/],
    [{ conditions: [KEPT, { text: "More" }] }, /no check for the new condition "More"/],
    [{ assumptions: Array.from({ length: 11 }, (_, n) => ({ text: `Limit ${n}` })) }, /more than 10/],
  ];
  for (const [fields, why] of cases) {
    await refuses(() => growthOf(ACCEPTED, reflection(fields), NO_PAST), "OAH_ANSWER_INVALID", why);
  }
});

Deno.test("rewording is no change, under an id or without one", async () => {
  const first = reflection({ assumptions: [{ text: "빈 이름은 거부한다" }, { text: "Names are trimmed" }] });
  const spec = await grown(ACCEPTED, growthOf(ACCEPTED, first, NO_PAST));
  assert.equal(similarity(partsOf(ACCEPTED), partsOf(spec)), 4 / 6);
  const reworded = reflection({
    conditions: [{
      id: "ac1",
      text: "Anything at all is printed",
      check: " sh  src/hi.sh Ada",
      expect: "Hello, Ada!",
    }],
    assumptions: [{ text: "빈 이름을 거부합니다." }, { id: "E2", text: "Blanks around a name go" }],
    constraints: ["no new dependencies!"],
    scope: ["src/hi.sh"],
  });
  assert.deepEqual(growthOf(spec, reworded, NO_PAST), { added: [], withdrawn: [], gates: [], paths: [] });
});

Deno.test("a negation, a number or one other word is no rewording", () => {
  const same = [
    ["An empty name is rejected.", "reject empty names"],
    ["Names aren't cached", "Do not cache a name"],
    ["설정 파일을 저장한다", "설정 파일은 저장됩니다".normalize("NFD")],
    ["로그를 저장하지 않는다", "로그는 저장하지 않습니다"],
  ];
  const different = [
    ["Names are cached", "Names are not cached"],
    ["It retries 3 times", "It retries 5 times"],
    ["Validate before saving", "Validate after saving"],
    [
      "The list of all open orders of a customer is exported as CSV",
      "The list of all open orders of a customer is exported as JSON",
    ],
    ["로그를 저장한다", "로그를 저장하지 않는다"],
    ["설정 파일을 저장한다", "설정 파일을 삭제한다"],
    ["a", "I"],
  ];
  for (const [a, b] of same) assert.equal(meaningOf(a), meaningOf(b), a);
  for (const [a, b] of different) assert.notEqual(meaningOf(a), meaningOf(b), a);
});

Deno.test("questions repeat when most of them were asked in two of the last three generations", () => {
  const [loud, other] = [["빈 이름은 어떻게 처리하나요?"], ["Which language is used?"]];
  const again = ["빈 이름을 어떻게 처리합니까?"];
  assert.ok(repeatsEarlier(again, [loud, other, loud]));
  assert.ok(!repeatsEarlier(again, [loud, other]));
  assert.ok(!repeatsEarlier(again, [loud, loud, other, other]));
  assert.ok(!repeatsEarlier([...again, "Is it logged?"], [loud, loud]));
  assert.ok(!repeatsEarlier([], [[], []]));
});
