import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVES, BUILDS, exists, makeWorld, plans, writes } from "../support/world.ts";
import {
  assertReady,
  assertStop,
  changedBy,
  headOf,
  init,
  land,
  mark,
  marks,
  nextOf,
  offlineNpm,
  plansCheck,
  SMOOTH,
  worktreeOf,
} from "../support/first_day.ts";

const SETS_UP = `case $PWD in */worktrees/*) ${mark("setups")};; esac`;
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** A stand-in for husky: like it, this makes an ignored hooks folder at install time. */
const HUSKY = {
  ".husky/install.sh": `mkdir -p .husky/_ && echo '*' >.husky/_/.gitignore
printf '#!/bin/sh\\nexec sh .husky/pre-commit\\n' >.husky/_/pre-commit && chmod +x .husky/_/pre-commit
git config core.hooksPath .husky/_
`,
  ".husky/pre-commit": `${mark("hooks", '"$PWD"')}\n`,
};

const WORKSPACE = {
  ...HUSKY,
  ".gitignore": "node_modules\n.env\n",
  "package.json": json({
    name: "shop",
    workspaces: ["packages/*"],
    scripts: { test: "node --test", prepare: `sh .husky/install.sh && ${mark("installs", '"$PWD"')}` },
  }),
  "packages/greet/package.json": json({ name: "greet", version: "1.0.0" }),
  "packages/greet/index.js": 'module.exports = () => "Hello!";\n',
  "vendor/shout/package.json": json({ name: "shout", version: "1.0.0" }),
  "vendor/shout/index.js": "module.exports = (text) => text.toUpperCase();\n",
  "test/greet.test.js": `const assert = require("node:assert");
require("node:test")("it greets, with the local settings at hand", () => {
  assert.match(require("greet")("Ada"), /^hello/i);
  assert.match(require("node:fs").readFileSync(".env", "utf8"), /SHOP=corner/);
});
`,
};

Deno.test("an npm workspace is set up with its .env and hooks, and again when a worker adds a dependency", async () => {
  await using world = offlineNpm(makeWorld({ config: null, files: WORKSPACE }));
  world.sh(
    "npm install && git add -A && git commit -qm Lock && git push -q && rm $WORLD/hooks $WORLD/installs",
  );
  world.write(".env", "SHOP=corner\n");
  await init(world);
  assert.match(world.read(".oah/config.toml"), /^setup = \["npm ci"\]$[^]*^copy = \[".env"\]$/m);
  const build = [
    mark("installs", "worker"),
    // Only the manifest and the lock file change, so nothing but a second set-up can install it.
    "npm install ./vendor/shout --workspace greet --package-lock-only --ignore-scripts",
    writes("packages/greet/index.js", 'module.exports = (name) => require("shout")(`Hello, ${name}!`);\n'),
  ];
  const check = `node -p 'require("greet")("Ada")'`;
  world.script({
    plan: [
      plansCheck(check, "HELLO, ADA!", { scope: ["packages/greet"] }),
    ],
    initial: [build.join("\n")],
    review: [APPROVES],
  });

  assertReady(await world.run());
  const worktree = worktreeOf(world);
  assert.deepEqual(marks(world, "installs").filter((place) => !/clean-rooms|spares/.test(place)), [
    worktree,
    "worker",
    worktree,
  ]);
  assert.deepEqual(marks(world, "hooks"), [worktree]);
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
  assert.deepEqual(changedBy(world).filter((path) => /^(package|node_modules|\.env)/.test(path)), [
    "package-lock.json",
    "packages/greet/index.js",
    "packages/greet/package.json",
  ]);
  assert.equal(world.sh(check), "Hello!", "the checkout's own packages are as they were");
});

Deno.test("copy never brings node_modules or a virtualenv, and hooks that set-up does not install still run", async () => {
  const config = '[worktree]\ncopy = ["**/.env*", "web", "node_modules", ".venv", "env"]';
  const files = { ...HUSKY, ".gitignore": "node_modules\n.venv\nenv\n.env*\n" };
  await using world = makeWorld({ config, files });
  const wanted = [".env", ".env.local", "web/.env"];
  const unwanted = [
    "node_modules/a/.env",
    "web/node_modules/b/x.js",
    ".venv/x",
    "env/pyvenv.cfg",
    "env/lib/.env",
  ];
  for (const path of [...wanted, ...unwanted]) world.write(path, "A=1\n");
  world.script(SMOOTH).sh("sh .husky/install.sh");

  assertReady(await world.run());
  assert.deepEqual([...wanted, ...unwanted].filter((path) => exists(join(worktreeOf(world), path))), wanted);
  assert.deepEqual(changedBy(world), ["src/hi.sh"]);
  assert.deepEqual(marks(world, "hooks"), [worktreeOf(world)]);
});

Deno.test("a failed set-up stops before any builder, and resume takes the command corrected in the checkout", async () => {
  await using world = makeWorld({ config: '[worktree]\nsetup = "echo no such package >&2; exit 3"' });
  const failed = (await world.script(SMOOTH).run()).refused("OAH_SETUP_FAILED", 69);
  assert.match(failed.stderr, /exited with 3[^]*^ +no such package$/m);
  assert.ok(nextOf(failed).endsWith(`${world.repo}/.oah/config.toml, then: oah resume t`), failed.all);
  assert.deepEqual(world.calls, ["plan"]);

  world.write(".oah/config.toml", world.config(`[worktree]\nsetup = '${SETS_UP}; echo x >made.txt'`));
  assertReady(await world.oah("resume"));
  assert.equal(marks(world, "setups").length, 1);
  assert.deepEqual(changedBy(world), ["src/hi.sh"], "neither the setting nor what set-up made goes in");
});

Deno.test("a deleted worktree is made again and set up, and loses no committed work", async () => {
  await using world = makeWorld({ config: `[worktree]\nsetup = '${SETS_UP}'` });
  world.script({ plan: [plans()], initial: [`${BUILDS}; echo x >stray.txt`, BUILDS], review: [APPROVES] });
  assertStop(await world.run(), "OAH_SCOPE_EXCEEDED", "widen undo");
  const worktree = worktreeOf(world);

  Deno.removeSync(worktree, { recursive: true });
  assert.match(assertReady(await world.oah("resume")).stderr, /^OAH_WORKTREE_REMADE/m);
  assert.deepEqual(world.calls, ["plan", "initial", "initial", "review"], "uncommitted work is built again");

  const head = headOf(world);
  world.sh(`git worktree remove --force '${worktree}'`);
  assert.equal(nextOf((await land(world)).refused("OAH_WORKTREE_MISSING")), "oah resume t");
  assertReady(await world.oah("resume"));
  assert.deepEqual([headOf(world), world.calls.length, marks(world, "setups").length], [head, 4, 3]);
  (await land(world)).ok();
  assert.equal(world.remoteHead, head);
});

Deno.test("PATH and PYTHONPATH entries in any other checkout lead to the task's own", async () => {
  await using world = makeWorld({ files: { "bin/hi": 'exec sh "${0%/*}/../src/hi.sh" "$@"\n' } });
  world.sh("chmod +x bin/hi && git commit -qam Executable && git push -q && git worktree add -q ../other");
  Object.assign(world.env, {
    PATH: `${world.root}/other/bin:${world.env.PATH}`,
    PYTHONPATH: `${world.repo}/src:${world.repo}-tools`,
  });
  assertReady(await world.script({ ...SMOOTH, plan: [plansCheck("hi Ada", "Hello, Ada!")] }).run());
  assert.equal(world.envOf("initial").PYTHONPATH, `${worktreeOf(world)}/src:${world.repo}-tools`);
});
