import assert from "node:assert/strict";
import { join } from "node:path";
import { detachedSleeper, eventsOf, linesIn, sleepersOf, withSleepers } from "../support/crash.ts";
import { report } from "../support/report_page.ts";
import { CTRL_C, openTerminal } from "../support/terminal.ts";
import { DEAF, hanging, HANGS, held, reached, release, RUN } from "../support/unattended.ts";
import { APPROVES, BUILDS, finding, makeWorld, plans, reviews, until } from "../support/world.ts";

/** The time is printed, not asserted: it depends on the machine's load. */
async function cancel(world, where) {
  const start = performance.now();
  assert.equal((await world.oah("cancel", "--json")).ok().json.cancelled, true, where);
  if (Deno.env.has("OAH_TIMES")) console.log(`cancel ${where}: ${Math.round(performance.now() - start)} ms`);
}

async function assertCancelled(world, where) {
  const { state, lease, next, worktree } = await world.status();
  assert.deepEqual([state, lease, next], ["cancelled", null, "oah resume t"], where);
  return worktree;
}

Deno.test("a cancel or a Ctrl-C ends a worker's whole tree, whatever state the run is in, and keeps its work", async () => {
  // Engines start their commands in groups of their own, and a command may leave a server behind.
  const server = `bash -c 'set -m; sleep 600 >/dev/null 2>&1 & echo $!'`;
  const ownGroup = `export ALSO=$(${server}); bash -c 'set -m; ${HANGS}'`;
  const stopped = (run) => run.kill("SIGSTOP");
  const dead = async (run) => {
    run.kill("SIGKILL");
    await run.done;
    assert.equal((await world.status()).state, "died");
    (await world.oah("wait")).refused("OAH_RUN_DIED");
  };
  const cases = [
    ["in a call", ownGroup],
    ["with a worker that ignores SIGTERM", DEAF],
    ["stopped with SIGSTOP", HANGS, stopped],
    ["dead with an orphan", HANGS, dead],
  ];
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [...cases.map(([, turn]) => turn), HANGS].map((turn, n) => `echo ${n} >>src/work; ${turn}`),
  });
  for (const [n, [where, , before]] of cases.entries()) {
    const run = world.spawn(...n === 0 ? RUN : ["resume"]);
    using worker = await hanging(world);
    await before?.(run);
    await cancel(world, where);
    await worker.assertGone();
    if (n === 0) (await run.done).refused("OAH_CANCELLED");
    await run.done;
    await assertCancelled(world, where);
  }

  await using screen = openTerminal(world, ["resume"]);
  using worker = await hanging(world);
  await screen.type(CTRL_C);
  assert.equal(await screen.exit(), 130, screen.text);
  await worker.assertGone();
  const worktree = await assertCancelled(world, "Ctrl-C");
  assert.equal(world.read(join(worktree, "src/work")), "0\n1\n2\n3\n4\n");
  assert.equal((await world.oah("cancel", "--json")).ok().json.cancelled, false);
  assert.equal(world.calls.length, 6, "a cancel calls no engine");
});

Deno.test("a cancel ends a prompt, a check and a commit hook, and the run then goes on to its end", async () => {
  const once = (name) => `if [ -e "$WORLD/${name}" ]; then rm "$WORLD/${name}"; ${HANGS}; fi`;
  await using world = makeWorld({ standing: 'sh "$WORLD/check.sh"' });
  world.write(join(world.root, "check.sh"), once("slow-check"));
  world.write(".git/hooks/pre-commit", `#!/bin/sh\n${once("slow-hook")}\n`, 0o755);
  world.script({
    plan: [plans()],
    initial: [`${BUILDS}; touch "$WORLD/slow-check" "$WORLD/slow-hook"`],
    review: [APPROVES],
  });

  await using screen = openTerminal(world, RUN.slice(0, -1));
  await screen.sees(/Build this/);
  const asking = await world.status();
  assert.equal(asking.state, "needs you");
  assert.match(asking.next, /in the terminal that runs it/);
  await cancel(world, "at a prompt");
  assert.equal(await screen.exit(), 1, screen.text);
  assert.match(screen.text, /^OAH_CANCELLED: /m);

  for (const [args, doing] of [[["answer", "yes"], /^commit/], [["resume"], /^gate \S*S1/]]) {
    const run = world.spawn(...args);
    using slow = await hanging(world);
    await until(async () => doing.test((await world.status()).doing), String(doing));
    await cancel(world, `in ${doing}`);
    await slow.assertGone();
    (await run.done).refused("OAH_CANCELLED");
  }

  assert.match((await world.oah("resume")).ok().stdout, /^OAH_READY: /m);
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
  assert.equal(world.sh("git rev-list --count main..oah/t"), "1");
});

Deno.test("a run under nohup outlives a hang-up, ends a worker's server but not set-up's, and tells of a late note", async () => {
  await using world = withSleepers(makeWorld({ config: `[worktree]\nsetup = 'sh "$WORLD/setup.sh"'` }));
  world.write(join(world.root, "setup.sh"), detachedSleeper());
  world.script({
    plan: [plans()],
    initial: [`${detachedSleeper()}; ${BUILDS}`],
    review: [`${held("review")}; ${APPROVES}`],
  });
  // As under nohup, none of its outputs is a terminal.
  const run = world.spawn(...RUN);
  await reached(world, "review");
  await until(() => eventsOf(world).some(({ type }) => type === "probed"), "the clean room");
  await until(() => sleepersOf(world).length === 2, "only the worktree's and the reviewer's to be left");
  const [ofSetup, ...others] = linesIn(world, "sleepers").map(Number);
  assert.ok(others.length > 2);
  assert.equal(sleepersOf(world)[0], ofSetup);

  run.kill("SIGHUP");
  assert.match((await world.oah("log", "--message", "Use tabs.")).ok().stdout, /next brief/);
  release(world, "review");
  const unread = /No engine has read your note "Use tabs\."\. To have it done: oah fix t /;
  assert.match((await run.done).ok().stdout, unread);
  assert.deepEqual(sleepersOf(world), [ofSetup]);
  assert.match((await report(world, "--offline")).verdict, unread);
  assert.match(
    (await world.oah("log", "--message", "Please.")).ok().stdout,
    /no brief is to come[^]*oah fix t/,
  );
});

Deno.test("a secret is in nothing that oah stores, shows or tells, wherever it came from", async () => {
  const [own, shaped] = [
    ["hunter", "two", "Zq81", "mauve"].join("_"),
    ["sk", "ant", "Vx7q".repeat(8)].join("-"),
  ];
  const both = `${own} ${shaped}`;
  const says = 'echo "$ANTHROPIC_API_KEY $(cat "$WORLD/key")"';
  const config =
    `[notify]\ncommand = '{ cat; env | grep ^OAH_; } >>"$WORLD/told"; cat "$WORLD/key" >&2; exit 1'`;
  await using world = makeWorld({ config, files: { "check.sh": `${says}; sh src/hi.sh Ada` } });
  world.env.ANTHROPIC_API_KEY = own;
  world.write(join(world.root, "key"), shaped);
  const gates = [{ title: "Ada is greeted", check: "sh check.sh", expect: "Hello, Ada!", covers: ["AC1"] }];
  world.script({
    plan: Array(2).fill(plans({ gates, problem: `It leaks ${both}` })),
    // The first two fail with a key across the places where a message is cut.
    initial: [...[170, 390].map((n) => `echo "${".".repeat(n)}$ANTHROPIC_API_KEY" >&2; exit 1`), says],
    correction: [`${says}; ${says} >&2; ${BUILDS}`],
    review: [reviews(finding({ title: both, detail: both, fix_kind: "design" }))],
  });

  const results = [
    (await world.oah("run", `${shaped} greet with ${own}`, "--yes")).refused("OAH_ENGINE_FAILED"),
    (await world.oah("log", "--message", `Try ${both}`)).ok(),
    (await world.oah("resume")).refused("OAH_ENGINE_FAILED"),
    (await world.oah("resume")).refused("OAH_REVIEW_NEEDS_DECISION"),
    ...await Promise.all(
      [["status"], ["status", "--json"], ["log"], ["watch"]].map((args) => world.oah(...args)),
    ),
  ];
  assert.match(results[0].stderr, /^OAH_BILLING_VARIABLE: ANTHROPIC_API_KEY is set[^]*> plan/m);
  assert.match(results[0].stderr, /^OAH_NOTIFY_FAILED: /m);
  assert.match(results[3].stderr, /# recommended: /);
  const told = world.read(join(world.root, "told"));
  assert.match(told, /"event":"needs-you","code":"OAH_REVIEW_NEEDS_DECISION".*oah answer/);

  // The starts of the keys, so that half of one is found too.
  const pattern = "hunter.tw|vx7q";
  assert.doesNotMatch(told + results.map(({ all }) => all).join(""), new RegExp(pattern, "i"));
  assert.equal(world.sh(`grep -rlaiE '${pattern}' .git/oah "$HOME" "$TMPDIR" || true`), "");
  assert.match(world.sh("cat .git/oah/runs/*/006-correction/brief.md"), /\| \[secret\] \[secret\]/);
});
