import assert from "node:assert/strict";
import { edit, read, shownIn } from "../support/editing.ts";
import { textOf } from "../support/hashline_trials.ts";
import { connect } from "../support/mcp_client.ts";
import { makeWorld, manualWorld } from "../support/world.ts";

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

const numbered = (length) => Array.from({ length }, (_, index) => `this is line ${index + 1}`);

Deno.test("of writers at once, all with lines of their own succeed, and one of those that share a line", async () => {
  await using world = makeWorld({ files: { "a.txt": textOf(numbered(40)) }, remote: false });
  const { rev, anchor } = await read(world, "a.txt");
  const set = (line, ...lines) => edit(world, "a.txt", rev, [{ op: "replace", from: anchor(line), lines }]);
  const own = [4, 8, 12, 16, 20, 24, 28, 32];
  const [apart, rivals] = await Promise.all([
    Promise.all(own.map((line) => set(line, `${line}a`, `${line}b`))),
    Promise.all([0, 1, 2, 3].map((n) => set(40, `rival ${n}`))),
  ]);
  apart.forEach((result) => result.ok());
  const winner = rivals.findIndex(({ code }) => code === 0);
  rivals.toSpliced(winner, 1).forEach((result) => result.refused("OAH_EDIT_STALE"));
  const expected = numbered(39).flatMap((text, at) =>
    own.includes(at + 1) ? [`${at + 1}a`, `${at + 1}b`] : text
  );
  assert.equal(world.read("a.txt"), textOf([...expected, `rival ${winner}`]));
  assert.equal(world.sh("git status --porcelain"), "M a.txt");
});

Deno.test("an edit is held to the lease, a read is not, and mistakes become lessons", async () => {
  await using world = await manualWorld();
  const change = async (path) => {
    const { rev, anchor } = await read(world, path);
    return edit(world, path, rev, [{ op: "insert", after: anchor(1), lines: ["# more"] }]);
  };
  (await change("src/hi.sh")).ok();
  (await change("README.md")).refused("OAH_WRITE_OUTSIDE_LEASE");
  await using client = await connect(world);
  await client.gets("OAH_WRITE_OUTSIDE_LEASE", "hashline_write", { path: "docs/a.md", content: "a\n" });
  assert.equal(world.sh("git status --porcelain -- README.md docs"), "");
  assert.match((await world.oah("lessons")).ok().stdout, /outside-lease/);
});

Deno.test("bad files, paths and input get coded refusals", async () => {
  await using world = makeWorld({ remote: false });
  world.sh(`printf 'caf\\351\\n' >latin.txt; echo private >../outside; ln -s ../outside link`);
  assert.match((await world.oah("read", "latin.txt")).refused("OAH_FILE_NOT_TEXT").stderr, /latin\.txt:1/);
  for (const path of ["missing", "src"]) (await world.oah("read", path)).refused("OAH_FILE_UNREADABLE");
  for (const path of ["link", "../outside", ".git/config"]) {
    (await world.oah("read", path)).refused("OAH_PATH_OUTSIDE");
  }
  (await world.oah("read", "README.md", "--offset", "9")).refused("OAH_USAGE", 2);
  (await world.oah("edit", "README.md")).refused("OAH_USAGE", 2);
  const { rev } = await read(world, "README.md");
  for (const input of ["", "[{", "{}", '[{"op":"delete","lines":[]}]', '[{"op":"insert","line":["a"]}]']) {
    (await edit(world, "README.md", rev, input)).refused("OAH_EDIT_INVALID");
  }
  assert.equal(world.read("README.md"), "# Hi\n");
});

Deno.test("hashline_read gives a long file in bounded pages, which one edit can span", async () => {
  const lines = numbered(3000).with(5, "한".repeat(20_000));
  await using world = makeWorld({ files: { "a.txt": textOf(lines) }, remote: false });
  await using client = await connect(world);
  const pages = [];
  for (let offset = 1; offset; offset = Number(/Read on at offset (\d+)/.exec(pages.at(-1))?.[1])) {
    pages.push((await client.call("hashline_read", { path: "a.txt", offset })).text);
    assert.ok(new TextEncoder().encode(pages.at(-1)).length <= 32_000);
  }
  const all = pages.join("\n");
  assert.equal(all.match(/^\d+#/gm).length, 3000);
  assert.match(all, /\[cut: the line has 60000 bytes\]/);
  const { rev, anchor } = shownIn(all);
  const edits = [{ op: "replace", from: anchor(7), to: anchor(3000), lines: [] }];
  await client.call("hashline_edit", { path: "a.txt", rev, edits });
  assert.equal(world.read("a.txt"), textOf(lines.slice(0, 6)));
});
