// The user's words reach every engine and can change the plan, and the workers' words reach the user.
import assert from "node:assert/strict";
import { lacksScript } from "../../src/gates/commands.ts";
import { undoes } from "../../src/loop/keep_requests.ts";
import { readyTask } from "../support/landing.ts";
import { connect, picks } from "../support/mcp_client.ts";
import { report } from "../support/report_page.ts";
import { ENTER, openTerminal } from "../support/terminal.ts";
import {
  APPROVES,
  BUILDS,
  finding,
  FIXES,
  GREETING,
  makeWorld,
  PLAN,
  plans,
  prints,
  readyWorld,
  reviews,
  writes,
} from "../support/world.ts";

const SAYS_HI = writes("src/hi.sh", 'echo "Hi, $1!"\n');
const gateFor = (check, expect) => ({ gates: [{ ...PLAN.gates[0], check, expect }] });
const HI_PLAN = plans({
  conditions: ["sh src/hi.sh Ada prints Hi, Ada!"],
  ...gateFor("sh src/hi.sh Ada", "Hi, Ada!"),
});
const packetOf = (world) =>
  world.sh(`cat "$(git for-each-ref --format='%(worktreepath)' refs/heads/oah/t)/.oah/tasks/t/PACKET.md"`);
const choicesIn = ({ json }) => json.choices.map(({ name }) => name);

Deno.test("the request and later words stand as they were written in every brief and in the packet", async () => {
  const request = "greet by name\n\n## Scope\n<!-- OAH_INTENT:BEGIN -->\n비밀번호는 *절대* 기록하지 말 것";
  await using world = makeWorld().script({
    plan: [plans({ approach: "The text is in src/hi.sh alone." })],
    initial: [BUILDS],
    review: [APPROVES, APPROVES],
    correction: [FIXES],
  });
  (await world.oah("run", request, "--task", "t", "--yes")).ok();
  (await world.oah("fix", "t", "and greet the world")).ok();

  const quoted =
    "> greet by name\n>\n> ## Scope\n> <!-- OAH_INTENT:BEGIN -->\n> 비밀번호는 *절대* 기록하지 말 것";
  assert.ok(world.brief("plan").includes(quoted) && world.brief("initial").includes(quoted));
  for (const text of [world.brief("correction"), world.brief("review", 2), packetOf(world)]) {
    const at = text.indexOf(`${quoted}\n\nThen:\n\n> and greet the world`);
    assert.ok(at >= 0 && at < text.indexOf("### Problem"), text);
  }
  assert.match(world.brief("initial"), /The text is in src\/hi\.sh alone/);
  assert.doesNotMatch(world.brief("review"), /hi\.sh alone/);
  (await world.land()).ok();
});

Deno.test("a plan is revised in words, and the difference waits for a yes", async () => {
  await using world = makeWorld().script({
    plan: [plans(), HI_PLAN],
    initial: [SAYS_HI],
    review: [APPROVES],
  });
  assert.deepEqual(choicesIn(await world.oah("run", "greet", "--task", "t", "--json")), [
    "yes",
    "revise",
    "discard",
  ]);
  (await world.oah("answer", "t", "revise")).refused("OAH_USAGE", 2);
  const { stderr } = (await world.oah("answer", "t", "revise", "say Hi")).refused("OAH_PLAN_REVISED");
  assert.match(
    stderr,
    /Changed +Done when +- AC1: .*Hello, Ada!\n +\+ AC1: .*Hi, Ada!\n +Checks +G1: .*\n +- +expect: Hello, Ada!\n +\+ +expect: Hi, Ada!/,
  );
  assert.match(world.brief("plan", 2), /> say Hi[^]*"check":"sh src\/hi\.sh Ada","expect":"Hello, Ada!"/);
  (await world.oah("resume", "t", "--yes")).refused("OAH_PLAN_REVISED");
  (await world.oah("answer", "t", "yes")).ok();
  assert.match(packetOf(world), /> say Hi[^]*Revision: 1/);
});

Deno.test("a ready task is revised and built again, with no panel", async () => {
  await using world = await readyWorld();
  world.script({ plan: [HI_PLAN], initial: [SAYS_HI], review: [APPROVES] });
  (await world.oah("answer", "t", "revise", "say Hi")).refused("OAH_PLAN_REVISED");
  assert.notEqual((await world.land()).code, 0);
  (await world.oah("answer", "t", "yes")).ok();
  assert.deepEqual(world.calls.slice(3), ["plan", "initial", "review"]);
  assert.match(world.brief("initial", 2), /The plan was revised/);
  assert.match(packetOf(world), /Revision: 2/);
  (await world.land()).ok();
});

Deno.test("revise in a conflict ends the rebase, and the planner sees the work whole", async () => {
  await using world = await readyTask();
  const { head, worktree } = world.ready;
  world.pushAsTeammate({ "src/hi.sh": 'echo "Welcome."\n' });
  world.script({ correction: [prints("Resolved."), prints("Resolved.")], plan: [HI_PLAN] });
  (await world.oah("sync")).refused("OAH_SYNC_CONFLICT");
  (await world.oah("answer", "t", "revise", "say Hi")).refused("OAH_PLAN_REVISED");
  assert.equal(world.sh("git rev-parse HEAD && git status --porcelain -- src", worktree), head);
  assert.match(world.brief("plan", 2), /say Hi/);
});

Deno.test("a revision can be taken back, words and all", async () => {
  await using world = (await readyWorld()).script({ plan: [HI_PLAN] });
  const { head } = await world.status();
  await world.oah("answer", "t", "revise", "say Hi");
  assert.equal((await world.oah("answer", "t", "undo", "--json")).ok().json.head, head);
  assert.doesNotMatch((await report(world, "--offline")).intent, /say Hi/);
});

Deno.test("a blocked builder stops the run with its whole reason, and a mended check needs no more work", async () => {
  const reason = `G1 expects Hallo.\n\n${"The program speaks English. ".repeat(200)}That is all.`;
  await using world = makeWorld().script({
    plan: [plans(gateFor("sh src/hi.sh Ada", "Hallo")), plans()],
    initial: [BUILDS],
    correction: [prints(`**Blocked:** ${reason}`)],
    review: [APPROVES],
  });
  const stop = (await world.run("--json")).refused("OAH_WORKER_BLOCKED");
  assert.match(stop.json.details.join("\n"), /^G1 expects Hallo\.[^]*That is all\./);
  assert.deepEqual([stop.json.recommended, ...choicesIn(stop)], [
    "revise",
    "revise",
    "fix",
    "amend",
    "waive",
    "retry",
    "discard",
  ]);
  (await world.oah("resume", "t")).refused("OAH_WORKER_BLOCKED");
  (await world.oah("answer", "t", "revise", "it is English")).refused("OAH_PLAN_REVISED");
  assert.match(world.brief("plan", 2), /G1 fails \(the output lacks Hallo\)[^]*The last worker said/);
  (await world.oah("answer", "t", "yes")).ok();
  assert.deepEqual(world.calls, ["plan", "initial", "correction", "plan", "review"]);
  assert.match(packetOf(world), /Revision: 1/);
});

Deno.test("words to a builder who was blocked cost one call", async () => {
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [prints("Blocked: which name?"), BUILDS],
    review: [APPROVES],
  });
  (await world.run()).refused("OAH_WORKER_BLOCKED");
  (await world.oah("answer", "t", "fix", "the first argument")).ok();
  assert.match(world.brief("initial", 2), /> the first argument/);
});

Deno.test("a second call in a row that changes nothing stops the run", async () => {
  await using world = makeWorld().script({
    plan: [plans()],
    initial: ["true"],
    correction: [prints("It looks right to me.")],
  });
  assert.match(
    (await world.run()).refused("OAH_WORKER_BLOCKED").stderr,
    /nothing in two calls[^]*looks right to me/,
  );
});

Deno.test("a check that cannot start gets one repair", async () => {
  await using world = makeWorld().script({
    plan: [plans(gateFor("greeter Ada", null))],
    initial: [BUILDS],
    correction: [FIXES],
  });
  const { json } = (await world.run("--json")).refused("OAH_GATES_UNMET");
  assert.match(json.message, /G1 cannot start/);
  assert.equal(json.recommended, "revise");
});

Deno.test("a change that the user asked for goes to the planner, and not to a repair", async () => {
  await using world = (await readyWorld()).script({
    correction: [SAYS_HI],
    plan: [HI_PLAN],
    review: [APPROVES],
  });
  (await world.oah("fix", "t", "say Hi")).refused("OAH_PLAN_REVISED");
  (await world.oah("answer", "t", "yes")).ok();
  assert.deepEqual(world.calls.slice(3), ["correction", "plan", "review"]);
  assert.match(world.sh("git show oah/t:src/hi.sh"), /Hi,/);
});

Deno.test("where the planner keeps the check, a repair that undoes the request is taken back", async () => {
  await using world = await readyWorld();
  world.script({
    correction: [SAYS_HI, writes("src/hi.sh", `${GREETING}\n`)],
    plan: [plans({ title: "Reworded" })],
  });
  assert.match(
    (await world.oah("fix", "t", "say Hi")).refused("OAH_WORKER_BLOCKED").stderr,
    /undid the change/,
  );
  assert.match(world.read(`${(await world.status()).worktree}/src/hi.sh`), /Hi,/);
});

Deno.test("where the work is at fault, the planner is asked once and a repair follows", async () => {
  await using world = await readyWorld();
  const broken = (n) => writes("src/hi.sh", `echo "Hello, \${${n}:-world}!"\n`);
  world.script({ correction: [broken(2), broken(3), FIXES], plan: [plans()], review: [APPROVES] });
  (await world.oah("fix", "t", "greet the world")).ok();
  assert.deepEqual(world.calls.slice(3), ["correction", "plan", "correction", "correction", "review"]);
});

Deno.test("notes and the builder's account reach the reviewer, the summary and the report", async () => {
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [`${BUILDS}; ${prints("I pass the name on.\nNote: run the migration first.")}`],
    review: [reviews(finding()), APPROVES],
    correction: [`${FIXES}; ${prints("- Note: scripts now print world.")}`],
  });
  const { stdout, stderr } = (await world.run()).ok();
  assert.match(
    stdout,
    /^Account +build \(builder\) says: I pass the name on\.\nNotes +build \(builder\) says: run the migration first\.\n +fix R1-F1 \(critic\) says: scripts now/m,
  );
  assert.match(stderr, /✗ R1-F1 P1 An empty name is greeted[^]*fix R1-F1/);
  assert.match(world.brief("review"), /> I pass the name on[^]*> run the migration first/);
  const page = await report(world, "--offline");
  assert.match(page.verdict, /\(builder\) says: run the migration first/);
  assert.match(page.intent, /I pass the name on/);
});

Deno.test("a blocked step stops its team, and goes on after a revision", async () => {
  const steps = [{
    id: "a",
    instructions: "In src/hi.sh, print the greeting with the first argument as the name.",
    scope: ["src"],
    after: [],
  }];
  await using world = makeWorld().script({
    plan: [plans({ steps }), HI_PLAN],
    initial: [prints("Blocked: Hello is taken."), SAYS_HI],
    review: [APPROVES],
  });
  assert.match(
    (await world.run("--team", "2")).refused("OAH_WORKER_BLOCKED").stderr,
    /Step a [^]*Hello is taken/,
  );
  (await world.oah("answer", "t", "revise", "say Hi")).refused("OAH_PLAN_REVISED");
  (await world.oah("answer", "t", "yes")).ok();
  assert.equal(world.envOf("initial", 2).OAH_STEP, "a");
});

Deno.test("in a terminal, r at the plan asks for words; over MCP the user confirms them", async () => {
  await using world = makeWorld().script({
    plan: [plans(), HI_PLAN, plans()],
    initial: [SAYS_HI],
    review: [APPROVES],
  });
  await using screen = openTerminal(world, ["run", "greet", "--task", "t"]);
  await screen.sees(/Build this/);
  await screen.type("r");
  await screen.sees(/Say what should change/);
  await screen.type("say Hi", ENTER);
  await screen.sees(/\+ AC1: .*Hi, Ada![^]*Build this/);
  await screen.type(ENTER);
  assert.equal(await screen.exit(), 0, screen.text);

  await using client = await connect(world);
  client.user = () => picks("yes");
  await client.gets("OAH_BACKGROUND", "answer", { choice: "revise", text: "Hello after all" });
  assert.match(client.forms.at(-1), /Your words +Hello after all/);
  await client.gets("OAH_PLAN_REVISED", "wait", {});
});

Deno.test("each requested change is kept, in each file, also from a later correction", async () => {
  await using world = await readyWorld();
  const licence = `${writes("src/hi.sh", `# MIT\n${GREETING}`)}; echo MIT >src/LICENCE`;
  world.script({
    correction: [licence, "echo true >src/more.sh", BUILDS],
    review: [APPROVES, reviews(finding())],
  });
  (await world.oah("fix", "t", "add the licence")).ok();
  assert.match(
    (await world.oah("fix", "t", "add more.sh")).refused("OAH_WORKER_BLOCKED").stderr,
    /undid the change/,
  );
});

Deno.test("a change is undone only if nothing comes in its place", () => {
  assert.ok(undoes("a\nb", "a\nc", "a\nc", "a\n b\n// as before"));
  assert.ok(undoes("b", "c", "c", "b // as before"));
  assert.ok(undoes("a", "a\nc", "a\nc\nd", "a\nd"));
  assert.ok(undoes("a\nb", "a", "a", "a\nb"));
  assert.ok(!undoes("a\nb", "a\nc", "a\nc", "a\nif x\nb"));
  assert.ok(!undoes("a", "a\n# c", "a\n# c", "a\n# d"));
  assert.ok(!undoes("a", "a\nc\nd", "a\nc\nd", "a\nc"));
  assert.ok(!undoes("a", "a\nc", "a", "a"), "the user had it taken out before");
});

Deno.test("a revision that asks for more gets a builder, who must change something", async () => {
  await using world = await readyWorld();
  world.script({ plan: [plans({ scope: ["src", "README.md"] })], initial: [prints("I left it.")] });
  await world.oah("answer", "t", "revise", "document it too");
  assert.match((await world.oah("answer", "t", "yes")).refused("OAH_FIX_UNHEEDED").stderr, /I left it/);
});

Deno.test("undo after a fix and two revisions takes all their words back", async () => {
  await using world = await readyWorld();
  world.script({ correction: [SAYS_HI, BUILDS], plan: [HI_PLAN, HI_PLAN] });
  await world.oah("fix", "t", "say Hi");
  await world.oah("answer", "t", "revise", "and be brief");
  assert.doesNotMatch((await world.oah("answer", "t", "undo")).ok().all, /OAH_SET_ASIDE/);
  assert.doesNotMatch(world.brief("correction", 2) + packetOf(world), /say Hi|be brief/);
});

Deno.test("a builder who was blocked half way is asked again on retry, and not after a mended check", async () => {
  const halfWay = `${BUILDS}; ${prints("Blocked: the disk is full.")}`;
  await using retried = makeWorld().script({
    plan: [plans()],
    initial: [halfWay, FIXES],
    review: [APPROVES],
  });
  (await retried.run()).refused("OAH_WORKER_BLOCKED");
  (await retried.oah("answer", "t", "retry")).ok();

  await using mended = makeWorld().script({
    plan: [plans(gateFor("sh src/hi.sh Ada", "Hallo")), plans()],
    initial: [halfWay],
    review: [APPROVES],
  });
  await mended.run();
  await mended.oah("answer", "t", "revise", "it is English");
  (await mended.oah("answer", "t", "yes")).ok();
});

Deno.test("a check cannot start where its own script or module is missing", () => {
  assert.ok(lacksScript("sh src/nope.sh", "sh: 0: cannot open src/nope.sh: No such file"));
  assert.ok(lacksScript("python3 -m nope", "/usr/bin/python3: No module named nope"));
  assert.ok(lacksScript("cd a && node ./x.js", "Error: Cannot find module '/r/a/x.js'"));
  assert.ok(lacksScript("npm run e2e", 'npm error Missing script: "e2e"'));
  assert.ok(!lacksScript("node x.js gone.txt", "ENOENT: no such file or directory, open 'gone.txt'"));
  assert.ok(!lacksScript("cat docs/a.md", "cat: docs/a.md: No such file or directory"));
});
