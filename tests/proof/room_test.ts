// Nothing but the commit, and set-up run on it, may answer for a gate.
import assert from "node:assert/strict";
import { join } from "node:path";
import { BUILDS, GREETING, makeWorld, plans, put, readyWorld, writes } from "../support/world.ts";
import { planOf, scripted } from "./support.ts";

const STUBBORN = { corrections: [1, 2, 3].map((n) => `echo "# ${n}" >>src/hi.sh`), reviews: 0 };
const ADDS = (sign) => `module.exports = (a, b) => a ${sign} b;\n`;
const PY_ADDS = (sign) => `def add(a, b): return a ${sign} b\n`;
const NODE_SUITE = `node -e 'process.exit(require("add")(1, 2) - 3)'`;
const PY_SUITE = "python3 -B -c 'import calc; assert calc.add(1, 2) == 3'";
const JS = {
  files: { "lib/add/index.js": ADDS("+"), ".gitignore": "node_modules\ndist\n" },
  standing: NODE_SUITE,
};
const setup = (command) => `[worktree]\nsetup = ${JSON.stringify([command])}`;

/** In each, the suite passes on the base, and would go on passing on another checkout's files. */
const ELSEWHERE = {
  "NODE_PATH": [JS, (world) => world.env.NODE_PATH = join(world.repo, "lib")],
  "a package that set-up links": [{
    ...JS,
    config: setup('mkdir -p node_modules && ln -sfn "$WORLD/repo/lib/add" node_modules/add'),
  }],
  "a build of the base": [{ ...JS, config: setup("mkdir -p node_modules && cp -R lib/add node_modules/") }],
  "an editable install outside any virtualenv": [{
    files: { "lib/calc.py": PY_ADDS("+") },
    standing: PY_SUITE,
  }, (world) => put(join(world.sh("python3 -m site --user-site"), "calc.pth"), `${world.repo}/lib\n`)],
};

for (const [what, [project, prepare]] of Object.entries(ELSEWHERE)) {
  Deno.test(`a regression is not hidden by ${what}`, async () => {
    await using world = makeWorld(project);
    prepare?.(world);
    const breaks = project.standing === PY_SUITE
      ? writes("lib/calc.py", PY_ADDS("-"))
      : writes("lib/add/index.js", ADDS("-"));
    scripted(world, plans({ scope: ["repo"] }), `${BUILDS}; ${breaks}`, STUBBORN);
    assert.match((await world.run()).refused("OAH_GATES_UNMET").stderr, /S1 failed/);
  });
}

Deno.test("packages that are shared with a checkout whose own code they link to are refused before any work", async () => {
  await using world = makeWorld({ ...JS, config: setup('ln -sfn "$WORLD/repo/node_modules" node_modules') });
  world.script({ plan: [plans()] }).sh("mkdir node_modules && ln -s ../lib/add node_modules/add");
  assert.match(
    (await world.run()).refused("OAH_SETUP_FAILED", 69).stderr,
    /links node_modules\/add to .*repo\/lib\/add/,
  );
});

Deno.test("a committed link into the worker's folder is sent to a repair", async () => {
  await using world = makeWorld({ files: { ".gitignore": "*.local\n" } });
  const links = `${writes("hi.local", GREETING)}; ln -sf "$PWD/hi.local" src/hi.sh`;
  scripted(world, plans(), links, { corrections: [`rm src/hi.sh; ${BUILDS}`], reviews: 2 });
  (await world.run()).ok();
  assert.match(world.brief("correction"), /src\/hi\.sh is a link out of the checkout/);
});

Deno.test("the suite runs only in the clean room, as in CI, with a build folder of its own", async () => {
  await using world = makeWorld({
    standing: 'echo "$PWD $CI $CARGO_TARGET_DIR $(ls -A | grep -c left)" >>"$WORLD/seen"; mkdir left.local',
    files: { ".gitignore": "*.local\n" },
  });
  world.env.CARGO_TARGET_DIR = join(world.root, "shared-target");
  (await scripted(world, plans(), BUILDS).run()).ok();
  const seen = world.read("../seen").trim().split("\n");
  assert.equal(seen.length, 2, "on the base and on the commit");
  for (const line of seen) assert.match(line, /^(\S+\/clean-rooms\/0) true \1\/target 0$/);
});

Deno.test("a room that was damaged, or that a check left locked, is made again", async () => {
  await using world = await readyWorld({ standing: "true" });
  const room = world.sh("git worktree list --porcelain | sed -n 's/^worktree //p' | grep clean-rooms");
  for (const damage of ["rm .git", 'touch "$(git rev-parse --git-dir)/index.lock"', 'rm -rf "$PWD"']) {
    world.sh(damage, room);
    (await world.oah("gates", "check", "--rerun")).ok();
  }
  assert.equal(world.sh("git worktree list | grep -c clean-rooms"), "1");
});

Deno.test("mutants reach the tests also where those run what set-up builds", async () => {
  await using world = makeWorld({
    files: { ".gitignore": "dist\n" },
    config: setup("rm -rf dist; cp -R src dist"),
  });
  const check = `node -e 'process.exit(require("./dist/add.js")(1, 2) - 3)'`;
  scripted(world, planOf(check), `${writes("src/add.js", ADDS("+"))}; cp src/add.js dist/`);
  assert.match((await world.run()).ok().stdout, /proven +AC1.*noticed [1-9]/);
});
