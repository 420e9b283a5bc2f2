import assert from "node:assert/strict";
import { join } from "node:path";
import { scriptedWorld } from "../support/landing.ts";
import { APPROVES, put } from "../support/world.ts";

const env = {
  TYPESAFE_API_KEY: "planted-1",
  ARTIFICIAL_ANALYSIS_API_KEY: "planted-2",
  JEV_TOKEN: "planted-3",
  OTHER_KEY: "kept",
};
const HOOKS = ["post-checkout", "pre-commit", "reference-transaction", "pre-push"];

Deno.test("no git hook, tool, preflight check or notification gets a service's key, under any name", async () => {
  await using world = scriptedWorld({ review: [APPROVES] });
  const tells = (name) => `env >>'${world.root}/${name}.seen'`;
  world.write(
    ".oah/config.toml",
    world.config(
      `[rerank.typesafe]\n# key_name = "OTHER_KEY"\nkey_name = 'JEV_TOKEN'\n` +
        `[preflight]\nchecks = [["sh", "-c", "${tells("preflight")}"]]\n[notify]\ncommand = "${
          tells("notify")
        }"\n`,
    ),
  );
  world.sh("git commit -qam Settings && git push -q");
  for (const name of HOOKS) put(join(world.repo, ".git/hooks", name), `#!/bin/sh\n${tells(name)}\n`, 0o755);
  (await world.oah("preflight", { env })).ok();
  put(join(world.bin, "gh"), `#!/bin/sh\n${tells("gh")}\n`, 0o755);
  await world.oah("doctor", { env, cwd: join(world.repo, "src") });
  (await world.run({ env })).ok();
  (await world.land("t", { env })).ok();
  for (const name of [...HOOKS, "preflight", "notify", "gh"]) {
    const seen = world.read(join(world.root, `${name}.seen`));
    assert.deepEqual([name, seen.match(/.*planted.*/g), seen.includes("OTHER_KEY=kept")], [name, null, true]);
  }
});
