import assert from "node:assert/strict";
import { assertReady, mark, marks, offlineNpm, SMOOTH } from "../support/first_day.ts";
import { makeWorld, plans } from "../support/world.ts";

Deno.test("a base that is red for want of an ignored file says so, and the line that it gives mends it", async () => {
  await using world = makeWorld({
    files: { ".gitignore": ".env\n" },
    standing: `${mark("places", '"$PWD"')}; . ./.env`,
  }).script(SMOOTH);
  world.write(".env", "A=1\n");
  const { json } = (await world.run("--json")).refused("OAH_BASE_RED");
  assert.equal(json.recommended, "retry");
  assert.match(json.details.join("\n"), /\| .*\.env[^]*looks like the worktree: your checkout has \.env/);
  assert.ok(!marks(world, "places").includes(world.repo));

  world.write(".oah/config.toml", world.config(`[worktree]\n${json.details.at(-1)}`));
  assertReady(await world.oah("resume"));
});

Deno.test("packages that only the checkout has come with the command that installs them", async () => {
  await using world = offlineNpm(makeWorld({
    files: { ".gitignore": "node_modules\n", "web/package.json": '{"scripts":{"test":"tool"}}' },
    standing: "cd web && npm test",
  })).script({ plan: [plans()] });
  world.write("web/node_modules/.bin/tool", "", 0o755);
  const { stderr } = (await world.run()).refused("OAH_BASE_RED");
  assert.match(stderr, /program tool is missing[^]*setup = \["cd web && npm install/);
  assert.doesNotMatch(stderr, /recommended: have this task/);
});

Deno.test("fix is recommended for a failed assertion, and nothing is where the output tells nothing", async () => {
  for (
    const [standing, expected] of [[`node -e "assert.equal(1, 2)"`, "fix"], ["false", null]]
  ) {
    await using world = makeWorld({ standing }).script({ plan: [plans()] });
    const { json } = (await world.run("--json")).refused("OAH_BASE_RED");
    assert.equal(json.recommended, expected);
  }
});
