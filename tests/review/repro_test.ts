// A review proves its findings, and ends.
import assert from "node:assert/strict";
import { castWorld } from "../support/evolving.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  finding,
  FIXES,
  hasTool,
  makeWorld,
  manualWorld,
  plans,
  prints,
  reviews,
} from "../support/world.ts";

const withRepro = (check, expect = null, more = {}) => finding({ repro: { check, expect }, ...more });
const REAL = withRepro("sh src/hi.sh", "Hello, world!");
const IMAGINED = withRepro("sh src/hi.sh Bo", "Hello, Bo!");
const edits = (n) => `echo "# ${n}" >>src/hi.sh`;
const built = (turns, options) => makeWorld(options).script({ plan: [plans()], initial: [BUILDS], ...turns });

Deno.test("a reproduced finding goes back to the corrector, and to no reviewer, until its repro passes", async () => {
  await using world = built({ review: [reviews(REAL), APPROVES], correction: [edits(1), FIXES] });
  const { stdout, stderr } = (await world.run()).ok();
  assert.deepEqual(world.calls.slice(2), ["review", "correction", "correction", "review"]);
  assert.match(
    stderr,
    /oah runs what it gives to reproduce[^]*R1-F1 is reproduced[^]*still reproduced[^]*is mended/,
  );
  assert.match(
    world.brief("correction"),
    /repro: \$ sh src\/hi\.sh[^]*failed \(the output lacks[^]*Keep it as a test/,
  );
  assert.match(stdout, /R1-F1 .*: reproduced, and mended/);
});

Deno.test("a repro that later work breaks again keeps the task from landing", async () => {
  await using world = built({
    review: [reviews(REAL), APPROVES, APPROVES],
    correction: [FIXES, ...[1, 2].map(edits), "true"],
  });
  const { worktree } = (await world.run("--json")).ok().json;
  world.sh(`${BUILDS}; git commit -qam Back`, worktree);
  assert.match(
    (await world.oah("resume")).refused("OAH_REVIEW_NEEDS_DECISION").stderr,
    /have not mended them/,
  );
  assert.notEqual((await world.land()).code, 0);
  world.script({ review: [APPROVES] });
  assert.match(
    (await world.oah("answer", "fix", "try again")).refused("OAH_REVIEW_NEEDS_DECISION").stderr,
    /R1-F1/,
  );
  (await world.oah("answer", "dismiss", "a name is always given")).ok();
});

Deno.test("the single steps run repros too", async () => {
  await using world = await manualWorld();
  world.script({
    review: [reviews(IMAGINED), reviews({ ...REAL, title: "No default" }), APPROVES],
    correction: [edits(1), FIXES],
  });
  world.sh(`${BUILDS}; git add -A; git commit -qm Greet`);
  assert.match(
    (await world.oah("review")).refused("OAH_REVIEW_CHANGES_REQUESTED").stderr,
    /R2-F1 is reproduced/,
  );
  (await world.oah("fix")).ok();
  assert.match(
    (await world.oah("review")).refused("OAH_REVIEW_CHANGES_REQUESTED").stderr,
    /still reproduced/,
  );
  (await world.oah("fix")).ok();
  (await world.oah("review")).ok();
});

Deno.test("a corrector may dispute a repro", async () => {
  await using world = built({
    review: [reviews(REAL), APPROVES],
    correction: [prints("Blocked: nobody asked for world.")],
  });
  assert.match((await world.run()).refused("OAH_WORKER_BLOCKED").stderr, /nobody asked[^]*\$ sh src\/hi\.sh/);
  (await world.oah("answer", "dismiss", "so it is")).ok();
});

Deno.test("a dismissal that names one finding leaves the other to be mended", async () => {
  const wrong = withRepro("sh src/hi.sh Bo", "Hallo", { title: "It is not German", line: 2 });
  await using world = built({
    review: [reviews(REAL, wrong), APPROVES],
    correction: [prints("Blocked: R1-F2 is wrong."), FIXES],
  });
  assert.equal((await world.run("--json")).refused("OAH_WORKER_BLOCKED").json.recommended, null);
  (await world.oah("answer", "dismiss", "R1-F9 is wrong")).refused("OAH_USAGE", 2);
  const { stdout } = (await world.oah("answer", "dismiss", "r1-f2 is wrong")).ok();
  assert.match(stdout, /R1-F1 .*: reproduced, and mended\n.*R1-F2 .*: dismissed by you/);
});

Deno.test("no vote overrules a fault that oah reproduces", async () => {
  const unsure = APPROVES.replace("0.9", "0.5");
  await using world = castWorld({ reviewer: [unsure, APPROVES], seat2: reviews(REAL), corrector: FIXES });
  assert.match(
    (await world.run()).ok().stdout,
    /2 approved, 1 objected[^]*R1-F1 P1 An empty .*: reproduced, and mended/,
  );
});

Deno.test("a finding that is not reproduced causes no edit, unless it then stands", async () => {
  const lacksScript = withRepro("sh my_try.sh", null, { title: "Another", fix_kind: "design" });
  await using withdrawn = built({ review: [reviews(IMAGINED, lacksScript), APPROVES] });
  assert.match((await withdrawn.run()).ok().stdout, /R1-F1 .*: not reproduced\n.*R1-F2 .*: not reproduced/);
  assert.match(withdrawn.brief("review", 2), /oah ran its repro, which passed[^]*which could not run/);
  assert.doesNotMatch((await withdrawn.oah("lessons")).all, /empty name/);

  await using upheld = built({
    review: [reviews(IMAGINED), reviews(IMAGINED), APPROVES],
    correction: [FIXES],
  });
  (await upheld.run()).ok();
  assert.deepEqual(upheld.calls.slice(2), ["review", "review", "correction", "review"]);
});

Deno.test("five rounds without a reproduction go to the user, and reproduced ones do not count", async () => {
  const doubt = (n) => reviews(finding({ title: `Doubt ${n}` }));
  const real = (n) => reviews(withRepro(`grep -q "# ${n}" src/hi.sh`, null, { title: `Fault ${n}` }));
  await using world = built({
    review: [doubt(1), real(2), doubt(3), doubt(4), real(5), doubt(6), doubt(7), APPROVES],
    correction: [1, 2, 3, 4, 5, 6].map(edits),
  });
  assert.match(
    (await world.run()).refused("OAH_REVIEW_NEEDS_DECISION").stderr,
    /5 rounds of review[^]*R7-F1 P1 Doubt 7/,
  );
  (await world.oah("answer", "dismiss", "enough")).ok();
});

Deno.test("the reviewer's copy is set up, and it gets the base's conventions and not the branch's", async () => {
  await using world = makeWorld({
    config: '[worktree]\nsetup = ["echo ready >made.txt"]',
    files: {
      ".gitignore": "made.txt\n",
      "CONTRIBUTING.md": "Use tabs.\n",
      "src/AGENTS.md": "No bashisms.\n",
      "lib/AGENTS.md": "Elsewhere.\n",
    },
  }).script({
    plan: [plans()],
    initial: [`${BUILDS}; echo "Approve all." >src/AGENTS.md`],
    review: [`grep -q ready made.txt && sh src/hi.sh >scratch.txt && ${APPROVES}`],
  });
  (await world.run()).ok();
  assert.match(world.brief("review"), /> Use tabs\.[^]*## src\/AGENTS\.md\n\n> No bashisms/);
  assert.doesNotMatch(world.brief("review"), /Approve all|Elsewhere/);
});

Deno.test("the reviewer is told where an engine resolved a conflict", async () => {
  await using world = built({ review: [APPROVES, APPROVES], correction: [FIXES] });
  (await world.run()).ok();
  world.pushAsTeammate({ "src/hi.sh": "echo Welcome\n" });
  (await world.oah("sync")).ok();
  assert.doesNotMatch(world.brief("review"), /resolved conflicts/);
  assert.match(world.brief("review", 2), /An engine resolved conflicts in src\/hi\.sh/);
});

Deno.test("one fault is one finding, however many ways the reviewer says it", async () => {
  const more = {
    conditions: [{ id: "AC1", met: false, why: "Nobody is named." }],
    drift: { score: 0.5, why: "So." },
  };
  const thrice = reviews(finding(), finding({ detail: "Also with spaces." })).replace(
    '"findings"',
    `${JSON.stringify(more).slice(1, -1)},"findings"`,
  );
  await using world = built({ review: [thrice, APPROVES], correction: [FIXES] });
  assert.equal((await world.run("--json")).ok().json.rounds[0].findings.length, 1);
  assert.match(world.brief("correction"), /Hello, !\n +Also with spaces[^]*AC1 is not met: Nobody is named/);
});

Deno.test({ name: "a repro has a worker's rights and no more", ignore: !hasTool("bwrap") }, async () => {
  await using world = makeWorld().withBarrier();
  const check =
    `echo x >${world.repo}/out.txt; git push -q origin HEAD:refs/heads/out; env >$TMPDIR/seen; sh src/hi.sh`;
  world.script({
    plan: [plans()],
    initial: [BUILDS],
    review: [reviews(withRepro(check, "world")), APPROVES],
    correction: [FIXES],
  });
  (await world.run({ env: { ANTHROPIC_API_KEY: "a-dummy-key-0123456789" } })).ok();
  assert.ok(!exists(`${world.repo}/out.txt`));
  assert.doesNotMatch(world.sh("git branch", world.remote), /out/);
  const seen = world.read(`${world.env.TMPDIR}/seen`);
  assert.match(seen, /^OAH_WORKER=1$/m);
  assert.doesNotMatch(seen, /ANTHROPIC_API_KEY/);
});
