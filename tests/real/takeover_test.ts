// A pull request that changes hands: the real gh against the GitHub stand-in. The engines are scripted commands.
import assert from "node:assert/strict";
import { scriptedWorld } from "../support/landing.ts";
import { cloneAs, publish, receiptsOn } from "../support/receipts.ts";
import { does, fileOf, step, teamWorld } from "../support/team.ts";
import { APPROVES } from "../support/world.ts";
import { checksRule } from "./github_merges.ts";
import { checkRun, withGitHub } from "./github_server.ts";

Deno.test("a teammate checks a pull request against GitHub's required checks, and oah pr takes it over", async () => {
  await using world = withGitHub(scriptedWorld({ review: [APPROVES] }));
  const { github } = world;
  github.settings.rules = [checksRule("audit")];
  const { head } = (await world.run("--json")).ok().json;
  (await world.oah("pr", "--yes")).ok();
  const grace = cloneAs(world, "Grace");
  world.sh(`git remote set-url origin ${world.sh("git config remote.origin.url")}`, grace.cwd);

  github.report(head, checkRun("test", "success"));
  const early = await world.oah("land", "t", "--check", "--accept-unverified-ci", "in a hurry", grace);
  assert.match(early.refused("OAH_LAND_CI_UNVERIFIED").stderr, /audit/);
  github.report(head, checkRun("test", "success"), checkRun("audit", "success"));
  assert.equal((await world.oah("land", "t", "--check", "--json", grace)).ok().json.code, "OAH_LAND_READY");

  assert.equal((await world.oah("pr", "t", "--yes", "--json", grace)).ok().json.code, "OAH_PR_UPDATED");
  assert.deepEqual(receiptsOn(world, head).map(({ by, finished }) => [by, finished]), [
    ["Tester", true],
    ["Grace", false],
  ]);
  // That Grace has not run the gates yet takes nothing from the first receipt.
  (await world.oah("ci", "check", "--head", head, grace)).ok();
  (await world.oah("answer", "t", "yes", grace)).ok();
  (await world.oah("land", "t", "--confirm", head, grace)).ok();
  assert.deepEqual([world.remoteHead, github.pulls.length], [head, 1]);
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
});

Deno.test("a team that stopped halfway is published with the steps that are in, and a teammate builds the rest", async () => {
  await using world = withGitHub(teamWorld([step("a"), step("b", { turns: [] })]));
  world.script({ initial: [does("b")], review: [APPROVES] });
  (await world.run("--team", "2")).refused("OAH_STEP_FAILED");
  assert.equal((await world.oah("pr", "t", "--yes", "--json")).ok().json.ready, false);
  assert.equal(world.sh(`git show oah/t:${fileOf("a")}`, world.remote), "a");

  const grace = cloneAs(world, "Grace");
  (await world.oah("resume", "t", grace)).refused("OAH_GATES_UNAPPROVED");
  (await world.oah("answer", "t", "yes", grace)).ok();
  await publish(world, grace);
  (await world.oah("resume", "t")).ok();
  assert.deepEqual(await world.states(), { a: "done", b: "skipped" });
  assert.deepEqual([world.callsOf("a"), world.calls], [1, ["plan", "initial", "review"]]);
});
