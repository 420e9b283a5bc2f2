import assert from "node:assert/strict";
import { counted, takeRuns } from "../support/ledgers.ts";
import { BUILDS, GREETING, manualWorld, PLAN } from "../support/world.ts";

Deno.test("guards that miss: finish holds the real diff to the scope, however each change was made", async () => {
  const names = [
    "committed.txt",
    "edited.txt",
    "deleted.txt",
    "moved-in.txt",
    "src/moved-out.txt",
    "index.txt",
  ];
  const files = { ...Object.fromEntries(names.map((name) => [name, `${name}\n`])), ".gitignore": "*.log\n" };
  await using world = await manualWorld({ files });
  world.write("src/hi.sh", GREETING);
  world.sh(`
    echo more >>committed.txt && git mv moved-in.txt src/ && git commit -qam 'By hand'
    git mv src/moved-out.txt .
    echo new >staged.txt && git add staged.txt
    echo more >>index.txt && git add index.txt && echo index.txt >index.txt
    echo more >>edited.txt && rm deleted.txt && chmod +x README.md
    mkdir src2 && echo new >'src2/new é.txt' && echo ignored >debug.log`);
  const looks = () =>
    world.sh("git rev-parse HEAD && git status --porcelain && git diff && git diff --cached");
  const before = looks();

  const { json } = (await world.oah("finish", "--json")).refused("OAH_SCOPE_EXCEEDED");
  assert.deepEqual(json.details.toSorted(), [
    "README.md",
    "committed.txt",
    "deleted.txt",
    "edited.txt",
    "index.txt",
    "moved-in.txt",
    "moved-out.txt",
    "src2/new é.txt",
    "staged.txt",
  ]);
  assert.equal(json.lease.state, "active");
  assert.equal(looks(), before, "the user's work is as it was");
});

Deno.test("finish wants fresh gates and the lease's holder, runs no check itself, and releases the lease", async () => {
  const gates = [{ ...PLAN.gates[0], check: counted("G1", "sh src/hi.sh Ada") }];
  await using world = await manualWorld({}, { gates, scope: ["src", "package.json"] });
  (await world.oah("finish")).refused("OAH_GATES_UNAPPROVED");
  (await world.oah("gates", "check", "--approve")).refused("OAH_GATES_UNMET");
  (await world.oah("finish")).refused("OAH_GATES_UNMET");

  // A manifest in scope brings its lock file.
  world.write("package-lock.json", "{}");
  world.write("src/hi.sh", GREETING);
  world.sh("git add -A && git commit -qm Greet");
  (await world.oah("finish")).refused("OAH_GATES_STALE");
  assert.deepEqual(takeRuns(world), ["G1"]);
  (await world.oah("gates", "check")).ok();
  (await world.oah("finish", "--agent", "stranger")).refused("OAH_LEASE_NOT_YOURS");
  assert.equal((await world.oah("finish", "--json")).ok().json.lease, null);
  assert.equal(world.sh("git status --porcelain"), "");
});

Deno.test("a check that is run by hand leaves nothing in the user's checkout, and nothing of it is committed", async () => {
  const gates = [{ ...PLAN.gates[0], check: "date >'report é.txt'; date >src/hi.out; sh src/hi.sh Ada" }];
  await using world = (await manualWorld({}, { gates })).script({ initial: [BUILDS] });
  (await world.oah("call", "builder")).ok();
  (await world.oah("gates", "check", "--approve")).ok();
  (await world.oah("finish")).ok();
  assert.equal(world.sh("git diff --name-only main work"), "src/hi.sh");
  assert.equal(world.sh("git status --porcelain -z"), "");
});
