import assert from "node:assert/strict";
import { join } from "node:path";
import { exists, GREETING } from "../support/world.ts";
import { engineWorld, stages } from "./engine_world.ts";
import { TOKENS_PER_REQUEST } from "./model_server.ts";
import { APPROVES, plans } from "./turns.ts";

/** Ten files of 200 lines and 8 kB each. */
const FILES = Object.fromEntries(Array.from({ length: 10 }, (_, file) => [
  `notes/${file}.txt`,
  Array.from({ length: 200 }, (_, line) => `${`Line ${line} of file ${file} `.padEnd(39, "says more ")}\n`)
    .join(""),
]));

const readingFirst = (turn) =>
  function* (call) {
    if (!call.isResumed) { for (const path of Object.keys(FILES)) yield call.read(path); }
    return yield* turn(call);
  };

const runs = (command) =>
  function* (call) {
    yield call.shell(command);
    return call.say("Done.");
  };

const sizeOf = (text) => new TextEncoder().encode(text).length;

/** A request's tools, instructions and messages, in the order in which a model reads them. */
const piecesOf = ({ tools = [], system, instructions, messages, input }) =>
  [...tools, ...[system ?? instructions ?? []].flat(), ...messages ?? input].map((piece) =>
    // Neither a mark for the cache nor the form of a lone text changes what is read.
    JSON.stringify(piece, (key, value) =>
      key === "cache_control" || key === "id"
        ? undefined
        : key === "content" && typeof value === "string"
        ? [{ type: "text", text: value }]
        : value)
  );

/**
 * `fresh` counts each piece once in each conversation. `uncached` counts all that follows a request's first difference
 * from the one before it in its conversation, as a cache of prefixes would.
 */
function inputBytes(calls) {
  const bytes = { fresh: 0, uncached: 0 };
  let [seen, last] = [new Set(), []];
  for (const { isResumed, requests } of calls) {
    if (!isResumed) [seen, last] = [new Set(), []];
    for (const pieces of requests.map(piecesOf)) {
      const same = pieces.findIndex((piece, index) => piece !== last[index]);
      bytes.uncached += same < 0 ? 0 : sizeOf(pieces.slice(same).join(""));
      bytes.fresh += sizeOf(pieces.filter((piece) => !seen.has(piece)).join(""));
      [seen, last] = [seen.union(new Set(pieces)), pieces];
    }
  }
  return bytes;
}

/** Plan, build, one repair and a review, all by one engine. `forgets` deletes its conversations after each call. */
async function story(engine, forgets) {
  await using world = engineWorld({ config: stages(engine, engine), files: FILES });
  if (forgets) {
    const program = join(world.bin, engine);
    const forget =
      'case " $* " in *" --resume "*|*" resume "*) rm -rf ~/.claude/projects ~/.codex/sessions;; esac';
    Deno.writeTextFileSync(program, world.read(program).replace("\nexec ", `\n${forget}\nexec `));
  }
  const outside = join(world.repo, "outside.txt");
  world.model.script(
    readingFirst(plans()),
    readingFirst(runs(`echo 'echo Hello' >src/hi.sh; echo no >'${outside}'`)),
    readingFirst(runs(`printf %s '${GREETING}' >src/hi.sh`)),
    APPROVES,
  );
  const { spend } = (await world.run("--json")).ok().json;
  const [{ calls }, records] = [world.model, world.callRecords()];
  assert.deepEqual(calls.map(({ isResumed }) => isResumed), [false, !forgets, !forgets, false]);
  assert.deepEqual(records.map(({ purpose, failure }) => [purpose.kind, failure]), [
    ["plan", null],
    ["build", null],
    ["repair", null],
    ["review", null],
  ]);
  assert.equal(spend.calls, 4);
  assert.ok(!exists(outside), "the builder is behind the barrier");
  assert.match(calls[1].prompt, /# What was asked[^]*# Rules[^]*# Checks[^]*# Your job now/);
  assert.equal(calls[2].prompt.includes("# What was asked"), forgets);

  const requests = calls.map(({ requests }) => requests.length);
  assert.deepEqual(
    records.map(({ tokens }) => tokens.input),
    requests.map((n) => n * TOKENS_PER_REQUEST.input),
  );
  if (engine === "codex") {
    assert.deepEqual(records.map(({ pricedAs }) => pricedAs), calls.map(({ model }) => model));
    assert.ok(records[0].thread.size > 10_000, "what it read counts towards the conversation's length");
  }
  const rates = new Map();
  records.forEach(({ usd }, index) => {
    const { model } = calls[index];
    const rate = (usd / requests[index]).toFixed(6);
    assert.ok(rate > 0);
    assert.equal(rate, rates.get(model) ?? rate, "each request is paid for once");
    rates.set(model, rate);
  });
  return inputBytes(calls.slice(0, 3));
}

for (const engine of ["claude", "codex"]) {
  Deno.test(`the real ${engine} goes on from plan to build to repair on half the new input, or starts anew at no cost`, async () => {
    const [resumed, afresh] = await Promise.all([story(engine, false), story(engine, true)]);
    console.log(engine, JSON.stringify({ resumed, afresh }));
    assert.ok(resumed.fresh <= afresh.fresh / 2);
    assert.ok(resumed.uncached < afresh.uncached);
  });
}
