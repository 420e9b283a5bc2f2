// Cases that crash_test.ts and recovery_test.ts in tests/loop both run, with different engines.
import assert from "node:assert/strict";
import { mustKillAt } from "./crash.ts";
import { RUN } from "./crash_story.ts";
import { APPROVAL, claudeSays, codexSays, installStandIns } from "./engine_stand_ins.ts";
import { BUILDS, makeWorld, PLAN } from "./world.ts";

const SAYS = { claude: claudeSays, codex: codexSays };

/** Kills oah after each of three stand-ins has ended, just before that goes on record. Returns the spend. */
export async function killAfterFinalEvents(planner, builder, reviewer) {
  const config = `[stages]\nplan = "${planner}"\ninitial = "${builder}"\nreview = "${reviewer}"\n`;
  await using world = makeWorld({ config: null, files: { ".oah/config.toml": config } });
  installStandIns(world, "claude", "codex").script({
    plan: [SAYS[planner](PLAN)],
    initial: [`${BUILDS}; ${SAYS[builder]("Built.")}`],
    review: [SAYS[reviewer](APPROVAL)],
  });
  (await world.oah("status")).ok();
  // Not the one that a resume writes from the log.
  const justEnded = `NEW.type = 'call-returned' AND
    (SELECT type FROM events WHERE id < NEW.id AND type IN ('call-started', 'took-over') ORDER BY id DESC LIMIT 1) = 'call-started'`;
  for (const args of [RUN, ["resume"], ["resume"]]) await mustKillAt(world, args, justEnded);

  const { code, spend } = (await world.oah("resume", "--json")).ok().json;
  assert.deepEqual([code, world.calls], ["OAH_READY", ["plan", "initial", "review"]]);
  assert.match(
    world.sh("git log -1 --format=%B oah/t"),
    new RegExp(`\n\nOah-Task: t\nAgent-Engine: ${builder}$`),
  );
  return spend;
}
