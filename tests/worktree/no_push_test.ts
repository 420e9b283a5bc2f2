import assert from "node:assert/strict";
import { Git } from "../../src/platform/git.ts";
import { withoutPush } from "../../src/worktree/no_push.ts";
import { makeWorld, put } from "../support/world.ts";

/** Runs the remote's command in the world's own folder, so that ssh URLs reach its remote.git and no network. */
const SSH_STAND_IN = 'for word; do command=$word; done\ncd "$WORLD" && exec sh -c "git ${command#git-}"\n';
const SCP = "git@example.invalid:remote.git";

/** Each case is git config for the remote, and what to push to. In both, `@@` is the world's folder. */
async function assertBlocked(cases) {
  await using world = makeWorld();
  const ssh = put(`${world.root}/ssh.sh`, SSH_STAND_IN);
  const env = {
    ...world.env,
    GIT_SSH_COMMAND: `sh '${ssh}'`,
    GIT_SSH_VARIANT: "simple",
    GIT_ALLOW_PROTOCOL: "file:ssh",
  };
  const git = new Git(world.repo, env);
  const faults = [];
  for (const [config, ...targets] of cases) {
    world.write(".git/config", `[remote "origin"]\n${config.replaceAll("@@", world.root)}\n`);
    const worker = new Git(world.repo, await withoutPush({ git }, env));
    for (const target of ["origin", ...targets.map((each) => each.replace("@@", world.root))]) {
      const push = ["push", "--dry-run", target, "main:refs/heads/new"];
      const users = await git.attempt(push);
      assert.ok(users.ok, `the user's own push works: ${config}\n${users.stderr}`);
      if ((await worker.attempt(push)).ok) faults.push(`a push to ${target} works with ${config}`);
    }
    if (!(await worker.attempt(["ls-remote", "origin"])).ok) faults.push(`a fetch fails with ${config}`);
  }
  assert.deepEqual(faults, []);
}

Deno.test("a worker can fetch, but cannot push by the remote's name or by its URL", () =>
  assertBlocked([
    ["url = @@/remote.git", "@@/remote.git", "@@/remote", "@@/remote.git/"],
    [`url = ${SCP}`, SCP, "git@example.invalid:remote"],
    ["url = ssh://git@example.invalid@@/remote.git"],
    [`url = @@/remote.git\npushurl = ${SCP}`, SCP],
    [`url = @@/remote.git\n[remote "it's"]\nurl = ${SCP}`, "it's"],
  ]));

Deno.test("the user's own insteadOf and pushInsteadOf open no way to push", () =>
  assertBlocked([
    ['url = my:remote.git\n[url "@@/"]\ninsteadOf = my:', "my:remote.git", "@@/remote.git"],
    ['url = @@/remote.git\n[url "git@example.invalid:"]\npushInsteadOf = @@/', "@@/remote.git", SCP],
    [`url = @@/remote.git\n[url "${SCP}"]\npushInsteadOf = @@/remote.git`],
  ]));

Deno.test("a push URL that is also the fetch URL is blocked", async () => {
  await using world = makeWorld();
  world.sh(`git remote set-url --add --push origin ${world.remote}`);
  const worker = new Git(world.repo, await withoutPush({ git: new Git(world.repo, world.env) }, world.env));
  assert.match((await worker.attempt(["push", "origin", "main:new"])).stderr, /workers-cannot-push/);
  assert.equal(world.sh("git branch --list new", world.remote), "");
});

Deno.test("a worker keeps the user's `git -c` settings, and can push to a scratch repository of its own", async () => {
  await using world = makeWorld();
  const env = { ...world.env, GIT_CONFIG_PARAMETERS: "'my.setting'='kept'" };
  const worker = new Git(world.repo, await withoutPush({ git: new Git(world.repo, env) }, env));
  world.sh("git init -q --bare --template= ../fixture.git");
  await worker.run(["push", `${world.root}/fixture.git`, "main"]);
  assert.equal(await worker.run(["config", "my.setting"]), "kept");
  assert.match((await worker.attempt(["push", "origin", "main:new"])).stderr, /workers-cannot-push/);
  assert.equal(world.sh("git branch --list new", world.remote), "");
});
