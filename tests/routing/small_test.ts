import assert from "node:assert/strict";
import { isSmallDiff, isSmallRequest } from "../../src/routing/small.ts";
import { APPROVES, finding, makeWorld, plans, reviews, writes } from "../support/world.ts";

const SMALL = [
  "fix the typo in the README",
  "Fix typos in README.md and CONTRIBUTING.md",
  'Typo: "recieve" should be "receive"',
  "correct the spelling of `add` in the help text, please",
  "Bump version.",
  "bump the version to 1.4.2 and update the changelog",
  "Update lodash to 4.17.21",
  "README 오타 수정",
  "도움말의 오타를 고쳐 주세요".normalize("NFD"),
  "버전을 1.2.3으로 올려줘",
  "패치 버전 올리고 CHANGELOG 갱신해줘",
];
const NOT_SMALL = [
  "",
  "greet by name",
  "Add typo tolerance to the search",
  "suggest a command when the user makes a typo",
  "fix the typo and make the parser faster",
  "Fix the typo.\nThe export is slow on big files",
  "bump the timeout to 30 seconds",
  "upgrade React to 19",
  "Bump minimal Python version to 3.10",
  "update the version endpoint to return JSON",
  "fix all typos across the code",
  `fix the typo ${"x".repeat(300)}`,
  "검색에 오타 교정 기능 추가",
  "오타 고치고 로그인 화면도 새로 만들어줘",
  "버전 비교가 틀리는 버그 수정",
  "릴리스할 때 버전을 자동으로 올려줘",
];

Deno.test("a request is small only if it asks for a typo or a version bump and nothing more", () => {
  assert.deepEqual(SMALL.filter((request) => !isSmallRequest(request)), []);
  assert.deepEqual(NOT_SMALL.filter(isSmallRequest), []);
});

Deno.test("a diff is small only if it replaces a few lines of code", () => {
  const isSmall = (...files) =>
    isSmallDiff(files.map(([path, added, removed]) => ({ path, added, removed })));
  assert.ok(isSmall(["src/a.ts", 1, 1], ["tests/a_test.ts", 8, 0], ["CHANGELOG.md", 4, 0]));
  assert.ok(isSmall(["web/package.json", 1, 1], ["web/package-lock.json", 300, 200]));
  assert.ok(!isSmall(["package.json", 1, 1], ["web/package-lock.json", 300, 200]));
  assert.ok(!isSmall(["src/a.ts", 2, 1]));
  assert.ok(!isSmall(["src/a.ts", 6, 6]));
  assert.ok(!isSmall(["README.md", 31, 0]));
  assert.ok(!isSmall(["docs/logo.png", NaN, NaN]));
  assert.ok(!isSmall(["tests/a_test.ts", 0, 5]));
  assert.ok(!isSmall([".oah/GATES.md", 1, 1]));
  assert.ok(!isSmall(...[..."abcdefg"].map((name) => [`${name}.md`, 1, 1])));
});

const MENDED = 'echo "Hello!"\n';

/** Runs a task that mends a typo in `path`, and gives its world with each call's tier. */
async function typoWorld({ request = "fix the typo in the greeting", path = "src/hi.sh", ...more } = {}) {
  const { text = MENDED, files = {}, flags = [], turns = {}, isFirst = false } = more;
  const gates = [{ title: "It greets", check: `sh ${path}`, expect: "Hello!", covers: ["AC1"] }];
  const world = makeWorld({ config: isFirst ? null : "", files: { [path]: 'echo "Helo!"\n', ...files } })
    .script({
      plan: [plans({ scope: ["src"], gates })],
      initial: [writes(path, text)],
      review: [APPROVES],
      ...turns,
    });
  if (isFirst) world.write(".oah/config.toml", world.config());
  (await world.oah("run", request, "--task", "t", "--yes", ...flags)).ok();
  const lines = (await world.oah("models", "export")).ok().stdout.trim().split("\n");
  return Object.assign(world, { tiers: lines.map((line) => JSON.parse(line).tier).join(" ") });
}

Deno.test("a typo gets the lowest tier and shorter briefs at each stage", async () => {
  await using small = await typoWorld({ request: "인사말 오타 고쳐줘" });
  await using usual = await typoWorld({ request: "greet properly" });
  assert.deepEqual([small.tiers, usual.tiers], ["low low low", "medium medium medium"]);
  assert.match(small.brief("plan"), /This looks like a small change/);
  for (const stage of ["plan", "initial", "review"]) {
    assert.ok(small.brief(stage).length < 0.9 * usual.brief(stage).length, stage);
  }
});

Deno.test("the files of init do not make a first task large", async () => {
  await using world = await typoWorld({ isFirst: true });
  assert.equal(world.tiers, "low low low");
});

const policyOf = (tier) => ({
  ".oah/policy.json": JSON.stringify({
    version: 1,
    riskTierRules: { [tier]: ["src/**"] },
    mergePolicy: { [tier]: {} },
  }),
});
for (
  const [what, options, tiers] of [
    ["that turns out larger", { text: `trap '' INT\n${MENDED}` }, "low low medium"],
    ["that turns out to be in a risky path", { path: "src/auth.sh" }, "low low high"],
    ["in a policy's higher tier", { files: policyOf("core") }, "low medium medium"],
    ["under a floor", { flags: ["--floor", "medium"] }, "medium medium medium"],
    ["after a serious finding", {
      turns: { review: [reviews(finding()), APPROVES], correction: [writes("src/hi.sh", "echo Hello!\n")] },
    }, "low low low medium medium"],
  ]
) {
  Deno.test(`a typo ${what} is not reviewed cheaply`, async () => {
    await using world = await typoWorld(options);
    assert.equal(world.tiers, tiers);
  });
}
