import assert from "node:assert/strict";
import { demandsOf, parsePolicy } from "../../src/policy/policy.ts";
import { AS_SAVED, damaged, forAll, lineWith, refusalOf, refuses, textFrom } from "../support/unit.ts";

const POLICY = `{"version": 1,
 "riskTierRules": {
   "low": ["**"],
   "high": ["db/**", ".github/workflows/**",
            ".oah/*.*"]},
 "mergePolicy": {
   "low": {"requiredChecks": ["lint"]},
   "high": {"requiredChecks": ["test", "lint"],
            "reviewers": 3, "browserFlows": ["login"]}},
 "docsDriftRules": [
   {"when": ["src/api/**"], "require": ["docs/api.md", "CHANGELOG.md"]},
   {"when": ["src/cli/**"], "require": ["docs/cli/**"]}]}
`;
const NOTHING = {
  tiers: [],
  requiredChecks: [],
  reviewers: 1,
  asksForReview: false,
  browserFlows: [],
  staleDocs: [],
};

const demands = (...changed) => demandsOf(parsePolicy(POLICY), changed);
const tierOf = (glob, tier = "high") =>
  parsePolicy(JSON.stringify({ version: 1, riskTierRules: { [tier]: [glob] } }));

Deno.test("no policy, and no change, asks for nothing", () => {
  assert.deepEqual(demandsOf(parsePolicy(null), ["db/a.sql"]), NOTHING);
  assert.deepEqual(demands(), NOTHING);
  assert.deepEqual(demandsOf(tierOf("**", "toString"), ["a"]), { ...NOTHING, tiers: ["toString"] });
});

Deno.test("one risky path brings all that its tier asks, even behind a tier that matches everything", () => {
  assert.deepEqual(demands("README.md", "dbx/a", ".oah/tasks/t/GATES.md"), {
    ...NOTHING,
    tiers: ["low"],
    requiredChecks: ["lint"],
  });
  for (const path of ["db/a.sql", "DB/a.sql", "db/.hidden/a", "db/a\nb.sql", ".oah/policy.json"]) {
    assert.deepEqual(demands("README.md", path), {
      tiers: ["low", "high"],
      requiredChecks: ["lint", "test"],
      reviewers: 3,
      asksForReview: true,
      browserFlows: ["login"],
      staleDocs: [],
    }, path);
  }
});

Deno.test("a rule's paths match however people spell a folder", () => {
  const matches = (glob, path) => demandsOf(tierOf(glob), [path]).tiers.length > 0;
  for (
    const glob of ["db", "db/", "/db/", "./db/**", "db\\**", " db/** ", "**/old", "db/*/", "{db,sql}/**", "/"]
  ) {
    assert.ok(matches(glob, "db/old/a.sql"), glob);
  }
  assert.ok(matches("app/(auth)/**", "app/(auth)/page.tsx"));
  assert.ok(matches("app/[id]/**", "app/[id]/page.tsx"));
  assert.ok(matches("café/**", "café/a".normalize("NFD")));
  for (const glob of ["d", "db/*", "old", "*.sql"]) assert.ok(!matches(glob, "db/old/a.sql"), glob);
});

Deno.test("each doc that a rule requires must change with the code", () => {
  assert.deepEqual(demands("src/api/a.ts").staleDocs, ["docs/api.md", "CHANGELOG.md"]);
  assert.deepEqual(demands("src/api/a.ts", "src/cli/a.ts", "docs/api.md").staleDocs, [
    "CHANGELOG.md",
    "docs/cli/**",
  ]);
  assert.deepEqual(demands("src/cli/a.ts", "docs/cli/run.md").staleDocs, []);
});

Deno.test("a policy means the same however it was saved", () => {
  for (const [name, change] of Object.entries(AS_SAVED)) {
    assert.deepEqual(parsePolicy(change(POLICY)), parsePolicy(POLICY), name);
  }
});

Deno.test("a fault is refused at its own line, also in a later item or a later tier", async () => {
  const faults = [
    ['"version": 1', '"version": 2'],
    ['"version"', '"verison"', 'Did you mean "version"'],
    ['"reviewers": 3', '"reviewers": "3"'],
    ['"reviewers": 3', '"reviewers": 0'],
    ['"reviewers": 3', '"requiredChecks": []', "appears twice"],
    ['"requiredChecks": ["test"', '"required_checks": ["test"', 'Did you mean "requiredChecks"'],
    ['"high": {', '"hihg": {', 'Did you mean "high"'],
    ['".oah/*.*"', '"!db/seeds/**"'],
    ['".oah/*.*"', '""'],
    ['"when": ["src/cli/**"]', '"when": "src/cli/**"'],
    [', "require": ["docs/cli/**"]', "", "require is missing"],
    ['"low": ["**"],', '"low": ["**",],', "not valid JSON"],
    ['"low": ["**"],', "// all the rest", "not valid JSON"],
    ['["login"]', "['login']", "not valid JSON"],
    ['"docs/cli/**"]}]}', '"docs/cli/**"]}', "not valid JSON"],
  ];
  for (const [right, wrong, ending = ""] of faults) {
    const message = new RegExp(`^\\.oah/policy\\.json:${lineWith(POLICY, right)}: .*${ending}`);
    for (const text of [POLICY, AS_SAVED.CRLF(POLICY)]) {
      await refuses(() => parsePolicy(text.replace(right, wrong)), "OAH_POLICY_INVALID", message, wrong);
    }
  }
  for (const text of ["", "null", "[]", "3", "[".repeat(20_000) + "]".repeat(20_000)]) {
    await refuses(() => parsePolicy(text), "OAH_POLICY_INVALID", /json:1: /);
  }
  await refuses(() => parsePolicy('{\n"version":\nx}'), "OAH_POLICY_INVALID", /json:3: /);
});

Deno.test("a damaged policy or an odd glob is applied, or refused with a code and a line", async () => {
  const apply = async (read) => {
    const refusal = await refusalOf(() => demandsOf(read(), ["db/a.sql"]));
    if (refusal) assert.match(refusal.message, /^\.oah\/policy\.json:[1-9]\d*: /);
  };
  const words = [...'{}[]",:\\', "null", '"__proto__"', '"high"'];
  await forAll(300, damaged(POLICY, words), (text) => apply(() => parsePolicy(text)));
  await forAll(200, textFrom([..."*?[](){}/\\!+@.,|^$"], 6), (glob) => apply(() => tierOf(glob)));
});

Deno.test("a policy holds 10,000 globs, however they are spread", async () => {
  const holding = (docs) => () =>
    parsePolicy(JSON.stringify({
      version: 1,
      riskTierRules: { low: Array(5000).fill("a") },
      docsDriftRules: [{ when: ["b"], require: Array(docs).fill("c") }],
    }));
  assert.equal(await refusalOf(holding(4999)), null);
  assert.equal((await refusalOf(holding(5000))).code, "OAH_POLICY_INVALID");
});
