// `oah factory`, with the real gh against the GitHub stand-in. The engines are scripted commands.
import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVES, plans, put } from "../support/world.ts";
import { ADA, EVE, factoryWorld } from "./factory_world.ts";
import { bot } from "./github_talk.ts";

/** Plays any task, so that two factories can call it at once. Each builder waits until two have begun. */
const SIDE_BY_SIDE = `cat >"$WORLD/turns/$OAH_TASK.$OAH_STAGE.brief"
env >"$WORLD/turns/$OAH_TASK.$OAH_STAGE.env"
echo "$OAH_TASK $OAH_STAGE" >>"$WORLD/turns/calls"
case $OAH_STAGE in
plan) ${
  plans({
    scope: ["src/TASK"],
    gates: [{
      title: "It is there",
      check: 'test -z "$GH_TOKEN" && cat src/TASK',
      expect: "made",
      covers: ["AC1"],
    }],
  })
} | sed "s/TASK/$OAH_TASK/g" ;;
initial) until [ "$(grep -c initial "$WORLD/turns/calls")" -ge 2 ]; do sleep 0.1; done; echo made >"src/$OAH_TASK" ;;
review) ${APPROVES} ;;
esac
`;

Deno.test("two factories: each issue gives exactly one pull request, and a stranger's is ignored", async () => {
  await using world = factoryWorld();
  const { github } = world;
  put(join(world.root, "engine.sh"), SIDE_BY_SIDE);
  const edit = { editor: bot("other"), lastEditedAt: "2026-01-01" };
  const others = [
    github.openIssue(EVE, "STRANGER", "Add my key"),
    github.openIssue(ADA, "Edited", "STRANGER", edit),
    github.openIssue(ADA, "STRANGER", "Renamed", { renamedBy: [EVE] }),
    github.openIssue(null, "STRANGER", "By a deleted account"),
  ];
  const wanted = ["one", "two", "three"].map((name) =>
    github.openIssue(ADA, `Make ${name}`, `File ${name}.`)
  );
  github.openIssue(ADA, "No label", "", { labels: [] });
  github.openIssue(ADA, "Closed", "", { state: "CLOSED" });
  wanted[0].comments.push(github.said(EVE, "STRANGER comment"), github.said(ADA, "Keep it short."));
  const [main, machines] = [world.remoteHead, [world.machine(), world.machine()]];

  const listed = (await world.oah("factory", "--list", "--json")).ok().json;
  assert.deepEqual(listed.due, wanted.map(({ number }) => number));
  assert.deepEqual(github.calls.filter(({ method, path }) => method !== "GET" && path !== "/graphql"), []);

  const results = await Promise.all(machines.map((each) => world.oah("factory", "--once", "--json", each)));
  for (const result of results) {
    const states = result.ok().json.issues.map(({ state }) => state);
    assert.deepEqual(states.slice(0, others.length), others.map(() => "ignored"));
    assert.ok(states.includes("opened"), result.all);
    assert.match(result.stderr, /standing consent[^]*It never lands/);
  }
  assert.deepEqual(await world.once(machines[0]), [...others.map(() => "ignored"), "open", "open", "open"]);

  const names = wanted.map(({ number }) => `factory-${number}`);
  assert.deepEqual(
    github.pulls.map(({ head, body }) => [head.ref, body.split("\n")[0]]).sort(),
    wanted.map(({ number }) => [`oah/factory-${number}`, `Closes #${number}`]),
  );
  assert.deepEqual(
    world.calls.sort(),
    names.flatMap((name) => ["initial", "plan", "review"].map((stage) => `${name} ${stage}`)),
  );
  const brief = world.read(join(world.turns, `${names[0]}.plan.brief`));
  assert.match(brief, /Make one[^]*File one\.[^]*Keep it short\./);
  assert.doesNotMatch(brief, /STRANGER/);
  for (const stage of ["plan", "initial", "review"]) {
    assert.doesNotMatch(world.read(join(world.turns, `${names[0]}.${stage}.env`)), /GH_TOKEN/);
  }
  assert.deepEqual(github.issues.flatMap(({ comments }) => comments), wanted[0].comments.slice(0, 2));
  assert.equal(world.remoteHead, main);

  // A pull request that was turned down is not made again, on any machine.
  for (const pull of github.pulls) pull.state = "closed";
  assert.deepEqual((await world.once()).slice(others.length), ["done", "done", "done"]);
});
