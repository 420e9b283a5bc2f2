import assert from "node:assert/strict";
import * as fc from "fast-check";
import { STAGES, TIERS } from "../../src/platform/config.ts";
import { judge, scoreOf } from "../../src/routing/score.ts";
import { axesFrom } from "../../src/routing/signs.ts";
import { AXES } from "../../src/task/axes.ts";
import { statedIn } from "../../src/task/packet.ts";
import { blankPacket } from "../../src/task/plan.ts";
import { AS_SAVED, forAll, lineWith, refuses } from "../support/unit.ts";

const NO_JEV = { rerank: "unused(not-enabled)" };
const many = (n) => Array.from({ length: n }, (_, index) => `src/f${index}.js`);

function judged({ asked, retry, opinion = NO_JEV, ...changes }) {
  const policy = { tiers: [], reviewers: 1 };
  const signs = {
    stage: "initial",
    request: "",
    scope: ["src"],
    changed: [],
    dependents: 0,
    policy,
    stated: {},
    ...changes,
  };
  return judge({ ...signs, ...axesFrom(signs), asked, retry, opinion });
}

Deno.test("the tier is the highest that the sum or any one axis asks for", () => {
  const cases = {
    "quick low low normal": "1 low",
    "docs low medium low": "2 low",
    "docs medium low normal": "2 medium",
    "research low low normal": "1 medium",
    "quick low xhigh normal": "4 high",
    "quick low low high": "3 high",
    "migration low low normal": "3 high",
    "adversarial-review medium medium normal": "5 medium",
    "implementation high high high": "8 max",
    "quick max low normal": "4 max",
    "quick low low critical": "5 max",
  };
  for (const [axes, expected] of Object.entries(cases)) {
    const [kind, intensity, reasoning, risk] = axes.split(" ");
    const { sum, tier } = scoreOf({ kind, intensity, reasoning, risk });
    assert.equal(`${sum} ${tier}`, expected, axes);
  }
});

Deno.test("scope, changes, fan-out, risk paths, the policy and the request each count, and are named", () => {
  const cases = [
    [{}, "medium", /1 path in scope/],
    [{ scope: ["docs", "README.md"], changed: [".oah/tasks/auth/PACKET.md"] }, "low", /documents only/],
    [{ scope: ["docs"], stage: "review" }, "medium", /kind review/],
    [{ scope: many(13) }, "high", /13 paths in scope/],
    [{ scope: ["."] }, "high", /whole repository/],
    [{ changed: many(40) }, "high", /40 files changed/],
    [{ dependents: 50 }, "high", /50 files elsewhere depend/],
    [{ changed: ["src/author.js", "src/sqlite.js"] }, "medium", /no risk path/],
    ...["src/userAuth.ts", "src/OAuthClient.ts", "db/Migrations/1.rb", "a.SQL", ".github/workflows/ci.yml"]
      .map((path) => [{ changed: [path] }, "high", /is a risk path/]),
    [{ policy: { tiers: ["low", "Critical"], reviewers: 1 } }, "max", /policy's tier Critical/],
    [{ policy: { tiers: ["money"], reviewers: 3 } }, "high", /3 reviewers/],
    [{ stage: "plan", scope: [], request: "add a --quiet flag" }, "medium", /kind packet/],
    [{ stage: "plan", scope: [], request: "Rewrite the parser" }, "high", /kind design.*rewrite/],
    [{ stage: "plan", scope: [], request: "word ".repeat(300) }, "high", /300 words/],
    [{ stage: "review", stated: { kind: "security" } }, "high", /stated to be security/],
  ];
  for (const [signs, tier, why] of cases) {
    const judgement = judged(signs);
    assert.equal(judgement.tier, tier, JSON.stringify(signs));
    assert.match(judgement.why.join("\n"), why);
  }
});

Deno.test("--tier outranks the packet, the packet Jev, and a confident Jev the rules", () => {
  const jev = (tier, counts) => ({ rerank: "used", answer: { tier, confidence: 0.5, counts } });
  const brief = (signs) => {
    const { tier, tierFrom, raisedBy } = judged(signs);
    return [tier, tierFrom, ...raisedBy].join(" ");
  };
  assert.equal(
    brief({ asked: "low", stated: { initial: "high" }, opinion: jev("max", true), retry: "max" }),
    "low flag",
  );
  assert.equal(brief({ stated: { initial: "low" }, opinion: jev("max", true) }), "low packet");
  assert.equal(brief({ opinion: jev("max", true) }), "max jev");
  assert.equal(brief({ opinion: jev("max", false) }), "medium rules");
  assert.equal(brief({ opinion: jev("low", true), scope: ["."] }), "medium jev");
  assert.equal(brief({ opinion: jev("low", true), scope: ["auth"] }), "high jev floor");
  assert.equal(brief({ retry: "high" }), "high rules retry");
});

Deno.test("property: nothing that is asked, stated or answered takes a call below its floor", () => {
  const maybe = (values) => fc.option(fc.constantFrom(...values), { nil: undefined });
  const stated = fc.record({
    ...Object.fromEntries(Object.entries(AXES).map(([axis, values]) => [axis, maybe(values)])),
    ...Object.fromEntries(["floor", ...STAGES].map((key) => [key, maybe(TIERS)])),
  });
  const places = { "README.md": 0, "src/a.js": 0, "src/auth/a.js": 2, "core.c": 3 };
  const answer = fc.record({
    tier: fc.constantFrom(...TIERS),
    confidence: fc.constant(1),
    counts: fc.boolean(),
  });
  const signs = fc.record({
    stage: fc.constantFrom(...STAGES),
    stated,
    asked: maybe(TIERS),
    retry: maybe(TIERS),
  });
  return forAll(600, signs, answer, fc.constantFrom(...Object.keys(places)), (signs, answer, path) => {
    const policy = { tiers: path === "core.c" ? ["critical"] : [], reviewers: 1 };
    const { tier, floor } = judged({ ...signs, scope: [path], policy, opinion: { rerank: "used", answer } });
    const least = Math.max(places[path], Number(signs.stage === "review"), TIERS.indexOf(signs.stated.floor));
    assert.ok(
      TIERS.indexOf(floor) >= least && TIERS.indexOf(tier) >= TIERS.indexOf(floor),
      `${tier} ${floor}`,
    );
  });
});

Deno.test("a packet's Plan section is read however it was saved, and a slip is refused at its line", async () => {
  const packet = (plan) => `${blankPacket("t", ["src"])}\n## Plan\n\n${plan}\n\n## Notes\n\n- risk: none\n`;
  for (const save of Object.values(AS_SAVED)) {
    const text = save(
      packet("First the parser.\n- review: read it twice\n- Kind: `Migration`\n* floor : high\ninitial: max"),
    );
    assert.deepEqual(statedIn(text, "t"), { kind: "migration", floor: "high", initial: "max" });
  }
  const slip = packet("- floor: hihg");
  await refuses(
    () => statedIn(slip, "t"),
    "OAH_PACKET_INVALID",
    new RegExp(`:${lineWith(slip, "hihg")}: floor is one of low`),
  );
  await refuses(() => statedIn(packet("- risk: high\n- risk: low"), "t"), "OAH_PACKET_INVALID", /twice/);
});
