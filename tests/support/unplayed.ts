// A scripted turn that was never played fails its test.
import assert from "node:assert/strict";

const unplayed = [];

/** For disposers. One that threw would hide the test's own failure behind a bare SuppressedError. */
export function reportUnplayed(turns) {
  unplayed.push(...turns);
}

Deno.test.afterEach(() => {
  const turns = unplayed.splice(0);
  assert.ok(turns.length === 0, `scripted turns were never played: ${turns.join(", ")}`);
});
