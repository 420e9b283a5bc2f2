import assert from "node:assert/strict";
import { join } from "node:path";
import { engineStandIn, startsOf } from "../support/setting_up.ts";
import { APPROVES, BUILDS, exists, makeWorld, plans, put, until } from "../support/world.ts";

const bumps = (name) => `echo 1.1.0 >"$WORLD/${name}.version"`;
const results = ({ json }) =>
  json.results.map(({ name, result, before, after }) => [name, result, before, after]);
const lastUpdate = async (world) => (await world.oah("update", "status", "--json")).ok().json;

Deno.test("an update is judged by the versions before and after, and brings oah's own parts up to date", async () => {
  await using world = makeWorld();
  engineStandIn(world, "claude", { update: bumps("claude") });
  engineStandIn(world, "codex", { update: "echo Updated to 9.9.9" });
  (await world.oah("init", "--yes")).ok();
  const rules = world.read("AGENTS.md");
  world.write("AGENTS.md", rules.replace("<!-- OAH:RULES:END", "An earlier version's rule.\n$&"));
  Deno.removeSync(join(world.repo, ".mcp.json"));
  const first = (await world.oah("update", "--json")).ok();
  assert.deepEqual(results(first), [["claude", "updated", "1.0.0", "1.1.0"], [
    "codex",
    "current",
    "1.0.0",
    "1.0.0",
  ]]);
  assert.deepEqual([first.json.written, world.read("AGENTS.md")], [["AGENTS.md"], rules]);

  world.env.SOME_API_KEY = "not-to-be-shown-0123456789";
  engineStandIn(world, "claude", { update: 'echo "refused $SOME_API_KEY" >&2; exit 4' });
  engineStandIn(world, "codex", { update: 'rm "$WORLD/codex.version"' });
  const second = (await world.oah("update", "--json", { cwd: world.root })).refused("OAH_UPDATE_FAILED");
  assert.deepEqual(results(second), [["claude", "failed", "1.0.0", "1.0.0"], [
    "codex",
    "failed",
    "1.0.0",
    null,
  ]]);
  const { last } = await lastUpdate(world);
  assert.deepEqual(last.results, second.json.results);
  assert.match(last.results[0].why, /^exit 4: refused /);
  assert.ok(!JSON.stringify(last).includes(world.env.SOME_API_KEY));
});

Deno.test("nothing is updated under a lease in any repository, and a task waits for an update", async () => {
  await using world = makeWorld({ config: "[updates]\ntimeout_seconds = 20" });
  engineStandIn(world, "claude", {
    update: `until [ -e "$WORLD/go" ]; do sleep 0.05; done; ${bumps("claude")}`,
  });
  (await world.oah("start", "t", "--scope", "src")).ok();
  const go = put(join(world.root, "go"), "");
  (await world.oah("update", { cwd: world.root })).refused("OAH_UPDATE_DEFERRED");
  Deno.removeSync(go);
  (await world.oah("release", "t")).ok();
  assert.deepEqual([startsOf(world), (await lastUpdate(world)).last], [[], null], "nobody has opted in");

  const update = world.spawn("update");
  await until(() => startsOf(world, /update/).length > 0, "the update");
  (await world.oah("update")).refused("OAH_UPDATE_BUSY");
  const start = world.spawn("start", "u", "--scope", "src");
  assert.equal((await lastUpdate(world)).running, true);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  assert.equal(start.ended, false);
  put(go, "");
  (await update.done).ok();
  (await start.done).ok();
});

Deno.test("once opted in, the tools are updated after the last lease ends, and once a day", async () => {
  await using world = makeWorld({ config: "[updates]\nafter_finish = true" })
    .script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  engineStandIn(world, "claude", { update: bumps("claude") });
  const updates = join(world.env.HOME, ".local/share/oah/updates");
  (await world.oah("start", "other", "--scope", "README.md")).ok();
  (await world.run()).ok();
  assert.ok(!exists(updates), "another lease is open");

  (await world.oah("release", "other")).ok();
  await until(() => exists(join(updates, "last.json")), "the update");
  const { last } = await until(() => lastUpdate(world).then((status) => !status.running && status));
  assert.deepEqual(last.results.map(({ result }) => result), ["updated"]);

  (await world.oah("start", "later", "--scope", "docs")).ok();
  (await world.oah("release", "later")).ok();
  await new Promise((resolve) => setTimeout(resolve, 1000));
  assert.deepEqual(startsOf(world, /update/), ["claude update"]);
});
