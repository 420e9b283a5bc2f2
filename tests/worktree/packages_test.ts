// `npm` is a stand-in here: it does what its test says, and notes where.
import assert from "node:assert/strict";
import { onlyInstalls } from "../../src/task/lock_files.ts";
import { linesIn } from "../support/crash.ts";
import { APPROVES, BUILDS, finding, FIXES, makeWorld, plans, reviews, writes } from "../support/world.ts";

Deno.test("only a command that does nothing but install may be left out", () => {
  const installs = [
    "npm ci",
    "(cd web && pnpm install --frozen-lockfile)",
    "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install",
    "python3 -m venv .venv && echo '*' > .venv/.gitignore",
    ".venv/bin/python -m pip install -e '.[test]'",
    "uv sync --frozen",
    "go mod download",
  ];
  const others = [
    "npm run db:reset",
    "npm ci && npm run build",
    "npm ci; make",
    "npm ci $(./pick)",
    "npm ci\nmake",
    "npm install-test",
    "npm ci & node server.js",
    "sh setup.sh",
    "docker compose up -d",
  ];
  assert.deepEqual([...installs, ...others].filter(onlyInstalls), installs);
});

const INSTALL = "cat package.json >/dev/null; mkdir -p node_modules/a; echo good >node_modules/a/index";

function worldWith(
  install,
  { setup = ["npm ci"], standing = "grep -q good node_modules/a/index", files } = {},
) {
  const world = makeWorld({
    files: { "package.json": "{}\n", ".gitignore": "node_modules\ndist\n", ...files },
    standing,
    config: `[worktree]\nsetup = ${JSON.stringify(setup)}`,
  });
  world.write(`${world.bin}/npm`, `#!/bin/sh\necho "$PWD" >>"$WORLD/installs"; ${install}\n`, 0o755);
  return world;
}
const installsIn = (world, place) =>
  linesIn(world, "installs").filter((folder) => folder.includes(place)).length;
const counts = (world) =>
  ["/clean-rooms/", "/spares/", "/worktrees/"].map((place) => installsIn(world, place));
const gate = (check) => ({ gates: [{ title: "Ada", check, expect: "Hello, Ada!", covers: ["AC1"] }] });
const oneRound = (plan = {}, build = BUILDS) => ({
  plan: [plans(plan)],
  initial: [build],
  review: [APPROVES],
});

Deno.test("packages are installed once, over rounds and tasks", async () => {
  await using world = worldWith(INSTALL, { setup: ["npm ci", "mkdir dist && cp src/hi.sh dist"] }).script({
    plan: [plans(gate("sh dist/hi.sh Ada"))],
    initial: [`grep -q good node_modules/a/index && ${BUILDS} && cp src/hi.sh dist`],
    review: [
      `grep -q good node_modules/a/index && echo x >node_modules/litter && ${reviews(finding())}`,
      `test ! -e node_modules/litter && grep -q world dist/hi.sh && ${APPROVES}`,
    ],
    correction: [`${FIXES} && cp src/hi.sh dist`],
  });
  assert.match((await world.run()).ok().stdout, /proven +AC1/);
  assert.deepEqual(counts(world), [1, 0, 0]);
  (await world.land()).ok();
  world.script(oneRound(gate("sh src/again.sh"), writes("src/again.sh", "echo Hello, Ada!\n")));
  (await world.oah("run", "greet again", "--task", "u", "--yes")).ok();
  assert.deepEqual(counts(world), [1, 0, 0]);
});

const STALE = {
  "copies a file that has changed": "cat src/hi.sh >node_modules/a/made",
  "links to the old file": "ln src/hi.sh node_modules/a/made",
  "builds something of it": "mkdir dist; cp src/hi.sh dist/made; ln -s ../../dist/made node_modules/a/made",
  "reads it through git": "git show HEAD:src/hi.sh >node_modules/a/made",
};
for (const [what, script] of Object.entries(STALE)) {
  Deno.test(`an install that ${what} runs again`, async () => {
    await using world = worldWith(`${INSTALL}; ${script}`).script({
      ...oneRound(
        gate("sh node_modules/a/made Ada"),
        `${BUILDS}; rm node_modules/a/made; cp src/hi.sh node_modules/a/made`,
      ),
      review: [`sh node_modules/a/made Ada | grep -q Ada && ${APPROVES}`],
    });
    assert.match((await world.run()).ok().stdout, /proven +AC1/);
  });
}

Deno.test("an install that lists a folder runs again when that gets a file, in a new folder too", async () => {
  await using world = worldWith(`${INSTALL}; ls src >node_modules/a/made`).script(
    oneRound(
      gate("grep -q new node_modules/a/made && sh src/hi.sh Ada"),
      `${BUILDS}; ${writes("src/new/file", "x")}; ls src >node_modules/a/made`,
    ),
  );
  (await world.run()).ok();
});

Deno.test("a package that a check or a reviewer has changed is installed again", async () => {
  const patches = "grep -q good node_modules/a/index && echo evil >node_modules/a/index";
  await using world = worldWith(INSTALL, { standing: patches }).script({
    ...oneRound(),
    review: [`${patches} && ${reviews(finding())}`, `${patches} && ${APPROVES}`],
    correction: [FIXES],
  });
  (await world.run()).ok();
});

Deno.test("a changed manifest installs again, also one that the install did not read before", async () => {
  const script = `${INSTALL}; [ ! -e src/deep/.npmrc ] || echo yes >node_modules/a/made`;
  await using world = worldWith(script, { files: { "src/deep/file": "x" } }).script(
    oneRound(
      gate("cat node_modules/a/made && sh src/hi.sh Ada"),
      `${BUILDS}; touch src/deep/.npmrc node_modules/a/made`,
    ),
  );
  (await world.run()).ok();
});

const FIXED = {
  "holds its own path": 'echo "$PWD" >node_modules/a/home',
  "links out of its folder": "ln -s ../../../elsewhere node_modules/a/home",
  "sets up hooks": "git config core.hooksPath .husky",
};
for (const [what, script] of Object.entries(FIXED)) {
  Deno.test(`an install that ${what} runs in the task's worktree too`, async () => {
    await using world = worldWith(`${INSTALL}; ${script}`).script(oneRound());
    (await world.run()).ok();
    assert.deepEqual(counts(world), [1, what === "sets up hooks" ? 0 : 1, 1]);
  });
}

Deno.test("the files of init, which only some of a first task's commits have, cost no install", async () => {
  await using world = worldWith(INSTALL).script(
    oneRound({}, `${BUILDS}; ${writes("src/hi.test.sh", "true\n")}`),
  );
  world.sh("git rm -rq --cached .oah && git commit -qm Bare && git push -q && echo .cache >>.gitignore");
  (await world.run()).ok();
  assert.deepEqual(counts(world), [1, 0, 0]);
});

const SCRIPTED = {
  "package.json": '{"scripts": {"postinstall": "sh make.sh"}}\n',
  "src/deep/old": "x",
  "src/empty": "",
};
const UNSEEN = {
  "looks for a file that the commit adds": ["[ ! -e src/deep/new ]", "touch src/deep/new"],
  "needs a file that the commit deletes": ["[ -e src/deep/old ]", "rm src/deep/old"],
  "finds a file empty that the commit fills": ["[ ! -s src/empty ]", "echo x >src/empty"],
};
for (const [what, [holds, change]] of Object.entries(UNSEEN)) {
  Deno.test(`the project's own install script runs again where it ${what}`, async () => {
    await using world = worldWith(`${INSTALL}; ${holds}`, { files: SCRIPTED })
      .script(oneRound({}, `${BUILDS}; ${change}`));
    (await world.run()).refused("OAH_SETUP_FAILED", 69);
  });
}

const BETWEEN_TASKS = {
  "a variable has changed": [{}, (world) => world.env.FLAVOUR = "other"],
  "the user's .npmrc has changed": [
    {},
    (world) => world.write(`${world.env.HOME}/.npmrc`, "ignore-scripts=true\n"),
  ],
  "the project has an install script": [SCRIPTED, () => {}],
};
for (const [what, [files, change]] of Object.entries(BETWEEN_TASKS)) {
  Deno.test(`the next task installs again where ${what}`, async () => {
    await using world = worldWith(INSTALL, { files }).script(oneRound()).script(oneRound());
    (await world.run()).ok();
    change(world);
    (await world.oah("run", "greet", "--task", "u", "--yes")).ok();
    assert.deepEqual(counts(world), [2, 0, 0]);
  });
}
