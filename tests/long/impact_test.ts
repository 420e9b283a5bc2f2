import { incrementalEqualsFresh } from "../impact/incremental.ts";

Deno.test("over many longer sequences the map equals a fresh one", () => incrementalEqualsFresh(6, 40));
