// Engines and checks that print a gigabyte, or never stop. Peak memory is read from /proc, so this needs Linux.
import assert from "node:assert/strict";
import { APPROVAL, codexSays } from "../support/engine_stand_ins.ts";
import {
  CLAUDE_BUILDS,
  CLAUDE_PLANS,
  DEAF,
  hanging,
  sample,
  standInWorld,
  usageAt,
} from "../support/unattended.ts";
import { APPROVES, BUILDS, makeWorld, plans } from "../support/world.ts";

const MAX_MIB = 300;
const GIGABYTE = "head -c 1000000000";
// One letter beyond Latin-1 makes V8 keep the whole text at two bytes a letter.
const LINES = `yes '✓ ${"all work and no play ".repeat(4)}' | ${GIGABYTE}; echo`;
const ONE_LINE =
  `node -e 'const text = Buffer.from("✓" + "x".repeat(49997)); require("stream").Readable.from(Array(20000).fill(text)).pipe(process.stdout)'; echo`;
const FLOODS = {
  "lines on stdout": LINES,
  "one line on stdout": ONE_LINE,
  "lines on stderr": `{ ${LINES}; } >&2`,
  "one line on stderr": `{ ${ONE_LINE}; } >&2`,
};
const EVENTS = `node -e '
  const text = "x".repeat(9930);
  const event = (id) => JSON.stringify({ type: "assistant", message: { content: [{ type: "tool_use", id: id + text }] } });
  require("stream").Readable.from(function* () {
    for (let n = 0; n < 1e5; n++) yield event(n) + "\\n";
  }()).pipe(process.stdout)'`;

async function survives(world, what) {
  assert.match((await world.run()).ok().stdout, /^OAH_READY: /m);
  const { peak, own } = usageAt(world, "review");
  console.log(`${what}: peak ${peak} MiB, ${own} ms of CPU`);
  assert.ok(peak < MAX_MIB, `${peak} MiB`);
  const kept = Number(world.sh("cat .git/oah/state.db* .git/oah/runs/t/*/* | wc -c"));
  assert.ok(kept < 64 << 20, `${kept} bytes are kept`);
}

const commandWorld = (plan, initial) =>
  makeWorld().script({ plan: [plan], initial: [initial], review: [`${sample("review")}; ${APPROVES}`] });

const claudeWorld = (initial) =>
  standInWorld().script({
    plan: [CLAUDE_PLANS],
    initial: [initial],
    review: [`${sample("review")}; ${codexSays(APPROVAL)}`],
  });

for (const [what, flood] of Object.entries(FLOODS)) {
  Deno.test(`1 GB as ${what} from a command engine is survived`, async () => {
    await using world = commandWorld(plans(), `${flood}; ${BUILDS}; echo The last word.`);
    await survives(world, what);
    assert.match(JSON.parse(world.read(".git/oah/runs/t/002-initial/result.json")).reply, /The last word\.$/);
  });
}

for (const [what, flood] of Object.entries({ ...FLOODS, "commands that never end": EVENTS })) {
  Deno.test(`1 GB as ${what} from a stand-in claude is survived, and its result is still read`, async () => {
    await using world = claudeWorld(`${flood}; ${CLAUDE_BUILDS}`);
    await survives(world, what);
    assert.equal((await world.status()).spend.usd, 0.5);
  });
}

Deno.test("a check that prints 1 GB on each output is survived, and judged by its end", async () => {
  const check = "grep -qF '$1' src/hi.sh && sh \"$WORLD/floods.sh\" && sh src/hi.sh Ada";
  const gates = [{ title: "Ada is greeted", check, expect: "Hello, Ada!", covers: ["AC1"] }];
  await using world = commandWorld(plans({ gates }), BUILDS);
  world.write(`${world.root}/floods.sh`, `{ ${ONE_LINE}; } >&2; ${LINES}`);
  await survives(world, "a check");
});

Deno.test("an engine that floods without end is ended at its deadline, with all that it started", async () => {
  await using world = makeWorld({ config: "timeout_min = 0.08" });
  const samples = `while sleep 0.5; do ${sample("now")}; mv "$WORLD/now.proc" "$WORLD/late.proc"; done`;
  world.script({ plan: [plans()], initial: [`yes '' & yes >&2 & ${samples} & ${DEAF}`] });
  const run = world.run();
  using worker = await hanging(world);
  (await run).refused("OAH_ENGINE_TIMEOUT");
  await worker.assertGone();
  const { peak } = usageAt(world, "late");
  console.log(`tiny lines without end: peak ${peak} MiB`);
  assert.ok(peak < MAX_MIB);
});
