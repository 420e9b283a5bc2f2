import { incrementalEqualsFresh } from "./incremental.ts";

Deno.test("after any edits, renames and branch switches the map equals a fresh one", () =>
  incrementalEqualsFresh(1, 25));
