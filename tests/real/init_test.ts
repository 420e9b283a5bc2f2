// The real tmux is the terminal, and the real claude and codex say whether they are signed in.
import assert from "node:assert/strict";
import { join } from "node:path";
import { everything, ownProject, withoutWiki } from "../support/setting_up.ts";
import { OAH } from "../support/world.ts";
import { withEngines } from "./engine_world.ts";
import { openTmux } from "./tmux.ts";

Deno.test("in tmux, Enter all the way through init sets up rules, MCP and hooks, and uninstall restores every byte", async () => {
  await using world = withEngines(ownProject());
  Deno.symlinkSync(OAH, join(world.bin, "oah"));
  const { project } = everything(world);
  {
    using terminal = openTmux(world);
    terminal.type("oah init; echo exit $?");
    const { asked, exit } = await terminal.answerAll("Enter");
    assert.equal(exit, "exit 0", terminal.screen());
    assert.match(
      terminal.screen(),
      /✓ claude +\d[^]*✓ claude sign-in[^]*✓ codex sign-in[^]*Will add to AGENTS\.md/,
    );
    // The project's test script finds no test.
    assert.match(asked.join("\n"), /^What shall oah add\?.*\nGo ahead\?\nWhat about npm test\?$/);
  }
  const { json } = (await world.oah("doctor", "--json")).ok();
  const inPlace = json.project.filter(({ detail }) => detail === "in place").map(({ name }) => name);
  assert.deepEqual(inPlace, ["rules", "mcp", "hooks"]);

  using terminal = openTmux(world);
  terminal.type("oah uninstall; echo exit $?");
  assert.deepEqual(await terminal.answerAll("y"), { asked: ["Remove these?"], exit: "exit 0" });
  assert.deepEqual(withoutWiki(everything(world)).project, project);
});

Deno.test("doctor sees that the real engines are not signed in", async () => {
  await using world = withEngines(ownProject());
  delete world.env.ANTHROPIC_API_KEY;
  Deno.removeSync(join(world.env.HOME, ".codex/config.toml"));
  const { json } = (await world.oah("doctor", "--json")).refused("OAH_DOCTOR_FAILED");
  assert.deepEqual(
    json.machine.filter(({ name }) => name.endsWith("sign-in")).map(({ detail }) => detail),
    ["not signed in", "not signed in"],
  );
});
