import assert from "node:assert/strict";
import { clean } from "../support/cleaning.ts";
import { assertReady, mark, marks, SMOOTH } from "../support/first_day.ts";
import { exists, makeWorld } from "../support/world.ts";
import { packagesOf } from "./checkout_tools.ts";

const HOOKS = ["pre-commit", "commit-msg", "post-checkout"];
/** It fails where the packages are not installed. */
const JOB = `test -d node_modules && ${mark("hooks", "$1 $PWD")}\n`;
const MANAGERS = {
  lefthook: {
    files: {
      "lefthook.yml": HOOKS.map((hook) => `${hook}:\n  jobs:\n    - run: sh job.sh ${hook}\n`).join(""),
    },
    installs: "node_modules/.bin/lefthook install",
  },
  husky: {
    files: Object.fromEntries(HOOKS.map((hook) => [`.husky/${hook}`, `sh job.sh ${hook}\n`])),
    installs: "node_modules/.bin/husky",
  },
};

for (const [name, { files, installs }] of Object.entries(MANAGERS)) {
  for (const who of ["the user and set-up", "the user alone", "set-up alone"]) {
    Deno.test(`the real ${name}, installed by ${who}, runs on oah's commit and leaves the user's hooks working`, async () => {
      const unpacks = `cp -R '${packagesOf(name)}' node_modules`;
      const setup = [`rm -rf node_modules && ${unpacks}`, ...who.includes("set-up") ? [installs] : []];
      await using world = makeWorld({
        files: { ...files, "job.sh": JOB, ".gitignore": "node_modules\n" },
        config: `[worktree]\nsetup = ${JSON.stringify(setup)}`,
      });
      if (who.includes("user")) world.sh(`${unpacks} && ${installs}`);
      const shared = () =>
        world.sh("git config core.hooksPath || true; cat .git/hooks/* 2>/dev/null || true");
      const before = shared();

      const { all } = assertReady(await world.script(SMOOTH).run());
      assert.doesNotMatch(all, /OAH_(?!READY|NO_)[A-Z_]+|hook failed|could not/);
      const { worktree } = await world.status();
      assert.deepEqual(new Set(marks(world, "hooks")), new Set(HOOKS.map((hook) => `${hook} ${worktree}`)));
      (await world.land()).ok();
      assert.deepEqual((await clean(world)).kept.filter(({ kind }) => kind === "set-aside"), []);
      assert.ok(!exists(worktree));

      assert.equal(shared(), before);
      world.sh("echo more >>README.md && git commit -qam Mine");
      assert.equal(marks(world, "hooks").includes(`pre-commit ${world.repo}`), who.includes("user"));
    });
  }
}
