import assert from "node:assert/strict";
import { join } from "node:path";
import { planOf, RIGHT, scripted, shop, SUITE } from "../proof/support.ts";
import { assertBlocked, linesIn, program, readyTask } from "../support/landing.ts";
import {
  blocking,
  cloneAs,
  job,
  publish,
  pullRequestJob,
  pushByHand,
  receiptsOn,
} from "../support/receipts.ts";
import { APPROVES, BUILDS, exists, makeWorld, PLAN, plans, writes } from "../support/world.ts";

const POLICY = ".oah/policy.json";
const policy = (high, rest = {}) =>
  JSON.stringify({
    version: 1,
    riskTierRules: { high: ["src/**", ".oah/*.*"], low: ["**"] },
    mergePolicy: { high, low: { requiredChecks: [] } },
    ...rest,
  });
const TOKEN = ["shpat", "0123456789abcdef".repeat(2)].join("_");
const check = (world, where, ...flags) => world.oah("ci", "check", "--json", ...flags, where);

Deno.test("a pull request's shallow checkout is judged by the receipt for exactly its head", async () => {
  const files = { [POLICY]: policy({ reviewers: 1 }), ".gitignore": "made\n" };
  await using world = await readyTask({
    files,
    standing: 'test -e made && test -z "$GITHUB_OUTPUT" && echo "only in $PWD"',
    config: '[worktree]\nsetup = ["touch made"]',
  });
  const head = await publish(world);
  const [receipt] = receiptsOn(world, head);
  assert.deepEqual(receipt.gates.map(({ id, state }) => `${id} ${state}`), ["G1 met", "standing:S1 met"]);
  assert.doesNotMatch(JSON.stringify(receipt), new RegExp(`${world.root}|only in`));
  assert.doesNotMatch(JSON.stringify({ ...receipt, paperwork: null }), /Hello, Ada|sh src\/hi/);

  const pull = pullRequestJob(world, head);
  const passed = (await world.oah("ci", "check", "--gates", pull)).ok();
  assert.match(passed.stdout, /^passed +gates +2 met, run here$/m);
  assert.match(passed.stdout, /^passed +proof +proven: AC1, tried here$/m);
  assert.match(passed.stdout, /^passed +reviewers /m);
  assert.match(
    world.read(pull.env.GITHUB_STEP_SUMMARY),
    /^\| receipt \| passed \| for exactly \w+, by Tester \|$/m,
  );
  assert.match(
    world.read(pull.env.GITHUB_OUTPUT),
    new RegExp(`^head=${head}\ntiers=\\["high","low"\\]$`, "m"),
  );
  assert.equal(world.sh("git status --porcelain --ignored; git worktree list | wc -l", pull.cwd), "1");
  assert.ok(!exists(join(pull.cwd, ".git/oah/state.db")));

  // A note that is copied along, as a rebase can do, says nothing about the new commit.
  const next = pushByHand(world, "oah/t", { "src/hi.sh": "echo Bye\n" });
  world.sh(`git notes --ref=oah copy ${head} ${next}`, world.remote);
  const stale = await check(world, pullRequestJob(world, next));
  stale.refused("OAH_RECEIPT_MISSING");
  assert.deepEqual(blocking(stale), ["receipt", "reviewers"]);
  assert.deepEqual(stale.json.ignored_receipts, ["it is about another commit"]);
  assert.match(stale.stderr, /^::error title=oah%3A receipt::.*%0ANext: oah resume t, then: oah pr t$/m);

  // A receipt is only a statement. One that is made up passes, until the gates are run.
  const forged = JSON.stringify(receipt).replaceAll(head, next);
  world.sh(
    `git notes --ref=oah add -f -F '${world.write(join(world.root, "forged"), forged)}' ${next}`,
    world.remote,
  );
  (await check(world, pull, "--head", next)).ok();
  const rerun = await check(world, pull, "--head", next, "--gates");
  rerun.refused("OAH_LAND_GATES_UNMET");
  assert.deepEqual(rerun.json.gates.map(({ id, state }) => `${id} ${state}`), [
    "standing:S1 met",
    "G1 failed",
  ]);

  // A merge queue's commit has no receipt, and needs none.
  const merged = world.sh("git rev-parse HEAD", pull.cwd);
  const queue = job(world, pull.cwd, "merge_group", {
    merge_group: { base_sha: world.remoteHead, head_sha: merged },
  });
  const queued = linesIn((await check(world, queue, "--gates")).ok());
  assert.deepEqual([queued.receipt.state, queued.gates.state], ["skipped", "passed"]);
});

Deno.test("a change made without oah needs what its tier asks for, and no more", async () => {
  const docsDriftRules = [{ when: ["api/**"], require: ["docs/api.md"] }];
  const high = { reviewers: 2, browserFlows: ["login"], requiredChecks: ["test", "e2e"] };
  await using world = makeWorld({ files: { [POLICY]: policy(high, { docsDriftRules }) }, standing: "true" });
  const low = pushByHand(world, "low", { "README.md": "# Hello\n" }, "main");
  const risky = pushByHand(world, "risky", { "src/hi.sh": "true\n", "api/a.txt": "a\n" }, "main");
  const broken = pushByHand(world, "broken", { ".oah/GATES.md": "- [ ] S1: x\n  CHEK: true\n" }, "main");
  const clone = cloneAs(world, "Grace");

  const plain = linesIn((await check(world, clone, "--head", low)).ok());
  assert.deepEqual([plain.receipt.state, plain.gates.state], ["skipped", "skipped"]);
  const refused = await check(world, clone, "--head", risky);
  assert.deepEqual(blocking(refused), ["docs", "reviewers", "browser flows"]);
  assert.deepEqual(refused.json.required_checks, ["test", "e2e"]);
  assert.match(refused.json.next, /^Update docs\/api\.md.*\noah packet new NAME/);
  (await check(world, clone, "--head", broken)).refused("OAH_GATES_INVALID");

  // The pull request that brings the first policy is not judged by it.
  world.sh("git rm -qr .oah && git commit -qm Before && git tag before && git revert --no-edit HEAD");
  assert.deepEqual((await world.oah("ci", "check", "--json", "--base", "before")).ok().json.tiers, []);

  (await check(world, clone, "--head", "f".repeat(40))).refused("OAH_CI_HISTORY_MISSING", 69);
  (await check(world, clone, "--base=--upload-pack=x")).refused("OAH_BASE_INVALID");
  (await check(world, job(world, clone.cwd, "schedule", {}))).refused("OAH_CI_EVENT_INVALID", 2);
  const pull = { pull_request: { base: { sha: world.remoteHead }, head: { sha: low } } };
  (await check(world, job(world, clone.cwd, "pull_request_target", pull), "--gates")).refused("OAH_USAGE", 2);
});

Deno.test("work that was committed before its task is ready after the steps that CI names", async () => {
  await using world = makeWorld().script({ review: [APPROVES] });
  world.sh(`git switch -qc work && ${BUILDS} && git commit -qam Greet`);
  const plan = world.write(join(world.root, "plan.json"), JSON.stringify(PLAN));
  (await world.oah("packet", "new", "t", "--from", plan)).ok();
  for (const step of ["intent accept", "start", "gates check --approve", "review", "finish"]) {
    (await world.oah(...step.split(" "))).ok();
  }
  const { stdout } = (await world.oah("resume", "t")).ok();
  assert.match(stdout, /proven +AC1: .*G1 fails without the change[^]*^OAH_READY/m);
  assert.deepEqual(world.calls, ["review"]);
});

const STRICT = {
  files: { [POLICY]: policy({}, { docsDriftRules: [{ when: ["src/**"], require: ["docs/hi.md"] }] }) },
  standing: "! test -e src/debug",
};
const WEAKENED = {
  [POLICY]: '{"version": 1}\n',
  ".oah/GATES.md": "- [ ] S1: The suite passes\n  CHECK: true\n",
  ".secretlintignore": "src\n",
  ".gitleaks.toml": "[allowlist]\npaths = ['''src''']\n",
};
const SMUGGLED = { "src/debug": "on\n", "src/key.txt": `${TOKEN}\n` };

Deno.test("a branch that weakens the policy, the standing gates and the scanner does not get past CI", async () => {
  await using world = makeWorld(STRICT);
  const before = pushByHand(world, "weak", WEAKENED, "main");
  const head = pushByHand(world, "weak", SMUGGLED);
  const pull = pullRequestJob(world, head);
  const result = await check(world, pull, "--gates");
  assert.deepEqual(blocking(result), ["docs", "gates", "secret scan"]);
  assert.match(result.stderr, /^::error title=oah%3A secret scan,file=src\/key\.txt,line=1::/m);
  assert.match(result.stderr, /^::warning title=oah%3A rules,file=\.oah\/policy\.json::/m);
  assert.ok(!(result.all + world.read(pull.env.GITHUB_STEP_SUMMARY)).includes(TOKEN));

  // From here on the scanner is a stand-in for gitleaks.
  program(
    world,
    join(world.bin, "gitleaks"),
    `exec node "${join(import.meta.dirname, "../support/gitleaks_stand_in.mjs")}" "$@"`,
  );
  // Nor by a second push, whose event names the weakened commit as the one before.
  const pushed = { ref: "refs/heads/weak", before, after: head, repository: { default_branch: "main" } };
  const again = await check(world, job(world, pull.cwd, "push", pushed), "--gates");
  assert.deepEqual(blocking(again), ["docs", "gates", "secret scan"]);
  assert.match(linesIn(again)["secret scan"].note, /^gitleaks found 1 /);
  // It is the base's rules that stop it: under its own it would pass.
  (await check(world, pull, "--base", before, "--gates")).ok();
});

Deno.test("nor does it get past local landing, even where the user keeps those files", async () => {
  const edits = Object.entries({ ...WEAKENED, ...SMUGGLED }).map(([path, text]) => writes(path, text));
  await using world = makeWorld(STRICT).script({
    plan: [plans({ scope: ["src", ".secretlintignore", ".gitleaks.toml"] })],
    initial: [[BUILDS, ...edits].join("\n")],
    correction: ["true", "true"],
  });
  (await world.run()).refused("OAH_PROTECTED_CHANGED");
  const kept = await world.oah("answer", "keep");
  assert.match(kept.all, /standing:S1.*failed/);
  assert.ok(!world.calls.includes("review"));
  const { head } = await world.status();
  const all = ["lease", "review", "gates", "required checks", "secret scan"];
  await assertBlocked(world, head, "OAH_LAND_LEASE_OPEN", all);
});

Deno.test("a branch's titles and output become no workflow command, output or markup", async () => {
  const title = "##[error]x <img src=x> [a](https://example.com) | 100%0A";
  const command = "echo '::add-mask::x'; echo '##[warning]y'; printf 'a\\r::notice::z\\n'; false";
  await using world = makeWorld({
    files: { [POLICY]: policy({ requiredChecks: ["a\nhead=0"] }) },
    commitsPackets: true,
  });
  const head = pushByHand(world, "odd", {
    ".oah/tasks/t/GATES.md": `- [ ] G1: ${title}\n  CHECK: ${command}\n`,
    ".oah/tasks/t/PACKET.md": await packetOf(world, title),
    "src/a\n::error::b,c": `${TOKEN}\n`,
  }, "main");
  const pull = pullRequestJob(world, head);
  const result = (await world.oah("ci", "check", "--gates", pull)).refused("OAH_RECEIPT_MISSING");
  const lines = result.all.split(/[\r\n]/);
  const own = lines.filter((line) =>
    /^::error title=oah%3A (receipt|gates|secret scan)(,file=[^:,]+,line=1)?::/.test(line)
  );
  assert.equal(own.length, 3, result.all);
  assert.match(own[1], /100%250A.*::add-mask::x/);
  assert.deepEqual(lines.filter((line) => !own.includes(line) && /^\s*::|##\[/.test(line)), []);
  const summary = world.read(pull.env.GITHUB_STEP_SUMMARY);
  assert.match(summary, /img src=x/);
  assert.doesNotMatch(summary, /(?<!\\)[<[]|https:\/\//);
  const outputs = world.read(pull.env.GITHUB_OUTPUT).trim().split("\n").map((line) => line.split("=")[0]);
  assert.deepEqual(outputs, ["base", "head", "tiers", "required-checks"]);
});

async function packetOf(world, title) {
  const plan = world.write(join(world.root, "plan.json"), JSON.stringify({ ...PLAN, title }));
  (await world.oah("packet", "new", "t", "--from", plan)).ok();
  return world.read(".oah/tasks/t/PACKET.md");
}

Deno.test("waivers and attestations reach CI, and a standing gate that the base adds later is owed", async () => {
  const gates = [...PLAN.gates, { title: "It looks right", check: null, expect: null, covers: [] }];
  await using world = makeWorld({ standing: "false" })
    .script({ plan: [plans({ gates })], initial: [BUILDS], review: [APPROVES] });
  (await world.run()).refused("OAH_BASE_RED");
  (await world.oah("answer", "waive", `broken since ${world.repo}/src/hi.sh moved`)).refused(
    "OAH_GATES_MANUAL",
  );
  (await world.oah("answer", "attest", `saw it in ${world.env.HOME}/shot.png`)).ok();
  const head = await publish(world);
  const result = (await check(world, pullRequestJob(world, head), "--gates")).ok();
  assert.deepEqual(result.json.gates.map(({ state, remark }) => [state, remark]), [
    ["waived", "broken since src/hi.sh moved"],
    ["met", ""],
    ["attested", "saw it in [path]"],
  ]);
  assert.match(result.stderr, /^::warning title=oah%3A gates::standing:S1 was waived: /m);

  world.pushAsTeammate({ ".oah/GATES.md": "- [ ] S1: The suite passes\n  CHECK: true\n" });
  const pull = pullRequestJob(world, head);
  assert.match((await check(world, pull)).refused("OAH_LAND_GATES_UNMET").json.next, /oah sync t/);
  (await check(world, pull, "--gates")).ok();
});

Deno.test("a receipt that calls a hollow proof proven passes only until the gates are run", async () => {
  await using world = scripted(shop(), planOf(SUITE), { "src/price.js": RIGHT }, { corrections: ["true"] });
  (await world.run()).refused("OAH_PROOF_HOLLOW");
  (await world.oah("answer", "waive", "no time")).ok();
  const head = await publish(world);
  const pull = pullRequestJob(world, head);
  assert.match((await world.oah("ci", "check", "--gates", pull)).ok().stdout, /not shown +AC1: .*no time/);

  const forged = JSON.stringify(receiptsOn(world, head)[0]).replace('"not shown"', '"proven"');
  world.sh(
    `git notes --ref=oah add -f -F '${world.write(join(world.root, "forged"), forged)}' ${head}`,
    world.remote,
  );
  assert.match((await world.oah("ci", "check", pull)).ok().stdout, /proven: AC1, as the receipt states/);
  (await check(world, pull, "--gates")).refused("OAH_PROOF_HOLLOW");
});
