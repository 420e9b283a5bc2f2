// The listings are samples written in each platform's documented form. Only this machine's own is read for real.
import assert from "node:assert/strict";
import { markedAmong, parseProcessTable, readProcessTable } from "../../src/platform/process_table.ts";
import { isStillThere } from "../../src/platform/process_tree.ts";

const NOW = 1_800_000_000_000;
const row = (pid, parent, group, secondsAgo) => ({ pid, parent, group, startedAt: NOW - secondsAgo * 1000 });

Deno.test("Linux: a program's name may hold spaces and brackets, and zombies are left out", () => {
  const stat = (pid, name, state, ticks) =>
    `${pid} (${name}) ${state} 7 40 40 0 -1 4194304 90 0 0 0 1 2 0 0 20 0 1 0 ${ticks} 5000 200`;
  const listing = [
    "1000.50 1800.00",
    stat(41, "sh", "S", 99_050),
    stat(42, "a) Z 1 (b", "R", 50),
    stat(43, "sh", "Z", 50),
    "",
  ];
  assert.deepEqual(parseProcessTable(listing.join("\n"), "linux", NOW), [
    row(41, 7, 40, 10),
    row(42, 7, 40, 1000),
  ]);
});

Deno.test("macOS: elapsed time is read in all three of its forms, and zombies are left out", () => {
  const listing = `    1     0     1 Ss   12-03:04:05
  501     1   501 S       01:00:09
70123   501 70123 R+         00:08
70124 70123 70123 Z+         00:02
`;
  assert.deepEqual(parseProcessTable(listing, "darwin", NOW), [
    row(1, 0, 1, 12 * 86_400 + 3 * 3600 + 4 * 60 + 5),
    row(501, 1, 501, 3609),
    row(70123, 501, 70123, 8),
  ]);
});

Deno.test("Windows: each process is its own group, and one without a start time is left out", () => {
  const listing = `0 0 ${NOW - 9000}\r\n4 0 \r\n5120 880 ${NOW - 5000}\r\n`;
  assert.deepEqual(parseProcessTable(listing, "windows", NOW), [row(5120, 880, 5120, 5)]);
});

Deno.test("a listing that is empty or an error message holds no process", () => {
  for (const platform of ["linux", "darwin", "windows"]) {
    for (const listing of ["", "ps: illegal option\nusage: ps [-A]\n"]) {
      assert.deepEqual(parseProcessTable(listing, platform, NOW), []);
    }
  }
});

Deno.test("an id counts only together with its start time", () => {
  const recorded = { pid: 41, at: NOW - 60_000 };
  assert.ok(isStillThere(recorded, [row(41, 1, 41, 61)]));
  assert.ok(!isStillThere(recorded, [row(41, 1, 41, 5)]));
  assert.ok(!isStillThere(recorded, [row(1, 0, 1, 900), row(42, 1, 41, 5)]), "a later group of that id");
});

Deno.test("on this machine, a child is listed with its parent and start time, and told by its environment", async () => {
  const { os } = Deno.build;
  const start = (env) =>
    new Deno.Command("node", { args: ["-e", "process.stdin.resume()"], env, stdin: "piped" }).spawn();
  const at = Date.now();
  const children = [start({ SOME_MARK: "one" }), start({ SOME_MARK: "two" })];
  try {
    const pids = children.map(({ pid }) => pid);
    const table = await readProcessTable(os);
    assert.equal(table.find(({ pid }) => pid === pids[0]).parent, Deno.pid);
    assert.ok(isStillThere({ pid: pids[0], at }, table));
    if (os !== "windows") assert.deepEqual(await markedAmong(pids, "SOME_MARK=two", os), [pids[1]]);
  } finally {
    await Promise.all(children.map((child) => child.stdin.close().then(() => child.status)));
  }
});
