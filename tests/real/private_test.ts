import assert from "node:assert/strict";
import { join } from "node:path";
import { OAH } from "../support/world.ts";
import { engineWorld } from "./engine_world.ts";
import { LEADS } from "./leads.ts";
import { textIn } from "./model_server.ts";

const OWN = { claude: "CLAUDE.md", codex: "AGENTS.md" };

for (const [engine, file] of Object.entries(OWN)) {
  Deno.test(`the real ${engine} learns of oah in a private project, and still reads ${file}`, async () => {
    await using world = engineWorld({ config: null, files: { [file]: "Indent with three spaces.\n" } });
    Deno.symlinkSync(OAH, join(world.bin, "oah"));
    (await world.oah("init", "--yes", "--private")).ok();
    const config = join(world.env.HOME, ".codex/config.toml");
    world.write(config, `${world.read(config)}\n[projects."${world.repo}"]\ntrust_level = "trusted"\n`);
    let status;
    world.model.script(function* (call) {
      status = yield call.mcp("status");
      return call.say("Nothing is open.");
    });
    await using session = await LEADS[engine](world, () => false);
    await session.tell("What is oah doing?");

    const taught = textIn(world.model.calls[0].requests[0]);
    for (const part of [/Indent with three spaces/, /- oah: /, /Never push/]) assert.match(taught, part);
    if (engine === "claude") assert.match(taught, /Working with oah/);
    assert.match(status, /No task is open/);
    assert.equal(world.sh("git status --porcelain"), "");
  });
}
