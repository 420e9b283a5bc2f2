// The real SDK, in this process, against a stand-in for Jev on loopback.
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { join } from "node:path";
import { openRun } from "../../src/app/open.ts";
import { runTask } from "../../src/loop/run.ts";
import { openSession } from "../../src/platform/repository.ts";
import { jevRequest, skillQuestions } from "../../src/routing/jev_request.ts";
import { opinionOn, reorderSkills } from "../../src/routing/rerank.ts";
import { Task } from "../../src/task/task.ts";
import { loopback } from "../support/catalogues.ts";
import { forAll, originOf, textFrom } from "../support/unit.ts";
import { APPROVES, BUILDS, makeWorld, plans, put } from "../support/world.ts";

const KEY = ["planted", "key", "4711"].join("-");
const SOURCE = "planted_source_0815";
const SKILLS = ["first", "second", "third"].map((name) => ({ name, description: `The ${name} skill` }));

/** The later a skill is asked about, the better it fits. */
const says = (choice, confidence = 0.9) => ({ body }) => {
  const ids = Object.keys(JSON.parse(body).questions);
  return Response.json({
    answers: Object.fromEntries(ids.map((id, score) => [id, { choice, score, confidence }])),
  });
};

async function sessionIn(world, jev, env = {}) {
  const notices = [];
  const session = await openSession({
    ...{
      cwd: world.repo,
      env: { ...world.env, ...env },
      platform: Deno.build.os,
      signal: new AbortController().signal,
    },
    ...{ services: { typesafe: jev.url }, report: ({ code }) => code && notices.push(code) },
  });
  return { session, notices };
}

const filesIn = (folder) =>
  [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory, isFile }) =>
    isDirectory ? filesIn(join(folder, name)) : isFile ? join(folder, name) : []
  );

Deno.test("in a run Jev sets the tier; a planted key reaches only its header, and planted source no request", async () => {
  await using jev = loopback(says("max"));
  await using world = makeWorld({
    config: "[rerank]\nenabled = true",
    files: { "src/hi.sh": `# ${SOURCE}\n` },
  });
  world.write(".git/hooks/post-checkout", '#!/bin/sh\nenv >"$WORLD/hook.env"\n', 0o755);
  world.script({
    plan: [plans({ problem: `It says:\n\`\`\`\n${SOURCE}\n\`\`\`\n\n    ${SOURCE}\n\n    ${SOURCE}` })],
    initial: [BUILDS],
    review: [APPROVES],
  });
  const { session, notices } = await sessionIn(world, jev, {
    TYPESAFE_API_KEY: KEY,
    ARTIFICIAL_ANALYSIS_API_KEY: `${KEY}-aa`,
  });
  const task = await openRun(session, { request: `greet, as in ${SOURCE}`, task: "t", yes: true });
  assert.equal((await runTask(task)).next.kind, "ready");

  assert.deepEqual(["plan", "initial", "review"].map((stage) => world.envOf(stage).OAH_TIER), [
    "medium",
    "max",
    "max",
  ]);
  assert.deepEqual([task.state.lastCall.route.rerank, task.state.lastCall.route.tierFrom], ["used", "jev"]);
  assert.deepEqual(notices.filter((code) => code.includes("RERANK")), ["OAH_RERANK_SCOPE_WIDENED"]);
  assert.equal(jev.requests.filter(({ body }) => JSON.parse(body).questions.tier).length, 1);
  for (const { path, headers: { authorization, ...headers }, body } of jev.requests) {
    assert.deepEqual([path, authorization], ["/v1/systemone", `Bearer ${KEY}`]);
    const { state, ...rest } = JSON.parse(body);
    assert.deepEqual([Object.keys(rest), Object.keys(state), state.scope], [["model", "questions"], [
      "intent",
      "scope",
    ], "src"]);
    assert.match(state.intent, /It says:\n\(code left out\)[^]*The greeting names the person/);
    assert.doesNotMatch(state.intent, /Intent-ID|OAH_INTENT/);
    assert.doesNotMatch(body + JSON.stringify(headers), new RegExp(`${KEY}|${SOURCE}|${world.root}`));
  }
  const files = filesIn(world.root);
  for (const kind of [/state\.db/, /brief\.md$/, /initial\.1\.env$/, /result\.json$/, /hook\.env$/]) {
    assert.ok(files.some((path) => kind.test(path)), kind);
  }
  assert.deepEqual(
    files.filter((path) => new TextDecoder().decode(Deno.readFileSync(path)).includes(KEY)),
    [],
  );
});

Deno.test("Jev is asked only when enabled, with a key and nothing private, and each failure has its name", async () => {
  await using jev = loopback(says("high", 0.5));
  await using world = makeWorld({ remote: false });
  let serial = 0;
  /** A task with a store of its own, so that nothing is remembered. */
  async function taskWith(
    {
      intent = "Greet.",
      env = { TYPESAFE_API_KEY: KEY },
      settings = "rerank = { enabled = true, timeout_seconds = 30 }",
    } = {},
  ) {
    const { session, notices } = await sessionIn(world, jev, {
      ...env,
      OAH_STATE_DIR: join(world.root, `state${++serial}`),
    });
    const task = new Task(session, "t");
    task.record({ type: "opened", origin: originOf({ settings, checkout: session.stateDir }) }, {
      type: "accepted",
      acceptance: { revision: 1, digest: "", title: "", intent, packet: "", packetScope: [] },
    });
    return Object.assign(task, { notices });
  }
  const rerank = async (options) => (await opinionOn(await taskWith(options))).rerank;

  assert.equal(await rerank({ settings: null }), "unused(not-enabled)");
  assert.equal(await rerank({ env: {} }), "unused(no key)");
  const slack = ["https://hooks.slack.com/services", "T0123ABCD", "B0123ABCD", "a1b2c3d4e5f6a1b2c3d4e5f6"]
    .join("/");
  for (const text of [KEY, "/home/ada/x", slack, `${"x ".repeat(20_000)} ada@corp.test`]) {
    const task = await taskWith({ intent: `Use ${text} here` });
    assert.deepEqual([await opinionOn(task), task.notices], [{ rerank: "unused(secret)" }, [
      "OAH_RERANK_SECRET",
    ]]);
  }
  const leaky = [...SKILLS, { name: "x", description: `Uses ${KEY}` }];
  assert.equal((await reorderSkills(await taskWith(), leaky)).rerank, "unused(secret)");
  for (const config of ["rerank = { enabled = false }", "rerank = { enabled = flase }"]) {
    const task = await taskWith();
    put(join(task.state.checkout, ".oah/config.toml"), config);
    assert.equal((await opinionOn(task)).rerank, "unused(not-enabled)", "switched off since the task began");
  }

  const keychain = (script) =>
    put(
      join(world.bin, { darwin: "security", linux: "secret-tool" }[Deno.build.os]),
      `#!/bin/sh\n${script}\n`,
      0o755,
    );
  keychain("sleep 60");
  const locked = await taskWith({ env: {}, settings: "rerank = { enabled = true, timeout_seconds = 0.05 }" });
  assert.equal((await opinionOn(locked)).rerank, "unused(keychain timeout)");
  keychain("echo stored");
  assert.equal((await opinionOn(locked)).rerank, "unused(keychain timeout)", "it is not waited for again");
  assert.equal(jev.requests.length, 0);

  const stored = await taskWith({ env: {} });
  assert.deepEqual(await opinionOn(stored), {
    rerank: "used",
    answer: { tier: "high", confidence: 0.5, counts: false },
  });
  assert.equal(jev.requests[0].headers.authorization, "Bearer stored");
  assert.deepEqual(await reorderSkills(stored, SKILLS), {
    names: ["third", "second", "first"],
    rerank: "used",
  });

  const quotesKey = (status) => () => Response.json({ detail: { message: `Bad ${KEY}` } }, { status });
  const failures = {
    "unauthorized 401": quotesKey(401),
    "rate-limited 429": quotesKey(429),
    "overloaded 529": quotesKey(529),
    "HTML page": () => new Response("<html>Sign in</html>"),
    "cut answer": () => new Response('{"answers":{"tier":{"cho'),
    "changed answer": says("impossible"),
    "timeout": () => null,
  };
  for (const [reason, answer] of Object.entries(failures)) {
    jev.answer = answer;
    const task = await taskWith(
      reason === "timeout" ? { settings: "rerank = { enabled = true, timeout_seconds = 0.05 }" } : {},
    );
    const before = jev.requests.length;
    assert.deepEqual(await opinionOn(task), { rerank: `unused(${reason})` });
    assert.ok(task.notices.includes("OAH_RERANK_FAILED"));
    assert.deepEqual((await reorderSkills(task, SKILLS)).names, ["first", "second", "third"]);
    assert.ok(
      jev.requests.length - before <= (reason.includes("401") ? 2 : 1),
      "no retry, and a pause after an outage",
    );
  }
});

Deno.test("property: a request is at most 16,000 characters, whatever the task holds", () => {
  const long = fc.tuple(textFrom(["word ", '"', "😀"]), fc.nat(4000)).map(([text, times]) =>
    text.repeat(times)
  );
  return forAll(40, long, long, fc.nat(40), (intent, other, n) => {
    const skills = Array(n).fill({ name: "s", description: other });
    const request = jevRequest(
      "m",
      { intent, scope: Array(5 * n).fill("src/folder/file.ts") },
      skillQuestions(skills),
    );
    assert.ok(request ? JSON.stringify(request).length <= 16_000 : /\p{Cc}|\p{Cs}|"/u.test(other));
  });
});
