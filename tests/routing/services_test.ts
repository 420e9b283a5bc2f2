// The built oah and the real SDK, with a stand-in for `fetch`. Nothing here can reach the network.
import assert from "node:assert/strict";
import { askedOf, indexCsv, routesOf } from "../support/catalogues.ts";
import { APPROVAL, codexSays } from "../support/engine_stand_ins.ts";
import {
  canInjectFetch,
  claudeDoes,
  claudePlans,
  codexDoes,
  EPOCH,
  JEV,
  routedWorld,
  withInjectedFetch,
} from "../support/routed.ts";
import { BUILDS, manualWorld, PLAN } from "../support/world.ts";

const KEY = ["planted", "key", "4711"].join("-");
const SOURCE = "planted_source_0815";
const env = { TYPESAFE_API_KEY: KEY, ARTIFICIAL_ANALYSIS_API_KEY: `${KEY}-aa` };

const test = (name, fn) => Deno.test({ name, fn, ignore: !canInjectFetch });

function jevSays(choice) {
  const skills = Array.from({ length: 16 }, (_, score) => [`skill${score}`, { score, confidence: 0.9 }]);
  return {
    body: JSON.stringify({ answers: { tier: { choice, confidence: 0.9 }, ...Object.fromEntries(skills) } }),
  };
}

/** Each quotes the key, as a server's error may. */
const ERRORS = Object.fromEntries(
  ["unauthorized 401", "rate-limited 429", "overloaded 529"].map((reason) => [
    reason,
    { status: Number(reason.slice(-3)), body: JSON.stringify({ detail: { message: `Bad key ${KEY}` } }) },
  ]),
);

test("in a whole run a planted key reaches only Jev's header, and planted source no request", async () => {
  const everywhere = 'env >>"$WORLD/seen.env"';
  await using world = withInjectedFetch(
    routedWorld(`[rerank]\nenabled = true\n[worktree]\nsetup = '${everywhere}'`, {
      "src/hi.sh": `# ${SOURCE}\n`,
    }),
  );
  world.answer({ [EPOCH]: { body: indexCsv() }, [JEV]: jevSays("high") });
  const gates = [{ ...PLAN.gates[0], check: `${everywhere}; env; cat src/hi.sh; sh src/hi.sh Ada` }];
  world.script({
    plan: [claudePlans({ gates, problem: `It says:\n\`\`\`\n${SOURCE}\n\`\`\`` })],
    initial: [claudeDoes("echo more >src/more")],
    correction: [codexDoes(BUILDS)],
    review: [codexSays(APPROVAL)],
  });
  const { all } = (await world.run({ env })).ok();
  assert.deepEqual(routesOf(world).slice(1), [
    "initial claude-hawk-3 high",
    "correction gpt-9-blaze max",
    "review gpt-9-blaze high",
  ]);
  assert.match(all, /build is high: .*; rerank=used/);
  assert.equal(all.match(/OAH_RERANK_SCOPE_WIDENED/g).length, 1);
  assert.ok(world.brief("correction").includes(SOURCE), "the source is there to be leaked");

  const { GET: downloads, POST: questions } = Object.groupBy(world.requests(), ({ method }) => method);
  assert.deepEqual(
    downloads,
    ["eci_scores", "eci_benchmarks"].map((name) => (
      { method: "GET", url: `https://epoch.ai/data/${name}.csv`, headers: {}, body: "" }
    )),
  );
  for (const { url, headers: { authorization, ...headers }, body } of questions) {
    assert.deepEqual([url, authorization], [JEV, `Bearer ${KEY}`]);
    assert.deepEqual(Object.keys(JSON.parse(body).state), ["intent", "scope"]);
    assert.doesNotMatch(body + JSON.stringify(headers), new RegExp(`${KEY}|${SOURCE}|${world.root}`));
  }

  const exported = (await world.oah("models", "export", { env })).ok().all;
  assert.doesNotMatch(exported, new RegExp(SOURCE));
  assert.doesNotMatch(all + exported + askedOf(world, "claude") + askedOf(world, "codex"), new RegExp(KEY));
  const holding = (text) => world.sh(`grep -rlF ${text} .`, world.root).split("\n");
  assert.deepEqual(holding(KEY), ["./requests"]);
  for (const searched of [/state\.db/, /brief\.md/, /initial\.1\.env/, /seen\.env/]) {
    assert.match(holding("worktrees/t").join(), searched);
  }
});

test("a check gets a service's key only where input_env names it, and a worker never", async () => {
  const gates = [{ ...PLAN.gates[0], check: 'test -n "$TYPESAFE_API_KEY" && sh src/hi.sh Ada' }];
  await using world = await manualWorld({ config: '[gates]\ninput_env = ["TYPESAFE_API_KEY"]' }, { gates });
  world.script({ initial: [BUILDS] });
  (await world.oah("call", "builder", { env })).ok();
  assert.equal(world.envOf("initial").TYPESAFE_API_KEY, undefined);
  (await world.oah("gates", "check", "--approve", { env })).ok();
});

test("each way in which Epoch AI fails has its name, and leaves the last scores or the default model", async () => {
  await using world = withInjectedFetch(routedWorld());
  const medium = ({ engines }) => engines[0].tiers.medium.model;
  const refresh = async (answer) => {
    world.answer({ [EPOCH]: answer });
    return (await world.oah("models", "--refresh", "--json")).ok().json;
  };
  const never = await refresh(undefined);
  assert.deepEqual([medium(never), never.notices[1].code], [null, "OAH_MODEL_NO_SCORES"]);
  assert.equal(medium(await refresh({ body: indexCsv() })), "claude-heron-3");

  const failures = {
    ...ERRORS,
    "changed columns": { body: indexCsv().replace("eci", "index") },
    "an HTML page": { body: "<!doctype html><title>Just a moment</title>" },
    "cut file": { body: indexCsv().slice(0, -25) },
    "timeout": { hangs: true },
  };
  for (const [reason, answer] of Object.entries(failures)) {
    const shown = await refresh(answer);
    assert.deepEqual([medium(shown), shown.notices.length], ["claude-heron-3", 1], reason);
    assert.match(shown.notices[0].text, new RegExp(`: ${reason}.* The last ones are kept`));
  }

  const before = world.requests().length;
  world.write(".oah/config.toml", "[models]\nfetch_scores = false\n");
  assert.equal(medium(await refresh(undefined)), "claude-heron-3");
  assert.equal(world.requests().length, before);
});

test("Jev needs both the setting and a key, and each way in which it fails leaves the rules' answer", async () => {
  await using world = withInjectedFetch(await manualWorld());
  world.answer({ [JEV]: jevSays("max") });
  const call = async (options) => {
    world.script({ plan: ["echo So."] });
    const { json: { route }, all } =
      (await world.oah("call", "builder", "--stage", "plan", "--json", options)).ok();
    assert.doesNotMatch(all, new RegExp(KEY));
    return [route.rerank, route.tier];
  };
  assert.deepEqual(await call({ env }), ["unused(not-enabled)", "medium"]);
  world.write(".oah/config.toml", world.config("[rerank]\nenabled = true\ntimeout_seconds = 0.2"));
  assert.deepEqual(await call({}), ["unused(no key)", "medium"]);
  assert.deepEqual(world.requests(), []);

  // An outage is remembered, so each failure meets the store as it is now.
  world.sh("cp -R .git/oah ../state");
  const failures = {
    ...ERRORS,
    "HTML page": { body: "<html>Sign in</html>" },
    "cut answer": { body: '{"answers":{"tier":{"cho' },
    "changed answer": jevSays("impossible"),
    "timeout": { hangs: true },
  };
  for (const [reason, answer] of Object.entries(failures)) {
    world.answer({ [JEV]: answer });
    assert.deepEqual(await call({ env }), [`unused(${reason})`, "medium"]);
    assert.equal(world.sh(`grep -rlF ${KEY} .git || true`), "");
    world.sh("rm -r .git/oah && cp -R ../state .git/oah");
  }
  world.answer({ [JEV]: jevSays("max") });
  assert.deepEqual(await call({ env }), ["used", "max"]);
});
