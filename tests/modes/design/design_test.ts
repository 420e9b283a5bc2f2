import assert from "node:assert/strict";
import { join } from "node:path";
import { clarity, LONG_NAMES, NO_NAME, PROOF, question, rates, WHO } from "../../support/design.ts";
import { agrees, connect, picks } from "../../support/mcp_client.ts";
import { APPROVES, BUILDS, exists, makeWorld, plans, until } from "../../support/world.ts";

const WORK = { initial: [BUILDS], review: [APPROVES] };
const ASKS = "OAH_DESIGN_QUESTION";

async function written(world) {
  const { worktree } = await world.status();
  return {
    packet: world.read(join(worktree, ".oah/tasks/t/PACKET.md")),
    record: world.sh("[ ! -d docs ] || cat docs/wiki/task-records/*-t.md", worktree),
  };
}

Deno.test("oah design asks, writes a packet and a record, and one command builds and lands them", async () => {
  const note = "---\ntitle: Greeting tone\n---\n\nA greeting is always in English.\n";
  await using world = makeWorld({ files: { "docs/wiki/decisions/greeting-tone.md": note } })
    .script({ plan: [rates(0.4, NO_NAME, WHO, PROOF), rates(0.7, WHO, LONG_NAMES), rates(0.9)], ...WORK });
  const first = (await world.oah("design", "a better greeting", "--task", "t")).refused(ASKS);
  assert.match(
    first.stderr,
    /What is printed[^]*Why +It decides[^]*Recommend +Hello, world![^]*Ambiguity +0\.60/,
  );
  assert.doesNotMatch(first.stderr, /Who runs/);
  assert.match(world.brief("plan"), /Unknown unknowns[^]*A greeting is always in English/);

  (await world.oah("answer", "t", "say", "Print a hint & $HOME")).refused(ASKS);
  (await world.oah("answer", "t", "yes")).refused("OAH_USAGE", 2);
  (await world.oah("intent", "accept", "t")).refused("OAH_INTENT_AMBIGUOUS");
  (await world.oah("answer", "t", "don't know")).refused(ASKS);
  assert.deepEqual(world.calls, ["plan"]);
  const second = (await world.oah("answer", "t", "take")).refused(ASKS);
  assert.match(second.stderr, /Are long names cut short[^]*0\.60 → 0\.30/);
  assert.ok(world.brief("plan", 2).includes("no name is given? → Print a hint & $HOME"));

  const done = (await world.oah("answer", "t", "Cut them at 80 columns")).ok();
  assert.match(done.stdout, /0\.60 → 0\.30 → 0\.10[^]*^OAH_DESIGNED: [^]*^Next: oah answer t yes/m);
  assert.deepEqual(world.calls, ["plan", "plan", "plan"]);
  const { packet, record } = await written(world);
  for (const words of ["Print a hint & $HOME", "Cut them at 80 columns", PROOF.recommended]) {
    assert.ok(packet.includes(words) && record.split(words).length === 2, words);
  }
  assert.match(
    record,
    /^- Assumed: Who runs the greeting\? → A person in a shell \(the user did not know\)$/m,
  );

  const ready = (await world.oah("answer", "t", "yes")).ok();
  assert.match(ready.stdout, /^Assumed +Who runs[^]*^OAH_READY/m);
  for (const stage of ["initial", "review"]) assert.match(world.brief(stage), /Cut them at 80 columns/);
  (await world.land()).ok();
  assert.match(world.sh("git grep -h 'Decided by the user' main -- docs/wiki", world.remote), /80 columns/);
});

Deno.test("a finished design can be changed, but not over edits made by hand", async () => {
  await using world = makeWorld().script({ plan: [rates(0.9, WHO), rates(0.9)] });
  assert.equal(
    (await world.oah("design", "greet", "--task", "t", "--yes", "--json")).ok().json.code,
    "OAH_DESIGNED",
  );
  assert.deepEqual(world.calls, ["plan"]);
  (await world.oah("answer", "t", "back")).refused(ASKS);
  (await world.oah("answer", "t", "say", "A cron job")).ok();
  const { packet, record } = await written(world);
  assert.match(record, /Who runs the greeting\? → A cron job/);
  assert.doesNotMatch(packet + record, /--yes/);

  const path = join((await world.status()).worktree, ".oah/tasks/t/PACKET.md");
  world.write(path, packet.replaceAll("A cron job", "A nightly cron job"));
  (await world.oah("answer", "t", "say", "Shorter")).refused("OAH_USAGE", 2);
  assert.match((await world.oah("design")).ok().stdout, /A nightly cron job/);
});

Deno.test("a clear request, or a plan without clarity, costs one planning call and asks nothing", async () => {
  for (const plan of [rates(0.8, WHO), plans({ questions: [WHO] })]) {
    await using world = makeWorld().script({ plan: [plan] });
    const run = (await world.oah("run", "greet", "--json")).refused("OAH_INTENT_NOT_ACCEPTED");
    assert.match(run.json.details.join("\n"), /Who runs the greeting\? Assumed: A person/);
    assert.deepEqual([world.calls, run.json.design], [["plan"], undefined]);
  }
});

Deno.test("the clarity of the context counts only where there is code", async () => {
  const plan = [plans({ clarity: clarity(0.9, { context: 0.5 }), questions: [WHO] })];
  await using world = makeWorld({ remote: false }).script({ plan: [...plan, ...plan] });
  assert.match(
    (await world.oah("run", "greet")).refused(ASKS).stderr,
    /0\.16 \(existing[^]*least clear: context/,
  );
  world.sh("git rm -qr src && git commit -qm 'Start afresh'");
  (await world.oah("run", "greet")).refused("OAH_INTENT_NOT_ACCEPTED");
});

Deno.test("--yes lists what it assumed, and builds once that makes the plan clear", async () => {
  await using world = makeWorld().script({ plan: [rates(0.5, NO_NAME), rates(0.85)], ...WORK });
  assert.match(
    (await world.run()).ok().stdout,
    /^Assumed +What is printed.* Hello, world! \(taken by --yes\)/m,
  );
  const { packet, record } = await written(world);
  assert.match(packet, /Assumed: Hello, world! \(taken by --yes\)/);
  assert.equal(record, "", "nobody decided anything");
});

Deno.test("with --yes a request that stays ambiguous stops, and one reply goes on from there", async () => {
  await using world = makeWorld().script({
    plan: [rates(0.3, NO_NAME), rates(0.5, WHO), rates(0.9)],
    ...WORK,
  });
  const { json } = (await world.run("--json")).refused("OAH_INTENT_AMBIGUOUS");
  assert.deepEqual(json.design.questions.map(({ question }) => question), [NO_NAME.question, WHO.question]);
  assert.match(json.next, /^oah answer t say/);
  (await world.oah("resume", "t", "--yes")).refused("OAH_INTENT_AMBIGUOUS");
  (await world.oah("call", "builder", "--stage", "plan")).refused("OAH_INTENT_AMBIGUOUS");
  assert.deepEqual(world.calls, ["plan", "plan"]);
  const key = "sk-ant-api03-0123456789abcdefghijklmnopqrstuvwxyz";
  const reply = `1. Nothing\r\n### Constraints\r\n2. Cron, with ${key}`;
  assert.match((await world.oah("answer", "t", "say", reply)).ok().stdout, /^OAH_READY/m);
  const { packet, record } = await written(world);
  assert.match(packet, /^- Also: 1\. Nothing ### Constraints 2\. Cron/m);
  assert.ok(!(packet + record + world.brief("plan", 3)).includes(key));
});

Deno.test("an override is in the confirmation, the summary, the landing, the report and the wiki", async () => {
  await using world = makeWorld().script({ plan: [rates(0.5, NO_NAME)], ...WORK });
  const told = /overrode the limit on ambiguity \(ambiguity 0\.50 is above 0\.2.*: only a sketch/;
  (await world.oah("run", "greet", "--task", "t")).refused(ASKS);
  const override = ["answer", "t", "override", "only a sketch"];
  (await world.oah(...override, { env: { OAH_WORKER: "1" } })).refused("OAH_WORKER_REFUSED");
  assert.match((await world.oah(...override)).refused("OAH_INTENT_NOT_ACCEPTED").stderr, told);
  assert.match((await world.oah("answer", "t", "yes")).ok().stdout, told);
  assert.match((await world.oah("status", "t")).ok().stdout, told);
  (await world.oah("report", "t", "--offline", "--out", "../report.html")).ok();
  assert.match(world.read("../report.html"), told);
  assert.match((await written(world)).record, told);
  assert.match((await world.land()).ok().stdout, told);
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
});

Deno.test("no answer is lost to a bad plan, an exhausted budget or a kill", async () => {
  const bad = [
    [plans({ clarity: clarity(0.9, { goal: 1.5 }) }), /clarity\.goal: .*<=1.*1\.5/],
    [rates(-0.1), /clarity\.goal: .*>=0/],
    [rates(0.5, question(" ", "x")), /questions\.0\.question: must not be empty/],
    [rates(0.5, question("?", "x")), /questions\.0\.question must not be empty/],
    [rates(0.5, question("Who?", "")), /questions\.0\.recommended must not be empty/],
    [plans(), /clarity is missing/],
  ];
  const hangs = 'touch "$WORLD/planning"; sleep 60';
  await using world = makeWorld().script({
    plan: [rates(0.5, WHO), ...bad.map(([turn]) => turn), hangs, rates(1)],
  });
  (await world.oah("design", "greet", "--task", "t", "--max-calls", "1")).refused(ASKS);
  (await world.oah("answer", "t", "say", "A cron job")).refused("OAH_BUDGET_EXHAUSTED");
  let said = "";
  for (let n = 0; n < bad.length / 2; n++) {
    said += (await world.oah("resume", "t", "--max-calls", "20")).refused("OAH_PLAN_INVALID").stderr;
  }
  for (const [, message] of bad) assert.match(said, message);

  const run = world.spawn("resume", "t");
  await until(() => exists(join(world.root, "planning")));
  run.kill("SIGKILL");
  await run.done;
  assert.match((await world.oah("design", "greet")).ok().stdout, /Who runs the greeting\? → A cron job/);
  for (let n = 2; n <= world.calls.length; n++) assert.match(world.brief("plan", n), /→ A cron job/);
  assert.match((await world.oah("log", "t")).ok().stdout, /A cron job/);
});

Deno.test("a lead relays the conversation through MCP, and the user confirms each answer", async () => {
  await using world = makeWorld().script({ plan: [rates(0.5, NO_NAME, WHO), rates(0.9)] });
  await using client = await connect(world);
  await client.gets("OAH_BACKGROUND", "run", { request: "greet", task: "t" });
  const asked = await client.call("wait");
  assert.match(
    asked.text,
    /^OAH_DESIGN_QUESTION: What is printed[^]*Recommend +Hello, world![^]*answer t say/m,
  );
  assert.equal(asked.isError, false);
  client.user = () => picks("no");
  await client.gets("OAH_USER_DECLINED", "answer", { choice: "override" });
  client.user = agrees;
  await client.gets("OAH_BACKGROUND", "answer", { choice: "say", text: "A hint" });
  assert.match(client.forms.at(-1), /What is printed[^]*Your words A hint/);
  assert.match((await client.call("wait")).text, /^OAH_DESIGN_QUESTION: Who runs/m);
  await client.gets("OAH_BACKGROUND", "answer", { choice: "take" });
  assert.match(
    (await client.call("wait")).text,
    /given\? → A hint[^]*0\.50 → 0\.10[^]*^Next: oah answer t yes/m,
  );
  assert.deepEqual(world.calls, ["plan", "plan"]);
});
