// Input just inside each limit of docs/limits.md, in its worst shapes, under caps on memory and CPU time.
import assert from "node:assert/strict";
import { join } from "node:path";
import { capped, fed, MIB, numbered } from "../support/capped.ts";
import { shownIn } from "../support/editing.ts";
import { after, eventsOf, meaningOf } from "../support/hooks.ts";
import { scriptedWorld } from "../support/landing.ts";
import { APPROVES, BUILDS, finding, makeWorld, manualWorld, PLAN, plans, reviews } from "../support/world.ts";

const CAP_MIB = 1024;
const test = (name, body) => Deno.test({ name, ignore: Deno.build.os !== "linux" }, body);
const run = (unit, size) => unit.repeat(Math.floor(size / unit.length));
const UNITS = ["a", " ", "\n", "1", "`", "[", "a/", "<!--", "-----BEGIN PRIVATE KEY-----"];
const ALMOST = MIB - 8000;

async function throughTheLoop(world, ...request) {
  (await world.oah("run", ...request.length > 0 ? request : ["greet"], "--task", "t", "--yes")).ok();
  (await world.oah("report", "t")).ok();
  (await world.land()).ok();
}

for (const unit of UNITS) {
  const name = JSON.stringify(unit);

  test(`a request, a packet and a ledger of 1 MiB of ${name} go through the loop`, async () => {
    const long = `x${run(unit, ALMOST)}x`;
    const gates = [{ ...PLAN.gates[0], title: long }];
    await using world = scriptedWorld({
      plan: [plans({ problem: long.replaceAll("\n<", "<"), gates })],
      review: [APPROVES],
    });
    await throughTheLoop(capped(world, CAP_MIB), "--file", world.write(join(world.root, "request"), long));
  });

  test(`a check's output of 8 MiB, and replies of 4 MiB, of ${name} go through the loop`, async () => {
    const gates = [{ ...PLAN.gates[0], check: 'cat "$WORLD/long" "$WORLD/long"; sh src/hi.sh Ada' }];
    const says = 'cat "$WORLD/long"';
    const turns = {
      plan: [plans({ gates })],
      initial: [`echo a >src/a; ${says}`],
      correction: [`${BUILDS}; ${says}`],
    };
    await using world = capped(scriptedWorld({ ...turns, review: [APPROVES] }), CAP_MIB);
    world.write(join(world.root, "long"), `x${run(unit, 4 * MIB - 100)}x`);
    await throughTheLoop(world);
  });

  test(`a file of 16 MiB of ${name} is read and edited, and hooks take 60 MiB of it`, async () => {
    await using world = capped(await manualWorld(), CAP_MIB);
    world.write("src/big.ts", `first\n${run(unit, unit === "\n" ? 999_000 : 16 * MIB - MIB)}\n`);
    const { rev, anchor } = shownIn((await world.oah("read", "src/big.ts")).ok().stdout);
    const lines = ["second", run(unit, unit === "\n" ? 500 : ALMOST)];
    const edits = fed(world, [{ op: "replace", from: anchor(1), lines }]);
    (await world.oah("edit", "src/big.ts", "--rev", rev, edits)).ok();
    assert.ok(world.read("src/big.ts").startsWith("second\n"));

    const { write, shell, patch } = eventsOf("claude", world.repo);
    const huge = run(unit, (unit === "\n" ? 30 : 60) * MIB);
    const cases = [
      [write("outside.ts", huge), "deny"],
      [write("src/new.ts", huge), "none"],
      [patch("*** Add File: outside.ts", `+${huge}`), "deny"],
      [after(shell("cat a"), { stdout: huge }), "none"],
      [shell(`oah land; echo ${run(unit, 255 << 10)}`), "ask"],
    ];
    for (const [event, expected] of cases) {
      const { stdout, stderr } = (await world.oah("hook", fed(world, event))).ok();
      assert.deepEqual([meaningOf(JSON.parse(stdout || "null")).decision, stderr], [expected, ""]);
    }
  });
}

for (const [name, unit] of [["one line", "a"], ["short lines", "a\n"], ["blanks", " "]]) {
  test(`a diff of almost 16 MiB as ${name} is reviewed, reported and landed`, async () => {
    const initial = [`${BUILDS}; cp "$WORLD/long" src/big.txt`];
    await using world = capped(scriptedWorld({ initial, review: [APPROVES] }), CAP_MIB);
    world.write(join(world.root, "long"), run(unit, (unit.includes("\n") ? 10 : 15) * MIB));
    await throughTheLoop(world);
  });
}

test("1,000 gates, 1,000 conditions, 50,000 paths and 200 findings go through the loop", async () => {
  const conditions = Array.from({ length: 1000 }, (_, index) => `Condition ${index}`);
  const gates = conditions.map((title, index) => ({ ...PLAN.gates[0], title, covers: [`AC${index + 1}`] }));
  const scope = ["src", ...Array.from({ length: 50_000 }, (_, index) => `lib/${index}`)];
  const minor = (index) => finding({ severity: "P3", title: `${index} ${run("a b ", 15_000)}` });
  const review = [reviews(...Array.from({ length: 200 }, (_, index) => minor(index)))];
  await using world = capped(scriptedWorld({ plan: [plans({ conditions, gates, scope })], review }), CAP_MIB);
  await throughTheLoop(world);
});

test("a config, a policy and scores that fill their limits are read", async () => {
  await using world = capped(makeWorld(), CAP_MIB);
  world.write(".oah/config.toml", world.config(numbered(30_000, (n) => `[engines.e${n}]\ncommand=["a"]\n`)));
  const globs = Array.from({ length: 10_000 }, (_, index) => `${run("a", 90)}${index}/*`);
  world.write(".oah/policy.json", JSON.stringify({ version: 1, riskTierRules: { high: globs } }));
  world.sh("git add -A && git commit -qm Rules && git push -q");
  world.write("src/hi.sh", "changed");
  (await world.oah("policy", "explain")).ok();
  world.write("a.csv", `model,eci\n${numbered(249_000, (n) => `Model ${n} ${run("a", 40)},${n}\n`)}`);
  assert.match((await world.oah("models", "import", "a.csv")).ok().stdout, /^Imported 249000 models/);
});

test("a committed ledger of 1.5 GB is refused without being read", async () => {
  await using world = makeWorld();
  Deno.truncateSync(world.write(".oah/GATES.md", ""), 1500 * MIB);
  world.sh("git -c core.bigFileThreshold=1m add -A && git commit -qm Rules && git push -q");
  (await capped(world, CAP_MIB).run()).refused("OAH_FILE_UNREADABLE");
});
