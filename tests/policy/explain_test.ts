import assert from "node:assert/strict";
import * as fc from "fast-check";
import { explainDemands } from "../../src/policy/explain.ts";
import { demandsOf, parsePolicy } from "../../src/policy/policy.ts";

Deno.test("the explanation names exactly the tiers and stale docs that are demanded", () => {
  const some = (...items) => fc.subarray(items);
  const globs = some("db", "src/**", "**/*.md", "docs/api.md", "**", "SRC/api/");
  const policies = fc.record({
    version: fc.constant(1),
    riskTierRules: fc.dictionary(fc.constantFrom("high", "low", "valueOf"), globs),
    docsDriftRules: fc.array(fc.record({ when: globs, require: globs }), { maxLength: 2 }),
  });
  fc.assert(
    fc.property(policies, some("db/a.sql", "src/api/a.ts", "docs/api.md", "x"), (written, changed) => {
      const policy = parsePolicy(JSON.stringify(written));
      const [{ tiers, docs }, demands] = [explainDemands(policy, changed), demandsOf(policy, changed)];
      assert.deepEqual(tiers.map(({ tier }) => tier), demands.tiers);
      const stale = docs.flatMap((rule) => rule.require).filter(({ changed }) => changed.length === 0);
      assert.deepEqual(new Set(stale.map(({ glob }) => glob)), new Set(demands.staleDocs));
    }),
    { seed: 9, numRuns: 60 },
  );
});

Deno.test("the manual's policy is valid", () => {
  const page = Deno.readTextFileSync(new URL("../../docs/policy.md", import.meta.url));
  assert.equal(
    demandsOf(parsePolicy(/```json\n([^]*?)```/.exec(page)[1]), [".oah/policy.json"]).reviewers,
    3,
  );
});
