import assert from "node:assert/strict";
import { join } from "node:path";
import { captureProgram, runProgram } from "../../src/platform/process.ts";
import { isAlive, put, until, World } from "../support/world.ts";

const HANG_MS = 60_000;
const context = (more = {}) => ({ platform: Deno.build.os, signal: new AbortController().signal, ...more });
const shell = (world, script, more = {}) => (
  { argv: ["/bin/sh", "-c", script], cwd: world.repo, env: world.env, totalMs: HANG_MS, ...more }
);
const capture = (world, script, more) => captureProgram(context(), shell(world, script, more));

/** Prints the id of a process in a session of its own, as engines start their commands. It outlasts any test. */
const OWN_SESSION =
  `node -e 'console.log(child_process.spawn("sleep", ["300"], { detached: true, stdio: "inherit" }).pid + "")' &`;
/** Prints three ids: its own, a child's, and that of a grandchild in its own session. */
const TREE = `echo $$; sleep 300 & echo $!; (${OWN_SESSION} wait) &`;

async function assertGone(output, count) {
  const pids = output.match(/\d+/g).map(Number);
  try {
    await until(() => !pids.some(isAlive), "the processes to end", 10_000);
  } catch (error) {
    for (const pid of pids.filter(isAlive)) Deno.kill(pid, "SIGKILL");
    throw error;
  }
  assert.equal(pids.length, count);
}

/** A slow machine may miss a short deadline before the tree stands, so the deadline grows until it has. */
async function withTree(run) {
  for (let ms = 400;; ms *= 3) {
    const result = await run(ms);
    if (result.stdout.match(/\d+/g)?.length === 3 || ms > HANG_MS) return result;
  }
}

for (const platform of [Deno.build.os, "windows"]) {
  const launcher = platform === "windows" ? "with the launcher for Windows, " : "";

  Deno.test(`${launcher}a program gets exactly its arguments, input, folder and environment`, async () => {
    await using world = new World();
    const words = ["", "two words", "$HOME `a` *", "'\"\\", "a\nb", "한글", "&&", "~"];
    const input = "é한".repeat(100_000);
    const script = 'printf "%s|" "$@" "$(pwd)" "$GIVEN" "$HOME" >&2; cat; exit 3';
    const { ended, code, ok, stdout, stderr } = await captureProgram(context({ platform }), {
      ...shell(world, script, { input, env: { PATH: world.env.PATH, GIVEN: "$a b" } }),
      argv: ["/bin/sh", "-c", script, "sh", ...words],
    });
    assert.deepEqual([ended, code, ok], ["exited", 3, false]);
    assert.equal(stderr, [...words, world.repo, "$a b", "", ""].join("|"));
    assert.ok(stdout === input, "characters survive the edges of chunks");
  });

  Deno.test(`${launcher}input is closed, and may go unread`, async () => {
    await using world = new World();
    for (const [script, input] of [["cat; echo ok", undefined], ["echo ok", "x".repeat(1 << 20)]]) {
      const { ok, stdout } = await captureProgram(context({ platform }), shell(world, script, { input }));
      assert.deepEqual([ok, stdout], [true, "ok\n"], script);
    }
  });

  Deno.test(`${launcher}a program that cannot be started says why, and is no success`, async () => {
    await using world = new World();
    for (const more of [{ argv: [`${world.root}/missing`] }, { cwd: `${world.root}/missing` }]) {
      const { ended, ok, stderr } = await captureProgram(context({ platform }), shell(world, "true", more));
      assert.deepEqual([ended, ok], ["unstarted", false]);
      assert.match(stderr, /missing/);
    }
  });
}

Deno.test("a program that a signal ended did not exit 0", async () => {
  await using world = new World();
  for (const [signal, expected] of [["KILL", 137], ["TERM", 143]]) {
    const { ok, code } = await capture(world, `echo passed; kill -${signal} $$`);
    assert.deepEqual([ok, code], [false, expected]);
  }
});

Deno.test("the total deadline ends the whole tree, even one that keeps talking and ignores SIGTERM", async () => {
  await using world = new World();
  const script = `trap '' TERM; ${TREE} while sleep 0.1; do echo . >&2; done`;
  const { ended, ok, stdout } = await withTree((totalMs) => capture(world, script, { totalMs }));
  await assertGone(stdout, 3);
  assert.deepEqual([ended, ok], ["timeout", false]);
});

Deno.test("silence ends the whole tree, and exiting 0 at that point is no success", async () => {
  await using world = new World();
  const script = `trap 'exit 0' TERM; ${TREE} wait`;
  const { ended, ok, stdout } = await withTree((idleMs) => capture(world, script, { idleMs }));
  await assertGone(stdout, 3);
  assert.deepEqual([ended, ok], ["idle", false]);
});

Deno.test("output on either stream puts off the idle deadline, and a deadline of months does not fire at once", async () => {
  await using world = new World();
  const talks = (stream) => `for n in 1 2 3 4 5 6 7 8 9 10 11 12; do sleep 0.2; echo . >&${stream}; done`;
  const runs = [1, 2].map((stream) => capture(world, talks(stream), { idleMs: 2000, totalMs: 2 ** 33 }));
  assert.deepEqual((await Promise.all(runs)).map(({ ok }) => ok), [true, true]);
});

Deno.test("a background child is ended with its program, and a daemon that holds the pipes is not waited for", async () => {
  await using world = new World();
  const child = await capture(world, "sleep 300 & echo $!");
  await assertGone(child.stdout, 1);
  const daemon = await capture(
    world,
    `{ ${OWN_SESSION} } >pid; until [ -s pid ]; do sleep 0.05; done; cat pid`,
  );
  Deno.kill(Number(world.read("pid")), "SIGKILL");
  assert.deepEqual([child.ok, daemon.ok, daemon.stdout], [true, true, world.read("pid")]);
});

/** Runs `TREE`, and calls `act` once all of it stands. */
function onceStanding(world, act, more = {}, signal = context().signal) {
  const seen = { stdout: "" };
  const onStdout = (text) => (seen.stdout += text).match(/\d+\n/g)?.length === 3 && act();
  seen.exit = runProgram(
    context({ signal }),
    shell(world, `${TREE} wait`, { onStdout, onStderr() {}, ...more }),
  );
  return seen;
}

Deno.test("a program that stays after its final event is ended, and told apart from one that timed out", async () => {
  await using world = new World();
  const finished = new AbortController();
  const seen = onceStanding(world, () => finished.abort(), { finished: finished.signal });
  const { ended } = await seen.exit;
  await assertGone(seen.stdout, 3);
  assert.equal(ended, "lingered");
});

Deno.test("an interrupt ends the whole tree and rejects with its reason, and after one nothing starts", async () => {
  await using world = new World();
  const interrupt = new AbortController();
  const seen = onceStanding(world, () => interrupt.abort(new Error("stopped")), {}, interrupt.signal);
  await assert.rejects(seen.exit, /stopped/);
  await assertGone(seen.stdout, 3);
  const onSpawn = () => assert.fail("it started");
  await assert.rejects(
    captureProgram(context({ signal: interrupt.signal, onSpawn }), shell(world, "true")),
    /stopped/,
  );
});

Deno.test("a listener that fails, as on a full disk, ends the program and passes its error on", async () => {
  await using world = new World();
  const seen = onceStanding(world, () => {
    throw new Error("no space left");
  });
  await assert.rejects(seen.exit, /no space left/);
  await assertGone(seen.stdout, 3);
});

Deno.test("on Windows a deadline has taskkill end the tree, and does not wait for what still holds the pipes", async () => {
  await using world = new World();
  // A stand-in for taskkill, which ends the leader only.
  put(`${world.bin}/taskkill`, '#!/bin/sh\necho "$@" >"${0%/*}/asked"\nkill -KILL "$2"\n', 0o755);
  const program = shell(world, "sleep 300 & echo $! >pid; wait", { totalMs: 1000 });
  // taskkill is found on the process's own PATH, which tests that run beside this one share.
  const driver = `
    import { captureProgram } from ${JSON.stringify(import.meta.resolve("../../src/platform/process.ts"))};
    Deno.env.set("PATH", ${JSON.stringify(world.env.PATH)});
    let pid;
    const host = { platform: "windows", signal: new AbortController().signal, onSpawn: (id) => pid = id };
    const exit = await captureProgram(host, ${JSON.stringify(program)});
    console.log(JSON.stringify({ ...exit, pid }));
    Deno.exit();`;
  const { stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["eval", driver],
    cwd: join(import.meta.dirname, "../.."),
    signal: AbortSignal.timeout(HANG_MS),
  }).output();
  Deno.kill(Number(world.read("pid")), "SIGKILL");
  const { ended, ok, pid } = JSON.parse(
    new TextDecoder().decode(stdout) || assert.fail(new TextDecoder().decode(stderr)),
  );
  assert.deepEqual([ended, ok, isAlive(pid)], ["timeout", false, false]);
  assert.equal(world.read(`${world.bin}/asked`), `/PID ${pid} /T /F\n`);
});
