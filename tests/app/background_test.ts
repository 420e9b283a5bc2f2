import assert from "node:assert/strict";
import { join } from "node:path";
import { CTRL_C, openTerminal } from "../support/terminal.ts";
import { held, reached, release } from "../support/unattended.ts";
import { APPROVES, BUILDS, exists, makeWorld, manualWorld, OAH, plans, until } from "../support/world.ts";

Deno.test("a background run outlives its terminal, and can be seen, steered and waited for", async () => {
  const config =
    `[notify]\ncommand = 'cat >>"$WORLD/told"; echo "$OAH_TASK $OAH_EVENT $OAH_CODE" >>"$WORLD/told"'`;
  await using world = makeWorld({ config });
  world.script({ plan: [plans()], initial: [`${held("build")}; ${BUILDS}`], review: [APPROVES] });

  // A shell that stays, so that there is a terminal to close and a hang-up for its whole group.
  const shell =
    `/bin/stty cols 200 rows 50; trap 'trap - HUP; touch "$WORLD/hung-up"; kill -HUP 0' HUP; ${OAH} run greet --task t --background; sleep 600 & wait`;
  const terminal = new Deno.Command("/usr/bin/script", {
    args: Deno.build.os === "darwin"
      ? ["-q", "/dev/null", "/bin/sh", "-c", shell]
      : ["-qec", shell, "/dev/null"],
    ...{ cwd: world.repo, clearEnv: true, env: { ...world.env, TERM: "xterm", SHELL: "/bin/sh" } },
    ...{ stdin: "piped", stdout: "piped", stderr: "null" },
  }).spawn();
  let screen = "";
  const reading = terminal.stdout.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => void (screen += text) }));
  const keyboard = terminal.stdin.getWriter();
  try {
    await until(() => screen.includes("Build this"), "the plan");
    assert.deepEqual(world.calls, ["plan"], "the plan is still confirmed first");
    await keyboard.write(new TextEncoder().encode("y"));
    await until(() => screen.includes("OAH_BACKGROUND:"), "the hand-over");
    await reached(world, "build");
  } finally {
    terminal.kill("SIGKILL");
    await Promise.allSettled([terminal.status, reading, keyboard.close()]);
  }
  await until(() => exists(join(world.root, "hung-up")), "the hang-up");

  const status = await world.status();
  assert.deepEqual([status.state, status.stage, status.spend.calls], ["running", "initial", 1]);
  const { stdout } = (await world.oah("status")).ok();
  assert.match(
    stdout,
    /State +running: build \(builder\)[^]*Spent +1 of 60 .*cost unknown[^]*Activity +\S+ ago/,
  );
  (await world.oah("wait", "--timeout-seconds", "0.1")).refused("OAH_STILL_RUNNING", 75);
  (await world.oah("resume", "--background")).refused("OAH_TASK_BUSY");

  await using glance = openTerminal(world, ["watch"]);
  await glance.sees(/✓ plan \(builder\)[^]*build \(builder\)/);
  (await world.oah("log", "--message", "Keep it POSIX.")).ok();
  await glance.sees(/your note: Keep it POSIX\.[^]*build \(builder\)/);
  await glance.type(CTRL_C);
  assert.equal(await glance.exit(), 0, glance.text);

  const [watch, wait] = [world.spawn("watch"), world.spawn("wait", "--json")];
  release(world, "build");
  const { code, unread_notes } = (await wait.done).ok().json;
  assert.deepEqual([code, unread_notes], ["OAH_READY", []]);
  assert.match((await watch.done).ok().stderr, /✓ build \(builder\): 1 file changed[^]*✓ review 1/);
  assert.match((await watch.done).stdout, /^OAH_READY: /m);
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
  assert.doesNotMatch(world.brief("initial"), /POSIX/);
  assert.match(world.brief("review"), /Keep it POSIX\./);

  const told = world.read(join(world.root, "told")).trim().split("\n");
  assert.deepEqual([told[1], told[3], told.length], [
    "t needs-you OAH_INTENT_NOT_ACCEPTED",
    "t ready OAH_READY",
    4,
  ]);
  assert.equal(JSON.parse(told[2]).next, "oah land t");
});

Deno.test("wait gives a background call's answer, or its failure", async () => {
  await using world = await manualWorld();
  world.script({ initial: [`${held("call")}; ${BUILDS}; echo All done.`, "echo Out of ideas >&2; exit 3"] });
  const env = { CODEX_API_KEY: "short" };
  const { stderr } = (await world.oah("call", "builder", "--background", { env })).ok();
  assert.match(stderr, /^OAH_BILLING_VARIABLE: CODEX_API_KEY /m);
  release(world, "call");
  assert.match((await world.oah("wait")).ok().stdout, /^All done\.$/m);
  assert.equal(world.sh("sh src/hi.sh Ada"), "Hello, Ada!");

  (await world.oah("call", "builder", "--background")).ok();
  assert.match((await world.oah("wait")).refused("OAH_ENGINE_FAILED").stderr, /exited with 3: Out of ideas/);
});
