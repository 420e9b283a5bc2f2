import assert from "node:assert/strict";
import { join } from "node:path";
import { assertStrict, exampleOf } from "../support/strict_schema.ts";
import { engineWorld } from "./engine_world.ts";
import { offlineBuildEnv } from "./install_tools.ts";
import { replies } from "./turns.ts";

const ROOT = join(import.meta.dirname, "../..");

async function output(program, args, { input = "", ...options }) {
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" };
  const child = new Deno.Command(program, { args, clearEnv: true, ...pipes, ...options }).spawn();
  await ReadableStream.from([new TextEncoder().encode(input)]).pipeTo(child.stdin);
  const { success, stdout, stderr } = await child.output();
  const [text, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  assert.ok(success, `${program}: ${text}${errors}`);
  return text.trim().split("\n").filter((line) => /^[[{]/.test(line)).map((line) => JSON.parse(line));
}

const ANSWER_IN = {
  claude: (events) => events.find(({ type }) => type === "result").structured_output,
  codex: (events) => JSON.parse(events.findLast(({ item }) => item?.type === "agent_message").item.text),
};

Deno.test("both real engines take every answer schema, send it on unchanged and give the answer back", async (t) => {
  await using world = engineWorld();
  const [launches] = await output(
    Deno.execPath(),
    ["run", "-A", "--cached-only", "tests/support/answer_schemas.ts", world.repo, world.root],
    { cwd: ROOT, env: { HOME: world.env.HOME, ...offlineBuildEnv() } },
  );
  assert.ok(launches.length >= 4);
  for (const { name, schema, engine, args } of launches) {
    await t.step(`${name}, ${engine}`, async () => {
      const example = exampleOf(schema);
      world.model.script(replies((call) => call.answer(example)));
      const events = await output(join(world.bin, engine), args, {
        cwd: world.repo,
        env: world.env,
        input: "Answer.",
      });
      const call = world.model.calls.at(-1);
      assert.equal(call.engine, engine);
      assert.deepEqual(call.schema, schema);
      assertStrict(call.schema, name);
      if (engine === "codex") assert.equal(call.requests[0].text.format.strict, true);
      assert.deepEqual(ANSWER_IN[engine](events), example);
    });
  }
});
