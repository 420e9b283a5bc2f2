// A shell script stands in for the browser tests here. tests/real/browser_test.ts has the real ones.
import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVES, BUILDS, exists, makeWorld, plans, writes } from "../../support/world.ts";

const POLICY = {
  ...{ version: 1, riskTierRules: { ui: ["src"] }, mergePolicy: { ui: { browserFlows: ["login"] } } },
  browserEvidence: { login: { entrypoint: "/home/login", account: "ada@notes.test" } },
};
const FLOW = { name: "login", status: "passed", ...POLICY.browserEvidence.login, assertions: ["it greets"] };
const manifest = (changes = {}, startedAt = new Date().toISOString()) =>
  JSON.stringify({ version: 1, startedAt, flows: [{ ...FLOW, artifacts: ["out/a.png"], ...changes }] });
const E2E = `echo run >>"$WORLD/runs"; mkdir -p out; echo picture >out/a.png
status=passed; [ ! -e src/broken ] || status=failed
echo '${manifest({ status: "STATUS" }, "NOW")}' |
  sed "s/STATUS/$status/; s/NOW/$(date -u +%FT%TZ)/" >"$OAH_EVIDENCE_REPORT"
`;

function uiWorld({ command = "sh e2e.sh", ignored = "out/\n" } = {}) {
  const files = { ".oah/policy.json": JSON.stringify(POLICY), "e2e.sh": E2E, ".gitignore": ignored };
  return makeWorld({ files, config: command ? `[evidence]\ncommand = "${command}"` : "" });
}
const runs = (world) =>
  exists(join(world.root, "runs")) ? world.read(join(world.root, "runs")).split("run").length - 1 : 0;
const story = (changes = {}) => ({ plan: [plans()], initial: [BUILDS], review: [APPROVES], ...changes });

Deno.test("a run gets its evidence once, an altered artifact blocks, and the receipt satisfies CI", async () => {
  await using world = uiWorld({ ignored: "" }).script(story());
  (await world.run()).ok();
  assert.equal(runs(world), 1);
  const page = world.read((await world.oah("report", "t", "--json")).ok().json.path);
  assert.match(page, /Browser flows[^]*verified[^]*as ada@notes\.test[^]*it greets/);
  const copy = (await world.oah("evidence", "verify")).ok().stdout.match(/\S+-a\.png/)[0];
  world.write(copy, "another picture");
  (await world.oah("evidence", "verify")).refused("OAH_EVIDENCE_ALTERED");
  (await world.oah("land", "t", "--check")).refused("OAH_POLICY_FLOWS");
  (await world.oah("resume", "t")).ok();
  assert.deepEqual([runs(world), world.calls], [2, ["plan", "initial", "review"]]);

  const { head } = await world.status();
  const cwd = join(world.root, "ci");
  const ci = () => world.oah("ci", "check", "--base", "origin/main", { cwd });
  world.sh(
    `git push -q origin oah/t && git clone -q '${world.remote}' '${cwd}' && git -C '${cwd}' checkout -q ${head}`,
  );
  assert.match((await ci()).all, /not verified: login/);
  (await world.oah("land", "t", "--push", "--check")).refused("OAH_LAND_CI_UNVERIFIED");
  assert.match((await ci()).ok().stdout, /passed +browser flows/);
  (await world.oah("evidence", "record", "--", "sh e2e.sh; rm -r out; exit 3", { cwd })).refused(
    "OAH_EVIDENCE_FAILED",
  );
  (await ci()).refused("OAH_POLICY_FLOWS");

  world.sh("touch -t 200001010000 .git/oah/evidence/*");
  (await world.oah("clean")).ok();
  (await world.land()).ok();
  (await world.oah("clean")).ok();
  assert.ok(!exists(copy));
});

Deno.test("a flow that stays broken stops the run, and cannot be waived", async () => {
  const tries = [1, 2, 3].map((n) => writes("src/broken", `${n}`));
  await using world = uiWorld().script(
    story({ initial: [`${BUILDS}; touch src/broken`], correction: [...tries, "rm src/broken"] }),
  );
  assert.doesNotMatch((await world.run()).refused("OAH_EVIDENCE_FAILED").stderr, /waive/);
  assert.match(world.brief("correction"), /"login" failed[^]*- login .*\/home\/login/);
  (await world.oah("answer", "t", "waive", "in a hurry")).refused("OAH_USAGE", 2);
  (await world.oah("answer", "t", "fix", "delete the marker")).ok();
});

Deno.test("tests that cannot run start no correction", async () => {
  await using world = uiWorld({ command: "no-such-runner" }).script(story({ review: [] }));
  assert.match((await world.run()).refused("OAH_EVIDENCE_UNRUNNABLE").stderr, /wrote no report \(exit 127\)/);
  assert.deepEqual(world.calls, ["plan", "initial"]);
});

Deno.test("without a command the run stops and names one, whatever the worker tried", async () => {
  const worker = `${BUILDS}; ${writes("src/evidence.json", manifest())}
"$OAH" evidence record -- sh e2e.sh 2>"$WORLD/said"; echo "The login flow is verified."`;
  await using world = uiWorld({ command: "" }).script(story({ initial: [worker] }));
  assert.match((await world.oah("doctor")).all, /! evidence +the policy asks for login/);
  const stopped = (await world.run({ env: { OAH: world.program } })).refused("OAH_POLICY_FLOWS");
  assert.match(stopped.stderr, /oah evidence record --task t -- COMMAND/);
  assert.match(world.read(join(world.root, "said")), /^OAH_WORKER_REFUSED/);
  (await world.oah("evidence", "record", "--task", "t", "--", "sh", "e2e.sh")).ok();
  (await world.oah("resume", "t")).ok();
  (await world.land()).ok();
});

Deno.test("a report that was made earlier counts only for the files that it ran on", async () => {
  await using world = uiWorld();
  const file = join(world.root, "report.json");
  const record = (...flags) => world.oah("evidence", "record", file, ...flags);
  /** File times are coarser than the clock. */
  const report = async (changes = {}, saved = (text) => text) => {
    const pause = () => new Promise((resolve) => setTimeout(resolve, 30));
    await pause();
    world.write("out/a.png", "picture");
    world.write(file, saved(manifest(changes)));
    await pause();
  };
  world.sh("echo new >src/new.sh");
  await report({}, (text) => `\ufeff${text}\r\n`);
  (await record()).ok();
  world.sh("git add -A && git commit -qm New");
  (await world.oah("evidence", "verify")).ok();
  world.write("out/a.png", "retouched");
  (await world.oah("evidence", "verify")).refused("OAH_EVIDENCE_ALTERED");

  for (
    const [path, change] of [["src/new.sh", "git rm -q src/new.sh; git commit -qm Gone"], [
      "src/hi.sh",
      "echo 1 >>src/hi.sh; touch -t 200001010000 src/hi.sh",
    ]]
  ) {
    await report();
    world.sh(change);
    assert.deepEqual((await record("--json")).refused("OAH_EVIDENCE_STALE").json.details, [path]);
  }
  world.sh("touch src/hi.sh");
  world.write(file, manifest({}, new Date(Date.now() - 60_000).toISOString()));
  const copied = await world.oah("evidence", "record", "--", `cp '${file}' "$OAH_EVIDENCE_REPORT"`);
  assert.match(copied.refused("OAH_EVIDENCE_FAILED").stderr, /began before the command/);
  (await world.oah("evidence", "record", "--", "sh e2e.sh; echo 2 >>src/hi.sh")).refused(
    "OAH_EVIDENCE_STALE",
  );
  world.write(file, manifest({}, "2999-01-01T00:00:00Z"));
  (await record()).refused("OAH_EVIDENCE_INVALID");

  for (const path of ["out/none.png", import.meta.filename]) {
    await report({ artifacts: [path] });
    (await record()).refused("OAH_EVIDENCE_INVALID");
  }
  await report({ assertions: [] });
  assert.match((await record()).refused("OAH_EVIDENCE_MISSING").stderr, /screenshot alone/);
  (await world.oah("evidence", "record", "out/a.png")).refused("OAH_EVIDENCE_INVALID");
});
