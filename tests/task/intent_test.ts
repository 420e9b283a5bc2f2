import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { edit, LEDGER, ledgerOf, PACKET, planFile } from "../support/ledgers.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  finding,
  FIXES,
  makeWorld,
  manualWorld,
  PLAN,
  plans,
  reviews,
} from "../support/world.ts";

const intentIn = (packet) => /<!-- OAH_INTENT:BEGIN -->[^]*<!-- OAH_INTENT:END -->\n/.exec(packet)[0];
const digestOf = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;

Deno.test("the accepted intent reaches every engine byte for byte, and its digest is recorded", async () => {
  // What a template, a replacement pattern, a shell, a normaliser or a trim would each change.
  const problem = '{{scope}} {{job}} $& $\' `id` $(id) \\n "q"  \n\tcafe\u0301 café 한글 🙂';
  await using world = makeWorld().script({
    plan: [plans({ problem })],
    initial: ["true"],
    correction: [BUILDS, FIXES],
    review: [reviews(finding()), APPROVES],
  });
  (await world.run()).ok();

  const intent = intentIn(world.read(`${(await world.status()).worktree}/${PACKET}`));
  assert.ok(intent.includes(problem), intent);
  assert.deepEqual(world.calls, ["plan", "initial", "correction", "review", "correction", "review"]);
  for (const call of [["initial"], ["correction", 1], ["correction", 2], ["review", 1], ["review", 2]]) {
    assert.ok(world.brief(...call).includes(intent), `the brief of ${call}`);
  }
  const status = await world.status();
  assert.deepEqual(status.intent, { revision: 1, digest: digestOf(intent) });
  assert.deepEqual(status.rounds.map((round) => round.intent), [digestOf(intent), digestOf(intent)]);
});

Deno.test("an edit to an accepted intent needs a new revision and a new acceptance", async () => {
  await using world = (await manualWorld()).script({ initial: [BUILDS] });
  const show = async () => (await world.oah("intent", "show", "--json")).ok().json;
  const first = digestOf(intentIn(world.read(PACKET)));

  world.write(PACKET, world.read(PACKET).replaceAll("\n", "\r\n"));
  const { binding, digest } = await show();
  assert.deepEqual([binding, digest], ["current", first], "line ends are no edit");

  edit(world, PACKET, "names the person", "names the person politely");
  (await world.oah("call", "builder")).refused("OAH_INTENT_REVISION_REQUIRED");
  (await world.oah("intent", "accept")).refused("OAH_INTENT_REVISION_REQUIRED");
  edit(world, PACKET, "Revision: 1", "Revision: 2");
  for (const command of [["call", "builder"], ["review"], ["finish"], ["start"]]) {
    (await world.oah(...command)).refused("OAH_INTENT_NOT_CURRENT");
  }
  const stale = await show();
  assert.deepEqual([stale.binding, stale.accepted_digest], ["stale", first]);
  assert.deepEqual(world.calls, []);

  const { json } = (await world.oah("intent", "accept", "--json")).ok();
  const second = intentIn(world.read(PACKET).replaceAll("\r\n", "\n"));
  assert.deepEqual([json.revision, json.digest], [2, digestOf(second)]);
  (await world.oah("call", "builder")).ok();
  assert.ok(world.brief("initial").includes(second));
});

Deno.test("a packet by hand binds only once it is filled in, covered by gates and really accepted", async () => {
  await using world = makeWorld();
  (await world.oah("packet", "new", "t", "--scope", "src")).ok();
  assert.match(
    (await world.oah("intent", "accept")).refused("OAH_PACKET_PLACEHOLDER").stderr,
    /PACKET\.md:\d+/,
  );
  edit(world, PACKET, /\(fill in.*/g, "It greets.");
  edit(world, PACKET, "- AC1: It greets.", "- AC1: It greets.\n- AC2: It is polite.");
  edit(world, PACKET, "Status: draft", "Status: accepted");
  (await world.oah("start")).refused("OAH_INTENT_NOT_ACCEPTED");
  (await world.oah("packet", "new", "t")).refused("OAH_PACKET_EXISTS");

  world.write(LEDGER, ledgerOf({ G1: ['CHECK: touch "$WORLD/ran"'] }));
  assert.match(
    (await world.oah("intent", "accept")).refused("OAH_GATES_UNCOVERED").stderr,
    /AC2: It is polite/,
  );
  (await world.oah("gates", "check", "--approve")).refused("OAH_GATES_UNCOVERED");
  assert.ok(!exists(`${world.root}/ran`));

  Deno.removeSync(`${world.repo}/${LEDGER}`);
  (await world.oah("gates", "new")).ok();
  assert.deepEqual(world.read(LEDGER).match(/COVERS: .*/g), ["COVERS: AC1", "COVERS: AC2"]);
  (await world.oah("intent", "accept")).ok();
  assert.deepEqual((await world.oah("start", "--json")).ok().json.lease.scope, ["src"]);
});

Deno.test("a plan that leaves a success condition without a gate is never built", async () => {
  const conditions = [...PLAN.conditions, "An empty name is refused"];
  await using world = makeWorld().script({ plan: [plans({ conditions }), plans({ conditions })] });
  const from = planFile(world, { conditions });
  (await world.oah("packet", "new", "byhand", "--from", from)).refused("OAH_GATES_UNCOVERED");
  assert.ok(!exists(`${world.repo}/.oah/tasks`));

  assert.match((await world.run()).refused("OAH_PLAN_INVALID").stderr, /AC2/);
  assert.deepEqual(world.calls, ["plan", "plan"]);
  assert.match(world.brief("plan", 2), /covers AC2/, "the planner is told what was wrong");
});
