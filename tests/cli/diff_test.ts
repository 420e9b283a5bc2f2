import assert from "node:assert/strict";
import { join } from "node:path";
import { EXCEPT_CI, program, readyTask } from "../support/landing.ts";
import { CTRL_C, ENTER, openTerminal } from "../support/terminal.ts";
import { exists, put, until } from "../support/world.ts";

const ADDED = '+echo "Hello, $1!"';
const pathsIn = (patch) => [...patch.matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path);

Deno.test("a piped diff is a patch of all the work, with oah's own files last, in every state of a task", async () => {
  await using world = await readyTask({ commitsPackets: true });
  const { worktree } = world.ready;
  const committed = (await world.oah("diff")).ok().stdout;
  assert.equal(pathsIn(committed)[0], "src/hi.sh");
  assert.ok(committed.includes(ADDED) && pathsIn(committed).includes(".oah/tasks/t/PACKET.md"));

  put(join(worktree, "src/dos.txt"), `${"a line\r\n".repeat(3000)}${"x".repeat(100_000)}\r\n`);
  world.sh("rm README.md && ln -s src/hi.sh README.md", worktree);
  const before = world.sh("git status --porcelain", worktree);
  const patch = (await world.oah("diff", "t")).ok();
  assert.equal(patch.stderr, "");
  const { tree, committed: isCommitted, files } = (await world.oah("diff", "--json")).ok().json;
  assert.equal(files.map((file) => file.patch).join(""), patch.stdout);
  assert.equal(isCommitted, false);
  assert.equal(world.sh("git status --porcelain", worktree), before);
  world.sh(`git apply --index ${put(join(world.root, "t.patch"), patch.stdout)}`);
  assert.equal(world.sh("git write-tree && git reset -q --hard"), tree);

  world.sh("git checkout -q . && git clean -fdq", worktree);
  (await world.land()).ok();
  assert.equal((await world.oah("diff")).ok().stdout, committed, "with none open, the last to land");
  (await world.oah("diff", "nothing")).refused("OAH_TASK_NOT_FOUND");
});

Deno.test("a diff spells out control characters, masks secrets, and lets no file hide", async () => {
  await using world = await readyTask();
  const { worktree } = world.ready;
  const env = { SERVICE_API_KEY: "k7Qw9zLp2Xv8Rt4Nb6Ym" };
  put(join(worktree, ".gitattributes"), "*.sh -diff\n");
  put(
    join(worktree, "src/sly.sh"),
    `rm -r data \x1b[2K\rtrue \x1b]0;title\x07\u202e # \0\n${env.SERVICE_API_KEY}\n`.padEnd(200, "#"),
  );
  put(join(worktree, "src/logo.png"), "\0\x01\x02\n".repeat(5000));
  (await world.oah("answer", "t", "discard")).ok();
  const { stdout, stderr } = (await world.oah("diff", "t", { cwd: worktree, env })).ok();
  assert.ok(
    stdout.includes("+rm -r data \\u001b[2K\\u000dtrue \\u001b]0;title\\u0007\\u202e # \\u0000\n+[secret]\n"),
    stdout,
  );
  assert.match(stdout, /logo\.png\nnew file.*\nindex.*\nBinary files differ\ndiff /);
  assert.match(stderr, /the exact patch: git diff \w+ \w+/);
});

Deno.test("a terminal gets git's pager and colours, and the pager may be missing or quit early", async () => {
  await using world = await readyTask();
  put(join(world.ready.worktree, "src/long.txt"), "a long file\n".repeat(50_000));
  const paged = join(world.root, "paged");
  const shown = async (env = {}) => {
    await using screen = openTerminal(world, ["diff"], { env });
    assert.equal(await screen.exit(), 0, screen.text);
    return screen.text;
  };
  world.sh(`git config core.pager 'head -20 >${paged}' && git config color.diff.new blue`);
  assert.equal(await shown({ NO_COLOR: "" }), "");
  assert.match(world.read(paged), /^t changes \d files, with work that is not committed: git diff/);
  assert.ok(world.read(paged).includes(`\x1b[34m${ADDED}\x1b[m`));

  world.sh("rm src/long.txt", world.ready.worktree);
  assert.ok((await shown({ GIT_PAGER: "no-such-pager" })).includes(ADDED));
  world.sh("git config pager.diff 'sed s/^/own:/'");
  assert.ok((await shown()).includes(`own:${ADDED}`));
  world.sh("git config pager.diff false");
  assert.ok((await shown()).includes(`\n${ADDED}`));
});

Deno.test("land offers the diff, leaves the keyboard to the pager, and then asks again", async () => {
  await using world = await readyTask();
  const before = world.remoteHead;
  const unasked = (await world.oah("land", ...EXCEPT_CI)).refused("OAH_LAND_CONFIRM_REQUIRED");
  assert.match(unasked.stderr, /To read the change first: oah diff t/);

  const pager = 'trap "" INT; cat; echo paging; read key </dev/tty; echo "$key" >"$WORLD/key"';
  const env = { GIT_PAGER: `cat | ${program(world, join(world.bin, "pager"), pager)}` };
  await using screen = openTerminal(world, ["land"], { env });
  await screen.sees(/Land \w+ on origin\/main\?[^]*show the diff/);
  await screen.type("d");
  await screen.sees(/\+echo "Hello, \$1!"[^]*paging/);
  await screen.type(CTRL_C, "q", ENTER);
  await until(() => exists(join(world.root, "key")), "the pager's key");
  await screen.sees(/Land \w+ on origin\/main\?/);
  assert.deepEqual([world.read(join(world.root, "key")), world.remoteHead], ["q\n", before]);
  await screen.type("y");
  await screen.sees(/Fast-forward your main/);
  await screen.type("n");
  assert.equal(await screen.exit(), 0, screen.text);
  assert.equal(world.remoteHead, world.ready.head);
});
