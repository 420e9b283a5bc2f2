import assert from "node:assert/strict";
import { counted, takeRuns } from "../support/ledgers.ts";
import { APPROVES, BUILDS, exists, makeWorld, PLAN, plans } from "../support/world.ts";

const checking = (check, expect = null) => plans({ gates: [{ ...PLAN.gates[0], check, expect }] });
const corrections = (world) => world.calls.filter((stage) => stage === "correction").length;

Deno.test("false success: a gate that is green on the base sends the planner back for a better one", async () => {
  await using world = makeWorld().script({
    plan: [checking("test -f README.md"), checking(counted("better", "sh src/hi.sh Ada"), "Ada")],
  });
  (await world.oah("run", "greet", "--task", "t")).refused("OAH_INTENT_NOT_ACCEPTED");
  const { stderr } = (await world.oah("answer", "yes")).refused("OAH_GATES_UNAPPROVED");
  assert.deepEqual(world.calls, ["plan", "plan"]);
  assert.match(world.brief("plan", 2), /test -f README\.md[^]*G1 already passed/);
  assert.match(stderr, /\$ echo better[^]*already green on the base/);
  assert.deepEqual(takeRuns(world), [], "the new check waits for its own approval");
});

Deno.test("false success: the planner is asked once, and a gate still green is shown before and after", async () => {
  const green = checking("test -f README.md");
  await using world = makeWorld().script({ plan: [green, green], initial: [BUILDS], review: [APPROVES] });
  (await world.oah("run", "greet", "--task", "t")).refused("OAH_INTENT_NOT_ACCEPTED");
  const asked = (await world.oah("answer", "yes")).refused("OAH_GATES_ALREADY_GREEN");
  assert.match(asked.stderr, /Already green on the base[^]*\$ test -f README\.md/);
  (await world.oah("resume", "--yes")).refused("OAH_GATES_ALREADY_GREEN");

  assert.match(
    (await world.oah("answer", "yes")).ok().stdout,
    /behaviour kept +AC1: [^]*OAH_READY: t is checked and reviewed/,
  );
  assert.deepEqual(world.calls, ["plan", "plan", "initial", "review"]);
});

Deno.test("a loop that will not stop: three failures of one gate in a row wait for a decision", async () => {
  const attempt = (n) => `echo 'echo attempt ${n}' >src/hi.sh`;
  await using world = makeWorld().script({
    plan: [checking(counted("G1", "sh src/hi.sh Ada"), "Hello, Ada!")],
    initial: [attempt(1)],
    // A correction that changes nothing counts too.
    correction: [attempt(2), "true", attempt(3), attempt(4)],
    review: [APPROVES],
  });
  const { stderr } = (await world.run()).refused("OAH_GATES_UNMET");
  assert.match(stderr, /G1 failed 3 times in a row[^]*attempt 2[^]*answer t retry[^]*amend[^]*waive/);
  assert.equal(takeRuns(world).length, 1 + 3, "once on the base, then three times");

  (await world.oah("resume", "--yes")).refused("OAH_GATES_UNMET");
  assert.deepEqual([corrections(world), takeRuns(world)], [2, []], "resuming is no decision");
  (await world.oah("answer", "retry")).refused("OAH_GATES_UNMET");
  assert.equal(corrections(world), 4, "a retry is as finite as the first try");

  const { stdout } = (await world.oah("answer", "waive", "Ada will do it by hand")).ok();
  assert.match(stdout, /waived +G1: .*Ada will do it by hand/);
});

Deno.test("in oah's worktree, what checks leave is deleted and voids nothing, and a rewrite fails the gate", async () => {
  const litters = "mkdir -p 'cov é' && date >'cov é/a b.txt' && date >src/hi.log";
  const formats = "if grep -q untidy src/hi.sh; then echo formatted >>README.md; fi";
  await using world = makeWorld({ standing: counted("S1", `${litters}; ${formats}`) }).script({
    plan: [checking(counted("G1", `${litters}; sh src/hi.sh Ada`), "Ada")],
    initial: [`${BUILDS}; echo '# untidy' >>src/hi.sh`],
    // A worker that runs the suite leaves the same files.
    correction: [`${BUILDS}; ${litters}`],
    review: [APPROVES, APPROVES],
  });
  const { json } = (await world.run("--json")).ok();
  assert.match(world.brief("correction"), /rewrote tracked files: README\.md/);
  assert.equal(takeRuns(world).filter((mark) => mark === "S1").length, 3);
  assert.equal(world.sh("git rev-list --count main..oah/t"), "1", "the commit that failed was amended");
  assert.equal(world.sh("git diff --name-only main oah/t -- . ':!.oah' ':!docs/wiki'"), "src/hi.sh");
  assert.equal(world.sh("git status --porcelain --ignored", json.worktree), "!! .oah/tasks/");
  assert.ok(!exists(`${json.worktree}/cov é`));
});
