import assert from "node:assert/strict";
import { load, replace } from "../../src/hashline/disk.ts";
import { editFile } from "../../src/hashline/edit.ts";
import { readFile } from "../../src/hashline/read.ts";
import { snapshotFolder } from "../../src/hashline/snapshots.ts";
import { writeFile } from "../../src/hashline/write.ts";
import { encode } from "../../src/platform/text.ts";
import { textOf, writerIn } from "../support/hashline_trials.ts";
import { refuses, scratch } from "../support/unit.ts";
import { exists, put } from "../support/world.ts";

const LINES = Array.from({ length: 20 }, (_, index) => `line ${index + 1}`);
const namesIn = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
const anchor = ({ data }, line) => data.text.match(new RegExp(`^${line}#..`, "m"))[0];
const set = (seen, line, ...lines) => ({ op: "replace", from: anchor(seen, line), lines });

/** A test in a folder that holds a.txt. */
function inFolder(name, test) {
  Deno.test(name, async () => {
    using folder = scratch();
    const [root, path] = [`${folder.path}/repo`, `${folder.path}/repo/a.txt`];
    const writer = writerIn(root, folder.path);
    put(path, textOf(LINES));
    await test({
      ...{ root, path, writer },
      save: (lines) => put(path, textOf(lines)),
      holds: (lines) => assert.equal(Deno.readTextFileSync(path), textOf(lines)),
      read: (page) => readFile(writer, "a.txt", page),
      edit: ({ data }, ...edits) => editFile(writer, { path: "a.txt", rev: data.rev, edits: () => edits }),
    });
  });
}

inFolder("a batch means the file as read, in any order", async ({ read, edit, holds, root }) => {
  const seen = read();
  const reply = await edit(
    seen,
    { op: "insert", after: anchor(seen, 20), lines: ["end"] },
    { op: "insert", before: anchor(seen, 11), lines: ["second"] },
    { op: "insert", after: anchor(seen, 10), lines: ["first"] },
    { ...set(seen, 2), to: anchor(seen, 4) },
    set(seen, 1, "one\r\nmore"),
  );
  holds(["one", "more", ...LINES.slice(4, 10), "first", "second", ...LINES.slice(10), "end"]);
  assert.equal(reply.data.rev, read().data.rev);
  assert.equal(anchor(reply, 9), anchor(read(), 9));
  assert.deepEqual(namesIn(root), ["a.txt"]);
});

inFolder(
  "one stale edit stops the batch, and its reply serves a retry",
  async ({ read, edit, save, holds }) => {
    const seen = read();
    const theirs = ["top", ...LINES.with(9, "theirs")];
    save(theirs);
    const refused = await edit(seen, set(seen, 1, "mine"), set(seen, 10, "mine"));
    assert.equal(refused.refusal.code, "OAH_EDIT_STALE");
    assert.match(refused.data.text, /^11#..\|theirs$/m);
    holds(theirs);
    await edit(refused, set(refused, 2, "mine"), set(refused, 11, "both"));
    holds(theirs.with(1, "mine").with(10, "both"));
  },
);

inFolder("the old rev and the new one both serve after an edit", async ({ read, edit, holds }) => {
  const seen = read();
  const first = await edit(seen, set(seen, 2, "a", "b"));
  const second = await edit(seen, set(seen, 15, "c"));
  assert.match(second.data.notices[0].message, /relocated.*line 16/);
  await edit(first, set(first, 3, "d"));
  holds(LINES.with(14, "c").toSpliced(1, 1, "a", "d"));
  assert.equal((await edit(seen, set(seen, 2, "again"))).refusal.code, "OAH_EDIT_STALE");
});

inFolder("a new rev does not vouch for a change that was never shown", async ({ read, edit, save }) => {
  const seen = read();
  save(LINES.with(14, "theirs"));
  read();
  const reply = await edit(seen, set(seen, 1, "mine"));
  const { refusal } = await edit(reply, { ...set(seen, 14, "over it"), to: anchor(seen, 16) });
  assert.match(refusal.message, /line 15 was not shown/);
});

inFolder("pages add up, and a range over an unread one is refused", async ({ read, edit, holds }) => {
  const [top, bottom] = [read({ limit: 2 }), read({ offset: 19 })];
  assert.equal(top.data.nextLine, 3);
  const all = { ...set(top, 1, "only"), to: anchor(bottom, 20) };
  assert.match((await edit(top, all)).refusal.message, /line 3 was not shown/);
  read({ offset: 3, limit: 16 });
  await edit(top, all);
  holds(["only"]);
});

inFolder("without its snapshot, only an unchanged file is edited", async ({ read, edit, holds, writer }) => {
  const seen = read();
  assert.ok(
    !Deno.readTextFileSync(`${snapshotFolder(writer.env)}/${namesIn(snapshotFolder(writer.env))[0]}`)
      .includes("line"),
  );
  Deno.removeSync(snapshotFolder(writer.env), { recursive: true });
  await edit(seen, set(seen, 1, "mine"));
  assert.equal((await edit(seen, set(seen, 9, "mine"))).refusal.code, "OAH_REV_UNKNOWN");
  assert.equal((await edit({ data: { rev: "../x" } }, set(seen, 9, "x"))).refusal.code, "OAH_REV_UNKNOWN");
  holds(LINES.with(0, "mine"));
});

inFolder("a malformed batch writes nothing", async ({ read, edit, holds }) => {
  const seen = read();
  const batches = [
    [/1 to 1000/],
    [/overlaps/, { ...set(seen, 1), to: anchor(seen, 3) }, set(seen, 3)],
    [/overlaps/, { ...set(seen, 1), to: anchor(seen, 3) }, {
      op: "insert",
      after: anchor(seen, 2),
      lines: ["x"],
    }],
    [/"to" above "from"/, { ...set(seen, 3), to: anchor(seen, 1) }],
    [/must look like/, { op: "replace", from: "3", lines: [] }],
    [/takes "from"/, { op: "replace", after: anchor(seen, 1), lines: [] }],
    [/needs "after" or "before"/, { op: "insert", lines: ["x"] }],
    [/NUL/, set(seen, 1, "\0")],
    [/surrogate/, set(seen, 1, "\ud800")],
  ];
  for (const [message, ...edits] of batches) {
    const { refusal } = await edit(seen, ...edits);
    assert.equal(refusal.code, "OAH_EDIT_INVALID");
    assert.match(refusal.message, message);
  }
  for (const from of [`1#${anchor(seen, 2).slice(2)}`, "21#WS"]) {
    assert.equal((await edit(seen, { op: "replace", from, lines: [] })).refusal.code, "OAH_EDIT_STALE");
  }
  holds(LINES);
});

inFolder("a line that was shown cut cannot be written cut", async ({ read, edit, save, holds }) => {
  save(["x".repeat(5000)]);
  const seen = read({ maxBytes: 4000 });
  const { refusal } = await edit(seen, set(seen, 1, `y${seen.data.text.split("|")[1]}`));
  assert.match(refusal.message, /shown cut/);
  holds(["x".repeat(5000)]);
});

inFolder("a save by an editor during an edit is kept", async ({ path, root, save, holds }) => {
  const place = { real: path, name: "a.txt" };
  const { info } = load(place);
  save(["the editor's"]);
  await refuses(() => replace(place, info, encode("mine\n")), "OAH_FILE_BUSY");
  holds(["the editor's"]);
  assert.deepEqual(namesIn(root), ["a.txt"]);
});

inFolder("a write makes only new files, inside the worktree", async ({ writer, root, holds }) => {
  await writeFile(writer, "new/b.txt", "\ufeffa\r\nb");
  assert.deepEqual(Deno.readFileSync(`${root}/new/b.txt`), encode("\ufeffa\r\nb"));
  assert.equal((await writeFile(writer, "a.txt", "x")).refusal.code, "OAH_FILE_EXISTS");
  holds(LINES);
  Deno.symlinkSync("../outside", `${root}/dangling`);
  for (const path of ["../outside", "dangling", ".git/config"]) {
    await refuses(() => writeFile(writer, path, "x"), "OAH_PATH_OUTSIDE");
  }
  assert.ok(!exists(`${root}/../outside`));
});

inFolder("a write drops the tags of a copied read, and warns of others", async ({ writer, root, read }) => {
  const cases = [
    ["copy", `${read().lines.join("\n")}\n`, textOf(LINES), "OAH_SLIP_REPAIRED"],
    ["quote", "A read shows:\n1#WS|text\n", "A read shows:\n1#WS|text\n", "OAH_SLIP_SUSPECTED"],
    ["b.js", "// ... rest of the code here\n", "// ... rest of the code here\n", "OAH_PLACEHOLDER_WRITTEN"],
  ];
  for (const [name, sent, written, code] of cases) {
    const { data } = await writeFile(writer, name, sent);
    assert.deepEqual([Deno.readTextFileSync(`${root}/${name}`), data.notices[0].code], [written, code]);
  }
});
