import assert from "node:assert/strict";
import { edit, read, shownIn } from "../support/editing.ts";
import { connect } from "../support/mcp_client.ts";
import { makeWorld } from "../support/world.ts";

/** Shaped like a key, and with a colour code: output that is masked or escaped would corrupt the file. */
const AWKWARD = `key = "sk-${"a".repeat(30)}" \x1b[0m`;

Deno.test("oah read and oah edit change a linked Windows script, and nothing else about it", async () => {
  await using world = makeWorld({ remote: false });
  const script = world.write("run.sh", `\ufeff${AWKWARD}\r\ntwo\r\nthree\nlast`, 0o751);
  world.sh("ln -s run.sh link");
  const { stdout } = (await world.oah("read", "link")).ok();
  assert.equal(stdout.replace(/^rev:\w+|#[A-Z]{2}/g, ""), `\n1|${AWKWARD}\n2|two\n3|three\n4|last\n`);

  const { rev, anchor } = shownIn(stdout);
  const edits = [{ op: "replace", from: anchor(2), lines: [`${anchor(2)}|2`, "2b"] }];
  const made = (await edit(world, "link", rev, edits)).ok();
  assert.match(made.stdout, /^3#..\|2b\n[^]*^OAH_SLIP_REPAIRED: Edit 1: repaired pasted tags/m);

  const again = (await edit(world, "link", rev, edits, "--json")).refused("OAH_EDIT_STALE");
  assert.match(again.json.text, /^2#..\|2$/m);
  assert.deepEqual(
    Deno.readFileSync(script),
    new TextEncoder().encode(`\ufeff${AWKWARD}\r\n2\r\n2b\r\nthree\nlast`),
  );
  assert.equal(Deno.statSync(script).mode & 0o777, 0o751);
  assert.equal(Deno.readLinkSync(`${world.repo}/link`), "run.sh");
});

Deno.test("the MCP tools write, read and edit, and share revs with the commands", async () => {
  await using world = makeWorld({ remote: false });
  await using client = await connect(world, { args: ["--tools", "edit"] });
  const path = "src/new.txt";
  const written = shownIn((await client.call("hashline_write", { path, content: `${AWKWARD}\nb\n` })).text);
  await client.gets("OAH_FILE_EXISTS", "hashline_write", { path, content: "" });
  assert.ok((await client.call("hashline_read", { path })).text.includes(`|${AWKWARD}\n`));

  const { rev, anchor } = await read(world, path);
  world.write(path, `top\n${AWKWARD}\nb\n`);
  const edits = [{ op: "replace", from: anchor(2), lines: ["c"] }];
  assert.match((await client.call("hashline_edit", { path, rev, edits })).text, /relocated/);
  const stale = await client.call("hashline_edit", { path, rev: written.rev, edits });
  assert.ok(stale.isError);
  assert.match(stale.text, /^3#..\|c$/m);
  assert.equal(world.read(path), `top\n${AWKWARD}\nc\n`);
});
