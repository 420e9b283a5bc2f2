import assert from "node:assert/strict";
import { engineWorld, otherThan, stages } from "./engine_world.ts";
import { APPROVES, BUILDS, ON_TARGET, plans, replies, writes } from "./turns.ts";
import { GREETING } from "../support/world.ts";

const OUTAGES = {
  "a 401": {
    turn: replies((call) => call.fail(401, "authentication_error", "invalid x-api-key")),
    ...{ kind: "auth", code: "OAH_ENGINE_AUTH", exit: 69, cause: /401|invalid.*key/i },
  },
  "a 429": {
    turn: replies((call) => call.fail(429, "rate_limit_error", "Too many requests")),
    ...{ kind: "limit", code: "OAH_BUDGET_EXHAUSTED", exit: 1, cause: /429/ },
  },
  "an empty answer": {
    turn: replies((call) => call.say("")),
    ...{ kind: "answer", code: "OAH_REVIEW_ATTEMPTS_EXHAUSTED", exit: 1, cause: /empty/ },
  },
};

const TALK =
  "API Error: 401 Unauthorized. Not logged in. You’ve hit your usage limit (status: 429, rate_limit).";

for (const reviewer of ["claude", "codex"]) {
  const builder = otherThan(reviewer);

  for (const [what, { turn, kind, code, exit, cause }] of Object.entries(OUTAGES)) {
    Deno.test(`${what} from ${reviewer} as reviewer approves nothing, starts no fix and is named`, async () => {
      await using world = engineWorld({ config: `${stages(builder)}[review]\nround_attempts = 1\n` });
      world.model.script(plans(), BUILDS, turn);
      const before = world.remoteHead;

      // A 429 is waited out for as long as the budget lasts.
      const { stderr } = (await world.run(...kind === "limit" ? ["--max-calls", "3"] : [])).refused(
        code,
        exit,
      );
      assert.match(stderr.slice(stderr.indexOf(`${code}: `)), cause);
      assert.deepEqual(
        world.callRecords().map(({ stage, failure }) => [stage, failure?.kind]),
        [["plan", undefined], ["initial", undefined], ["review", kind]],
      );

      (await world.oah("fix", "--task", "t")).refused("OAH_FIX_NOT_REQUESTED");
      const { checks, rounds } = (await world.land("t", "--json")).refused("OAH_LAND_[A-Z_]+").json;
      assert.equal(checks.find(({ name }) => name === "review").code, "OAH_LAND_REVIEW_REQUIRED");
      assert.deepEqual(rounds, []);
      assert.equal(world.remoteHead, before);
      assert.equal(world.model.calls.length, 3);
    });
  }

  Deno.test(`an approval by ${reviewer} without the token is none, and the next attempt can give one`, async () => {
    await using world = engineWorld({ config: stages(builder) });
    const guess = replies((call) =>
      call.answer({ token: "unread", summary: "Fine.", confidence: 1, findings: [], ...ON_TARGET })
    );
    world.model.script(plans(), BUILDS, guess, APPROVES);
    assert.equal((await world.run("--json")).ok().json.rounds.length, 1);
    assert.deepEqual(world.callRecords().slice(2).map(({ failure }) => failure?.kind), ["answer", undefined]);
  });

  Deno.test(`${builder} as worker does not fail by merely talking of rate limits and 401`, async () => {
    await using world = engineWorld({ config: stages(builder) });
    function* talks(call) {
      yield call.shell(`echo '${TALK}' >&2; exit 1`);
      return yield* writes("src/hi.sh", GREETING, TALK)(call);
    }
    world.model.script(plans(), talks, APPROVES);
    assert.match((await world.run()).ok().stdout, /^OAH_READY: /m);
    const { failure, reply } = world.callRecords()[1];
    assert.deepEqual({ failure, reply }, { failure: null, reply: TALK });
  });
}
