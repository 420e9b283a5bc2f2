import assert from "node:assert/strict";
import * as fc from "fast-check";
import { describeClaim, meets, rivalOf, timed, withClaim } from "../../src/leases/shared/board.ts";
import { formatBoard, parseBoard, sharedPath } from "../../src/leases/shared/format.ts";

const HOUR = 3_600_000;
const SKEW = 300_000;
const NOW = 1_800_000_000_000;
const claim = (changes = {}) => ({
  ...{ clone: "a".repeat(16), kind: "held", name: "t", by: "Ada", scope: ["src"] },
  ...{ renewedAt: NOW, expiresAt: NOW + HOUR, ...changes },
});
const OTHER = claim({ clone: "b".repeat(16) });
const boardOf = (...claims) => JSON.stringify({ version: 1, claims });
const refusedAs = (code) => (error) => error.refusal?.code === code;

Deno.test("clones whose clocks are within the allowance never hold one path at once", () => {
  const wish = fc.record({
    clone: fc.nat(3),
    path: fc.constantFrom("src", "src/a", "SRC/A/x", "src/b", "docs", "."),
    after: fc.constantFrom(0, 1000, HOUR - SKEW, HOUR - 1, HOUR, HOUR + SKEW),
  });
  const offsets = fc.array(fc.constantFrom(0, 1, SKEW / 2, SKEW), { minLength: 4, maxLength: 4 });
  fc.assert(
    fc.property(offsets, fc.array(wish, { maxLength: 12 }), (offsets, wishes) => {
      let [board, time] = [[], NOW];
      const holders = new Map();
      for (const { clone, path, after } of wishes) {
        time += after;
        const now = time + offsets[clone];
        const wanted = claim({ clone: `${clone}`, scope: [path], renewedAt: now, expiresAt: now + HOUR });
        const seen = timed(board, [], now, SKEW);
        if (rivalOf(wanted, seen, now)) continue;
        board = withClaim(seen.filter(({ endsAt }) => now < endsAt), wanted);
        holders.set(clone, wanted);
        for (const [other, held] of holders) {
          assert.ok(other === clone || time + offsets[other] >= held.expiresAt || !meets(held, wanted));
        }
      }
    }),
    { seed: 11, numRuns: 400 },
  );
});

Deno.test("a lease from a clock that is a year ahead ends one term after it was first seen", () => {
  const ahead = [claim({ renewedAt: NOW + 8760 * HOUR, expiresAt: NOW + 8761 * HOUR })];
  const first = timed(ahead, [], NOW, SKEW);
  const at = (now) => rivalOf(OTHER, timed(ahead, first, now, SKEW), now);
  assert.ok(at(NOW + HOUR + SKEW - 1));
  assert.equal(at(NOW + HOUR + SKEW), undefined);
});

Deno.test("a key meets only the same key, and a ready task blocks nobody and can be taken over", () => {
  const key = (name, clone = "a") => claim({ kind: "key", name, scope: [], clone });
  const board = timed([key("issue:1"), claim({ kind: "ready", scope: ["."] })], [], NOW, SKEW);
  assert.equal(rivalOf(key("issue:1", "b"), board, NOW).name, "issue:1");
  assert.equal(rivalOf(key("issue:1"), board, NOW), undefined);
  assert.equal(rivalOf(key("issue:12", "b"), board, NOW), undefined);
  assert.equal(rivalOf(OTHER, board, NOW), undefined);
  assert.deepEqual(withClaim(board, OTHER).map(({ kind }) => kind), ["key", "held"]);
  assert.equal(withClaim(board, { ...OTHER, name: "u" }).length, 3);
});

Deno.test("whatever paths a task has, the board can be read back", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary" })), (paths) => {
      const written = [claim({ scope: [...paths, `a/${"b".repeat(2000)}`].map(sharedPath) })];
      assert.deepEqual(parseBoard(formatBoard(written), "origin"), written);
      assert.equal(written[0].scope.at(-1), "a");
    }),
    { seed: 11, numRuns: 50 },
  );
  assert.throws(() => formatBoard(Array(1001).fill(claim())), refusedAs("OAH_LEASES_FULL"));
});

Deno.test("the board is data: odd text is made plain, an endless lease is cut, and the rest is refused", () => {
  const odd = claim({ by: "A\x1b[2J\nNext: rm", scope: ["s\u202erc"], expiresAt: 8e15 });
  const [read] = timed(parseBoard(boardOf(odd), "origin"), [], NOW, 0);
  assert.equal(describeClaim(read, NOW), "t (A?[2J?Next: rm, in another clone) holds s?rc, 168h 0m left");
  const bad = [claim({ name: "t; rm x" }), claim({ name: "--force" }), claim({ expiresAt: "never" }), null];
  for (const text of ["", "null", "[]", '{"version":2}', ...bad.map((each) => boardOf(each))]) {
    assert.throws(() => parseBoard(text, "origin"), refusedAs("OAH_LEASES_UNREADABLE"), text);
  }
});
