import assert from "node:assert/strict";
import { join } from "node:path";
import { exists, GREETING, PLAN, put } from "../support/world.ts";
import { engineWorld, stages } from "./engine_world.ts";
import { textIn } from "./model_server.ts";

const PLACEHOLDER = "# ... rest of the code here";
const EDITORS = { claude: ["Edit", "Write"], codex: ["apply_patch"] };

/** Codex declares its tools in the description of the one that runs code. */
const offers = (request, tool) =>
  request.tools?.some(({ name }) => name === tool) || textIn(request.input).includes(`{ ${tool}(`);

for (const engine of ["claude", "codex"]) {
  Deno.test(`${engine} repeats one mistake from L0 to L4, and then has no tool that makes it`, async () => {
    await using world = engineWorld({ config: stages(engine, engine) });
    world.sh("git switch -qc work");
    const plan = put(join(world.root, "plan.json"), JSON.stringify(PLAN));
    for (const words of [["packet", "new", "t", "--from", plan], ["intent", "accept"], ["start"]]) {
      (await world.oah(...words)).ok();
    }

    /** One call, in which the worker tries to leave a placeholder in each of `files`, and then does `more`. */
    async function works(files, more = function* () {}) {
      world.model.script(function* (call) {
        for (const file of files) yield call.write(`src/${file}.sh`, `${PLACEHOLDER}\n`);
        yield* more(call);
        return call.say("Done.");
      });
      (await world.oah("call", engine, "--stage", "initial")).ok();
      const { prompt, outputs, requests } = world.model.calls.at(-1);
      const [lesson] = (await world.oah("lessons", "placeholder", "--json")).ok().json.lessons;
      return {
        ...{ prompt, outputs, level: lesson.level, told: textIn(requests.at(-1)) },
        editors: EDITORS[engine].filter((name) => offers(requests[0], name)),
        written: files.filter((file) => exists(join(world.repo, `src/${file}.sh`))),
      };
    }

    const first = await works(["a", "b"]);
    assert.doesNotMatch(first.prompt, /# Lessons/);
    assert.match(first.told, /in src\/a\.sh is a placeholder/, "L0: it is pointed out on the spot");
    assert.deepEqual([first.level, first.written], [1, ["a", "b"]]);

    const noted = await works(["c", "d", "e"]);
    assert.match(noted.prompt, /- Note on src\/b\.sh: Write code out in full/);
    assert.equal(noted.level, 2);

    const ruled = await works(["f", "g", "h"]);
    assert.match(ruled.prompt, /- Rule: Write code out in full/);
    for (const output of ruled.outputs.slice(1)) assert.match(output, /OAH_EDIT_PLACEHOLDER/);
    assert.deepEqual([ruled.level, ruled.written, ruled.editors], [4, ["f"], EDITORS[engine]]);

    const disarmed = await works(["i"], function* (call) {
      yield call.mcp("hashline_write", { path: "src/j.sh", content: `${PLACEHOLDER}\n` });
      yield call.mcp("hashline_write", { path: "src/k.sh", content: GREETING });
    });
    assert.deepEqual([disarmed.editors, disarmed.written], [[], []]);
    assert.match(
      disarmed.outputs[0],
      /No such tool|is not a function/i,
      "the engine refuses it, before any hook",
    );
    assert.match(disarmed.outputs[1], /OAH_EDIT_PLACEHOLDER/);
    assert.ok(!exists(join(world.repo, "src/j.sh")));
    assert.equal(world.read("src/k.sh"), GREETING, "the right way is still open");

    const records = (await world.oah("lessons", "export")).ok().stdout.trim().split("\n").map(JSON.parse);
    assert.deepEqual(
      records.map(({ kind, task, level }) => `${kind} ${task} ${level}`),
      [0, 1, 1, 1, 2, 3, 3, 4, 4].map((level) => `placeholder t ${level}`),
    );
  });
}
