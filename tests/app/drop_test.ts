import assert from "node:assert/strict";
import { join } from "node:path";
import { holdsAt, killWhenHeld, reached } from "../support/crash.ts";
import { keptVersions } from "../support/kept.ts";
import { connect, picks } from "../support/mcp_client.ts";
import { does, step, teamWorld } from "../support/team.ts";
import {
  BUILDS,
  exists,
  hasTool,
  makeWorld,
  manualWorld,
  PLAN,
  plans,
  prints,
  put,
  readyWorld,
} from "../support/world.ts";

const RUN = ["run", "greet", "--task", "t", "--yes"];

async function throughMcp(world, task) {
  await using client = await connect(world);
  const { text, isError } = await client.call("answer", { task, choice: "discard" });
  assert.deepEqual([isError, client.forms.length], [false, 1], text);
  return { all: text };
}

const DOORS = [
  async (world, task) => (await world.oah("release", task, "--abandon")).ok(),
  async (world, task) => (await world.oah("answer", task, "discard")).ok(),
  throughMcp,
];

/** Drops a task through one of the three doors, and sees that it has ended and holds no paths. */
async function drop(world, door, task = "t") {
  const result = await DOORS[door % DOORS.length](world, task);
  assert.match(result.all, new RegExp(`${task} is abandoned`));
  const { state, lease } = await world.status(task);
  assert.deepEqual([state, lease], ["abandoned", null]);
  return result;
}

/** A task that waits for the yes to its plan. */
async function planned(world, task) {
  world.script({ plan: [plans()] });
  (await world.oah("run", "greet", "--task", task)).refused("OAH_INTENT_NOT_ACCEPTED");
  return (await world.status(task)).worktree;
}

const branchesOf = (world, task) => world.sh(`git for-each-ref --format='%(subject)' refs/heads/oah/${task}`);

Deno.test("a task is dropped whatever has become of its worktree, its branch or the config", async (t) => {
  await using world = makeWorld({ files: { ".gitignore": "*.local\n" } });
  const repo = 'git -C "$WORLD/repo"';
  const states = [
    ["nothing", "true", ({ all }, worktree, task) => {
      assert.deepEqual([exists(worktree), branchesOf(world, task)], [false, ""]);
      assert.doesNotMatch(all, /SET_ASIDE|stays/);
    }],
    [
      "an edited packet and notes",
      "echo mine >>.oah/tasks/$T/PACKET.md; echo notes >a.local",
      (said, _, task) => {
        assert.match(keptVersions(world, said, `.oah/tasks/${task}/PACKET.md`)[0], /mine\n$/);
        assert.deepEqual(keptVersions(world, said, "a.local"), ["notes\n"]);
        assert.deepEqual(keptVersions(world, said, `.oah/tasks/${task}/GATES.md`), []);
      },
    ],
    ["a repository inside", "git init -q in; git -C in commit -qm Mine --allow-empty", ({ all }) => {
      assert.equal(world.sh("git log --format=%s", `${/moved to (\S+)/.exec(all)[1]}/in`), "Mine");
    }],
    ["an untracked file", "echo mine >idea", "idea"],
    [
      "a staged version",
      "echo mine >README.md; git add README.md; git restore -s HEAD README.md",
      "README.md",
    ],
    [
      "an overlooked edit",
      "git update-index --assume-unchanged README.md; echo mine >README.md",
      "README.md",
    ],
    ["a lock", "git worktree lock .", "README.md"],
    ["a damaged index", 'echo junk >"$(git rev-parse --git-dir)/index"', "README.md"],
    ["no .git", "rm .git", "README.md"],
    ["no record in git", 'echo mine >idea; rm -rf "$(git rev-parse --git-dir)"', "idea"],
    ["no branch", "echo mine >idea; git update-ref -d refs/heads/oah/$T", "idea"],
    ["no worktree", 'rm -rf "$PWD"', () => {}],
    [
      "a commit and a detached head",
      "git commit -qm Mine --allow-empty; git switch -q --detach HEAD~",
      (_, __, task) => {
        assert.equal(branchesOf(world, task), "Mine");
      },
    ],
    ["its branch elsewhere too", `${repo} worktree add -qf "$WORLD/other" oah/$T`, ({ all }, _, task) => {
      assert.match(all, new RegExp(`branch oah/${task} stays`));
    }],
    ["a broken config", 'echo "[[" >>"$WORLD/repo/.oah/config.toml"', () => {}],
  ];
  for (const [index, [what, change, then]] of states.entries()) {
    await t.step(`with ${what}`, async () => {
      const task = `t${index}`;
      const worktree = await planned(world, task);
      world.sh(`T=${task}; ${change}`, worktree);
      const said = await drop(world, index, task);
      if (typeof then === "function") return then(said, worktree, task);
      assert.ok(exists(join(worktree, then)) && said.all.includes(`stays in ${worktree}`), said.all);
    });
  }
});

Deno.test("a ready task is dropped only on the user's yes, and one in a conflict too", async () => {
  await using world = await readyWorld();
  const { worktree } = await world.status();
  {
    await using client = await connect(world);
    client.user = () => picks("no");
    await client.gets("OAH_USER_DECLINED", "answer", { choice: "discard" });
  }
  (await world.oah("answer", "discard", { env: { OAH_WORKER: "1" } })).refused("OAH_WORKER_REFUSED");
  world.pushAsTeammate({ "src/hi.sh": "echo Welcome\n" });
  (await world.script({ correction: [prints("No."), prints("No.")] }).oah("sync")).refused(
    "OAH_SYNC_CONFLICT",
  );
  const { all } = await drop(world, 2);
  world.sh(/To undo it: (.*)/.exec(all)[1]);
  assert.match(world.read(join(worktree, "src/hi.sh")), /^echo "Hello, \$1/);
  (await world.oah("release", "t", "--abandon")).refused("OAH_TASK_CLOSED");
});

Deno.test("a task is dropped during a call, and after a crash in one, with its work left in place", async () => {
  for (const crashes of [false, true]) {
    await using world = makeWorld().script({ plan: [plans()], initial: [`${BUILDS}; ${holdsAt("call")}`] });
    const run = crashes ? await killWhenHeld(world, RUN, "call") : world.spawn(...RUN);
    await reached(world, "call");
    const { worktree } = await world.status();
    await drop(world, Number(crashes));
    await run?.done;
    assert.match(world.read(join(worktree, "src/hi.sh")), /\$1/);
  }
});

Deno.test("a team is dropped after a crash, and the worktree of its unfinished step is named", async () => {
  await using world = teamWorld([
    step("a", { turns: [`${does("a")}; ${holdsAt("call")}`] }),
    step("b", { after: ["a"], turns: [] }),
  ]);
  await killWhenHeld(world, [...RUN, "--team", "2"], "call");
  const [folder] = /\S+steps\/t\.a/.exec((await drop(world, 0)).all);
  assert.equal(world.read(join(folder, "src/a.txt")), "a\n");
});

Deno.test("a task is dropped after a failed set-up, with a submodule, and without the remote of its shared lease", async () => {
  await using world = makeWorld({
    config: "[leases]\nshared = true\n[worktree]\nsetup = ['test ! -e \"$WORLD/down\"']",
  });
  world.sh(
    `git config --global protocol.file.allow always; git init -q ../lib; git -C ../lib commit -qm Lib --allow-empty
    git submodule -q add "$WORLD/lib" lib; git commit -qm Submodule; git push -q; touch ../down`,
  );
  (await world.script({ plan: [plans()] }).run()).refused("OAH_SETUP_FAILED", 69);
  const { worktree } = await world.status();
  world.sh("rm ../down");
  (await world.oah(
    "packet",
    "new",
    "u",
    "--from",
    put(join(world.root, "plan.json"), JSON.stringify({ ...PLAN, scope: ["README.md"] })),
  )).ok();
  (await world.oah("intent", "accept", "u")).ok();
  (await world.oah("start", "u")).ok();
  world.sh("mv ../remote.git ../away");
  await drop(world, 1);
  await drop(world, 0, "u");
  assert.ok(!exists(worktree));
});

Deno.test("another agent's live lease needs --force, and the user's checkout is left as it is", async () => {
  await using world = await manualWorld();
  world.write("src/hi.sh", "mine\n");
  const refused = (await world.oah("release", "--abandon", "--agent", "other")).refused(
    "OAH_LEASE_NOT_YOURS",
  );
  (await world.oah(.../^Next: oah (.*)/m.exec(refused.stderr)[1].split(" "))).ok();
  assert.equal(
    world.sh("cat src/hi.sh; git branch --show-current; ls .oah/tasks/t"),
    "mine\nwork\nGATES.md\nPACKET.md",
  );
});

Deno.test("read-only folders neither keep a task nor lose a file", {
  ignore: Deno.uid() === 0 && !hasTool("setpriv"),
}, async () => {
  const locks = "mkdir -p node_modules/m; echo m >node_modules/m/f; chmod -R a-w node_modules";
  await using world = makeWorld({
    files: { ".gitignore": "node_modules/\nprivate/\n" },
    config: `[worktree]\nsetup = ['${locks}']`,
  });
  if (Deno.uid() === 0) {
    // The modes of files bind root only without this capability.
    const wrapper = `#!/bin/sh\nexec /usr/bin/setpriv --bounding-set -dac_override '${world.program}' "$@"\n`;
    world.program = put(join(world.root, "bound"), wrapper, 0o755);
  }
  const worktree = await planned(world, "t");
  world.sh("mkdir private; echo notes >private/notes; chmod a-w private", worktree);
  assert.deepEqual(keptVersions(world, await drop(world, 0), "private/notes"), ["notes\n"]);
  assert.ok(!exists(worktree));
});
