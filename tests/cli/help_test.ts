import assert from "node:assert/strict";
import { makeWorld } from "../support/world.ts";

Deno.test("the help says what oah is on its first screen, and lists each command once", async () => {
  await using world = makeWorld({ remote: false });
  const { stdout } = (await world.oah("--help")).ok();
  assert.match(stdout.split("\n").slice(0, 10).join("\n"), /oah run "add a login page"/);
  assert.equal(stdout.match(/^ +(oah )?factory\b/gm).length, 1);
});
