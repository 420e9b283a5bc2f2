// Whether the checks notice the change: new tests on old code, old tests on new code, and mutants.
import assert from "node:assert/strict";
import { publish, pullRequestJob } from "../support/receipts.ts";
import { report } from "../support/report_page.ts";
import { APPROVES, makeWorld, PLAN, plans, writes } from "../support/world.ts";
import {
  COUNTS,
  planOf,
  RIGHT,
  scripted,
  shop,
  shownIn,
  SUITE,
  SUMS,
  testsOf,
  totalOf,
  writesAll,
} from "./support.ts";

const RUNS_PRICE = "node --test-reporter=tap test/price.js";
const KEEPS = { kind: "keeps" };

Deno.test("a test added to a file that is green on the base costs no call, and unchecked lines are shown", async () => {
  const code = `${RIGHT}exports.isFree = (item) => {\n  return item.price === 0;\n};\n`;
  await using world = scripted(shop(), planOf(RUNS_PRICE), {
    "src/price.js": code,
    "test/price.js": testsOf(SUMS, COUNTS),
  });
  const { stdout } = (await world.run()).ok();
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
  assert.match(stdout, /G1: .*\(2 tests passed\)[^]*^Proof +proven +AC1: .*G1 fails without the change/m);
  assert.match(stdout, /no check noticed src\/price\.js:3: /);
  assert.doesNotMatch(stdout, /noticed src\/price\.js:1|^Tests/m);
  assert.match(world.brief("review"), /with the change: met\n[^]*# fail 0/);
  assert.match((await report(world, "--offline")).diff, /item\.price === 0; no check noticed/);
});

Deno.test("a test that passes on the old code gets one correction, and then stops", async () => {
  const wrong = {
    "src/price.js": totalOf("item.price * (item.quantity ?? 1)"),
    "test/qty.js": testsOf(SUMS),
  };
  await using world = scripted(shop(), planOf("node test/qty.js"), wrong, { corrections: ["true"] });
  (await world.run()).refused("OAH_PROOF_HOLLOW");
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction"]);
  assert.match(world.brief("correction"), /G1 passes without the change too[^]*old code: test\/qty\.js/);
  (await world.oah("resume", "--yes")).refused("OAH_PROOF_HOLLOW");
  (await world.oah("finish")).refused("OAH_PROOF_HOLLOW");

  const waived = (await world.oah("answer", "waive", "no time")).ok();
  assert.match(waived.stdout, /not shown +AC1: .*waived: no time[^]*OAH_READY: t is checked and reviewed/);
  assert.match((await report(world, "--offline")).verdict, /Checked and reviewed.* Not shown AC1/);
});

Deno.test("the correction of a hollow proof goes into the same commit", async () => {
  const corrections = [writes("test/qty.js", testsOf(COUNTS))];
  const build = { "src/price.js": RIGHT, "test/qty.js": testsOf(SUMS) };
  await using world = scripted(shop(), planOf("node test/qty.js"), build, { corrections, reviews: 2 });
  assert.equal(shownIn((await world.run("--json")).ok()), "proven");
  assert.equal(world.sh("git rev-list --count main..oah/t"), "1");
  assert.match(world.sh("git log -1 oah/t"), /Agent-Engine: builder\n +Agent-Engine: critic/);
});

Deno.test("for a new module the mutants decide", async () => {
  const module = { "src/qty.js": "exports.count = (item) => item.qty > 0 ? item.qty : 0;\n" };
  const asserts = (body) =>
    `const { count } = require("../src/qty.js");\nrequire("node:test")("counts", () => { ${body} });\n`;
  const corrections = [
    "true",
    writes("test/qty.js", asserts('require("node:assert").equal(count({ qty: 2 }), 2);')),
  ];
  const build = { ...module, "test/qty.js": asserts("") };
  await using world = scripted(shop({ standing: null }), planOf("node test/qty.js"), build, {
    corrections,
    reviews: 2,
  });
  assert.match(
    (await world.run()).refused("OAH_PROOF_HOLLOW").stderr,
    /want of a file or a name; the checks noticed 0 of/,
  );
  assert.equal(shownIn((await world.oah("answer", "fix", "assert the count", "--json")).ok()), "proven");
});

Deno.test("that a new module exists does not prove it", async () => {
  for (const check of ["test -f src/qty.js", "oah check exists src/qty.js", "node src/qty.js 2>/dev/null"]) {
    const build = { "src/qty.js": "exports.count = (item) => item.qty > 0;\n" };
    await using world = scripted(shop({ standing: null }), planOf(check), build, { corrections: ["true"] });
    (await world.run()).refused("OAH_PROOF_HOLLOW");
  }
});

Deno.test("a failure on the old code that does not come twice proves nothing", async () => {
  const failsOnce = 'grep -q qty src/price.js || [ -e "$WORLD/seen" ] || { touch "$WORLD/seen"; exit 1; }';
  await using world = scripted(shop({ standing: null }), planOf(failsOnce), { "src/price.js": RIGHT }, {
    corrections: ["true"],
  });
  assert.match((await world.run()).refused("OAH_PROOF_HOLLOW").stderr, /not when it ran again/);
});

const BREAKS = totalOf("0");
const SCRIPTS = (test) => JSON.stringify({ scripts: { test } });
const WEAKENINGS = {
  deleted: [
    `${writesAll({ "src/price.js": BREAKS, "test/other.js": testsOf(["loads", ""]) })}; rm test/price.js`,
    /1 test removed: test\/price\.js: sums/,
  ],
  skipped: [
    writesAll({
      "src/price.js": BREAKS,
      "test/price.js": testsOf([...SUMS, "{ skip: true }, "], ["loads", ""]),
    }),
    /1 test newly skipped: test\/price\.js: sums/,
  ],
  bent: [
    writesAll({ "src/price.js": BREAKS, "test/price.js": testsOf(["sums", "assert.equal(total([]), 0);"]) }),
    /failed: .*sums/,
  ],
  disarmed: [
    writesAll({ "src/price.js": BREAKS, "package.json": SCRIPTS("sh suite.sh || true") }),
    /base has them: package\.json/,
  ],
};

for (const [how, [build, told]] of Object.entries(WEAKENINGS)) {
  Deno.test(`a regression whose test is ${how} is shown to the user`, async () => {
    const files = { "package.json": SCRIPTS("sh suite.sh"), "suite.sh": SUITE };
    await using world = shop({ files, standing: how === "disarmed" ? "npm test" : "sh suite.sh" });
    scripted(world, planOf("test -e src/price.js", KEEPS), build);
    assert.match((await world.run()).refused("OAH_TESTS_CHANGED").stderr, told);
    // What only a run can show is not there yet when the review begins.
    assert.match(
      world.brief("review"),
      /removed|skipped/.test(told.source) ? told : /^# Tests and check scripts/m,
    );
    assert.notEqual((await world.land()).code, 0);
    assert.match(
      (await world.oah("answer", "keep")).ok().stdout,
      /^Tests +1 test of the base failing on this change: .*sums/m,
    );
  });
}

const SILENCINGS = {
  "loses its exit code": [
    { "run.js": "run(); process.exit(0);" },
    /exited 0, though 1 test failed[^]*failed: .*sums/,
  ],
  "runs nothing": [{ "run.js": "" }, /no longer prints the results of /],
  "leaves a file out": [{ "src/files.txt": "test/other.js" }, /1 test passed, and 2 on the base/],
};

for (const [how, [build, told]] of Object.entries(SILENCINGS)) {
  Deno.test(`a suite that ${how} is held against the base's results`, async () => {
    const run =
      `const run = () => require("fs").readFileSync("src/files.txt", "utf8").split(" ").map((file) =>
      require("child_process").spawnSync("node", ["--test-reporter=tap", file], { stdio: "inherit" }).status);\n`;
    const files = {
      "run.js": `${run}process.exit(Math.max(...run()));`,
      "src/files.txt": "test/price.js test/other.js",
      "test/other.js": testsOf(["loads", ""]),
    };
    await using world = shop({ files, standing: "node run.js" });
    const changed = "run.js" in build ? { "run.js": run + build["run.js"] } : build;
    scripted(world, planOf("test -e src/price.js", KEEPS), { "src/price.js": BREAKS, ...changed });
    assert.match((await world.run()).refused("OAH_TESTS_CHANGED").stderr, told);
  });
}

const EXISTS = 'assert.equal(typeof require("../src/price.js").tax, "function");';
const EMPTY_PROOFS = {
  "a test that a new name exists": ["exports.tax = (price) => price > 9 ? price / 5 : 0;\n", EXISTS],
  "a stub": ["exports.tax = (price) => {};\n", 'require("../src/price.js").tax(1);'],
};

for (const [what, [code, test]] of Object.entries(EMPTY_PROOFS)) {
  Deno.test(`${what} proves nothing`, async () => {
    const build = { "src/price.js": totalOf("item.price") + code, "test/tax.js": testsOf(["taxes", test]) };
    await using world = scripted(shop(), planOf("node test/tax.js"), build, { corrections: ["true"] });
    assert.match((await world.run()).refused("OAH_PROOF_HOLLOW").stderr, /noticed 0 of/);
  });
}

Deno.test("a program that fails for want of a folder has a real fault", async () => {
  const save = (first) =>
    `exports.save = (to) => {\n  ${first}require("fs").writeFileSync(to + "/a", "");\n};\n`;
  const test = 'require("../src/save.js").save(`${require("os").tmpdir()}/${process.pid}/new`);';
  await using world = scripted(shop({ files: { "src/save.js": save("") } }), planOf("node test/save.js"), {
    "src/save.js": save('require("fs").mkdirSync(to, { recursive: true });\n  '),
    "test/save.js": testsOf(["saves", test]),
  });
  assert.match((await world.run()).ok().stdout, /proven +AC1: .*\(G1 fails without the change\)/);
});

Deno.test("known is not offered where a failure keeps later tests from running", async () => {
  const files = {
    "test/old.js": testsOf(["needs a printer", "assert.fail();"]),
    "package.json": SCRIPTS(`node --test-reporter=tap test/old.js && ${RUNS_PRICE}`),
  };
  await using world = shop({ files, standing: "npm test" }).script({ plan: [planOf(RUNS_PRICE)] });
  const { json } = (await world.run("--json")).refused("OAH_BASE_RED");
  assert.match(json.details.join(), /failed: .*needs a printer/);
  assert.ok(!json.choices.some(({ name }) => name === "known"));
});

Deno.test("tests that the plan named may change, and no others", async () => {
  const files = { "test/more.js": testsOf(["again", SUMS[1]]) };
  const doubles = (name) => testsOf([name, "assert.equal(total([{ price: 2 }]), 4);"]);
  const build = {
    "src/price.js": totalOf("2 * item.price"),
    "test/price.js": doubles("sums"),
    "test/more.js": doubles("again"),
  };
  await using named = scripted(shop({ files }), planOf(RUNS_PRICE, {}, { changes_tests: ["test"] }), build);
  assert.match((await named.run()).ok().stderr, /Tests +what these expect will change: test/);

  await using world = scripted(
    shop({ files }),
    planOf(RUNS_PRICE, {}, { changes_tests: ["test/price.js"] }),
    build,
  );
  const { stderr } = (await world.run()).refused("OAH_TESTS_CHANGED");
  assert.deepEqual(stderr.match(/(?<=^ +failed: ).*/gm), ["test/more.js > again"]);
});

const HONEST = {
  "a refactor": [
    planOf(RUNS_PRICE, KEEPS),
    { "src/price.js": totalOf("Number(item.price)") },
    "behaviour kept",
  ],
  "a page of docs": [planOf("oah check exists docs/price.md"), { "docs/price.md": "# Prices\n" }, "proven"],
  "a new test of what works": [
    planOf("node test/more.js", KEEPS),
    { "test/more.js": testsOf(SUMS) },
    "behaviour kept",
  ],
  "more tests, planned as a proof": [planOf(RUNS_PRICE, {}, { scope: ["test"] }), {
    "test/price.js": testsOf(SUMS, ["none", "assert.equal(total([]), 0);"]),
  }, "behaviour kept"],
  "a gate that looks for a test": [planOf("grep -q none test/price.js"), {
    "test/price.js": testsOf(SUMS, ["none", ""]),
  }, "proven"],
  "a moved file": [planOf("sh src/hello.sh", { expect: "Hello" }), "mv src/hi.sh src/hello.sh", "proven"],
  "a deleted file": [planOf("test ! -e src/hi.sh"), "rm src/hi.sh", "proven"],
  "a new script": [
    planOf("node src/bye.js", { expect: "Bye" }),
    { "src/bye.js": 'console.log("Bye");\n' },
    "proven",
  ],
  "a rename that the tests only follow": [
    planOf(RUNS_PRICE, KEEPS),
    "mv src/price.js src/cost.js; sed -i.bak s/price.js/cost.js/ test/price.js; rm test/*.bak",
    "behaviour kept",
  ],
  "a new test file, planned as a proof": [
    planOf("node test/more.js", {}, { scope: ["test"] }),
    { "test/more.js": testsOf(SUMS) },
    "behaviour kept",
  ],
  "a renamed function": [
    planOf(RUNS_PRICE, {}, { changes_tests: ["test/price.js"] }),
    "sed -i.bak s/total/cost/g src/price.js test/price.js; rm src/*.bak test/*.bak",
    "proven",
  ],
};

for (const [what, [plan, build, shown]] of Object.entries(HONEST)) {
  Deno.test(`${what} gets ready with no further call`, async () => {
    await using world = scripted(shop(), plan, build);
    assert.equal(shownIn((await world.run("--json")).ok()), shown);
  });
}

Deno.test("tests inside a source file are tried on its old code", async () => {
  const source = (body, more = "") =>
    `def double(n):\n    """\n    >>> double(2)\n    4\n${more}    """\n    return ${body}\n`;
  const check = "python3 -B -m doctest src/calc.py";
  const files = { "src/calc.py": source("n + 2") };
  await using world = makeWorld({ files, standing: check });
  scripted(world, planOf(check), { "src/calc.py": source("n * 2", "    >>> double(3)\n    6\n") });
  const ready = (await world.run()).ok();
  assert.match(ready.stdout, /by its exit code: oah cannot read its output[^]*proven +AC1/);
});

Deno.test("a condition needs one gate that proves it, and one that keeps does not stand in", async () => {
  const gates = [{ ...PLAN.gates[0], check: RUNS_PRICE, expect: null }, {
    ...PLAN.gates[0],
    check: "true",
    expect: null,
    ...KEEPS,
  }];
  await using world = shop({ standing: null });
  scripted(world, plans({ gates }), { "src/price.js": RIGHT }, { corrections: ["true"], reviews: 0 });
  (await world.run()).refused("OAH_PROOF_HOLLOW");
});

Deno.test("a gate that ran no test is not met", async () => {
  const none = "python3 -B -m unittest discover -s src || true";
  await using world = makeWorld().script({
    plan: [planOf(none, KEEPS)],
    initial: ["echo >>src/hi.sh"],
    correction: ["true", "true"],
  });
  assert.match((await world.run()).refused("OAH_WORKER_BLOCKED").stderr, /gate G1.*: failed, it ran no test/);
});

Deno.test("known failures hold for the repository, let no new one through, and end once they are mended", async () => {
  const printer = (body) => testsOf(["needs a printer", body]);
  await using world = shop({ files: { "test/old.js": printer("assert.fail();") } });
  const build = {
    "src/price.js": RIGHT,
    "test/price.js": testsOf(SUMS, COUNTS),
    "test/new.js": testsOf(["new", "assert.fail();"]),
  };
  scripted(world, planOf(SUITE), build, { corrections: ["rm test/new.js"] });
  assert.match(
    (await world.run()).refused("OAH_BASE_RED").stderr,
    /failed: .*needs a printer[^]*answer t known/,
  );
  const ready = (await world.oah("answer", "known")).ok();
  assert.match(ready.stdout, /S1: .*1 known failure[^]*proven +AC1/);
  const inCi = await world.oah("ci", "check", "--gates", pullRequestJob(world, await publish(world)));
  assert.match(inCi.ok().all, /S1 has 1 known failure of the base/);
  (await world.land()).ok();

  const next = (task) =>
    world.script({ plan: [plans()] }).oah("run", "greet", "--task", task, "--yes", "--max-calls", "1");
  (await next("u")).refused("OAH_BUDGET_EXHAUSTED");
  (await world.oah("release", "u", "--abandon", "--force")).ok();
  world.pushAsTeammate({ "test/old.js": printer("") });
  (await next("v")).refused("OAH_BUDGET_EXHAUSTED");
  (await world.oah("release", "v", "--abandon", "--force")).ok();
  world.pushAsTeammate({ "test/old.js": printer("assert.fail();") });
  (await next("w")).refused("OAH_BASE_RED");
});

Deno.test("a manual gate says how to start the app, and recommends no answer", async () => {
  const files = {
    "package.json": '{"scripts": {"dev": "vite"}}',
    "pnpm-lock.yaml": "",
    "playwright.config.js": "",
  };
  const picture =
    "mkdir -p test-results/home && printf '\\211PNG' >test-results/home/top.png; sh src/hi.sh Ada";
  const gates = [{ ...PLAN.gates[0], check: picture }, { title: "It looks right", covers: ["AC1"] }];
  await using world = makeWorld({ files: { ...files, ".gitignore": "test-results\n" } });
  world.script({
    plan: [plans({ gates })],
    initial: [writes("src/hi.sh", 'echo "Hello, $1!"\n')],
    review: [APPROVES],
  });
  const { json } = (await world.run("--json")).refused("OAH_GATES_MANUAL");
  assert.equal(json.recommended, null);
  assert.doesNotMatch(json.next, /recommended/);
  assert.equal(json.details.at(-1), `To start it: cd ${json.worktree} && pnpm run dev`);
  assert.match(world.brief("plan"), /The project has Playwright/);
  const page = await report(world, "--offline");
  assert.match(page.gates, /screenshot G1 home top\.png/);
  assert.ok(page.html.includes('src="data:image/png;base64,iVBORw=="'));
});
