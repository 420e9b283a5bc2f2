import assert from "node:assert/strict";
import { engineWorld, stages } from "./engine_world.ts";
import { APPROVES, BUILDS, plans } from "./turns.ts";

for (const engine of ["claude", "codex"]) {
  Deno.test(`${engine} can read the skills that its brief names, as planner, builder and reviewer`, async () => {
    await using world = engineWorld({ config: stages(engine, engine) });
    const headings = [];
    const reading = (skill, turn) =>
      function* (call) {
        const [, folder] = /Each is NAME\.md in (.*)/.exec(call.prompt);
        const text = yield call.read(`${folder}/${skill}.md`);
        headings.push(/# [\w ]+/.exec(text)?.[0] ?? text);
        return yield* turn(call);
      };
    world.model.script(
      reading("planning", plans()),
      reading("test-first", BUILDS),
      reading("reviewing", APPROVES),
    );
    (await world.run()).ok();
    assert.deepEqual(headings, ["# Planning", "# Test first", "# Reviewing"]);
  });
}
