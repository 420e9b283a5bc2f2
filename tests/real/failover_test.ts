// What the real CLIs say of made-up sign-ins decides whether one may take over from the other.
import assert from "node:assert/strict";
import { join } from "node:path";
import { put } from "../support/world.ts";
import { engineWorld, stages } from "./engine_world.ts";
import { plans, replies } from "./turns.ts";

const AT_LIMIT = () => replies((call) => call.limit(Math.round(Date.now() / 1000) + 3 * 86_400));

Deno.test("claude takes over codex's plan once it is on a plan, and not while a key could be billed", async () => {
  await using world = engineWorld({ config: stages("codex") });
  world.model.script(AT_LIMIT(), AT_LIMIT(), plans(), AT_LIMIT());
  assert.match((await world.run()).refused("OAH_ENGINE_LIMIT", 69).stderr, /since it is billed by use/);

  delete world.env.ANTHROPIC_API_KEY;
  world.env.CLAUDE_CODE_OAUTH_TOKEN = "made-up";
  const { worktree } = await world.status();
  const settings = put(join(worktree, ".claude/settings.local.json"), '{"env":{"ANTHROPIC_API_KEY":"x"}}');
  put(join(world.repo, ".git/info/exclude"), ".claude/\n");
  assert.match(
    (await world.oah("resume")).refused("OAH_ENGINE_LIMIT", 69).stderr,
    /not known to be on a plan/,
  );

  Deno.removeSync(settings);
  const { stderr } = (await world.oah("resume")).refused("OAH_ENGINE_LIMIT", 69);
  assert.match(stderr, /so claude took over the plan stage[^]*since it is to review the change/);
  assert.deepEqual(world.callRecords().map(({ engine }) => engine), ["codex", "codex", "claude", "codex"]);
});
