import assert from "node:assert/strict";
import { join } from "node:path";
import { scratch } from "./support/unit.ts";
import { put } from "./support/world.ts";

const SAMPLE = `import { World } from ${JSON.stringify(import.meta.resolve("./support/world.ts"))};
Deno.test("leaves a turn", async () => {
  await using _world = new World().script({ review: ["true"] });
});
Deno.test("breaks off", async () => {
  await using _world = new World().script({ plan: ["true"] });
  throw new Error("its own fault");
});
Deno.test("plays its turn", async () => {
  await using world = new World().script({ plan: ["true"] });
  world.sh("OAH_STAGE=plan sh engine.sh turns </dev/null", world.root);
});
`;

Deno.test("an unplayed turn fails its own test, and hides no other failure", () => {
  using folder = scratch();
  const args = ["test", "-A", "--no-check", "--no-config", put(join(folder.path, "sample_test.ts"), SAMPLE)];
  const { stdout } = new Deno.Command(Deno.execPath(), { args, env: { NO_COLOR: "1" } }).outputSync();
  const text = new TextDecoder().decode(stdout);
  assert.match(text, /^leaves a turn => .*\nerror: .*never played: review\.1$/m);
  assert.match(text, /^breaks off => .*\nerror: Error: its own fault$/m);
  assert.match(text, /^plays its turn \.\.\. ok/m);
});
